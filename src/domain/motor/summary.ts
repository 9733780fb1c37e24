// An agent's summary may be plain prose, or the repository's MR template filled in whole or in part.
import { paragraphs } from "./markdown.ts"

interface Section {
  /** Empty for what precedes the first heading. */
  readonly heading: string
  readonly body: string
}

const heading = /^(?:#{1,6} +.+|\*\*.+\*\*:?)[ \t]*$/gm
const comment = /<!--[\s\S]*?-->/g
const commentOrFence = /<!--[\s\S]*?-->|^(`{3,}|~{3,})[\s\S]*?^\1/gm
const hints = /^(?:\s*<!--[\s\S]*?-->)*/

const descriptionHeading = /descri|summary|resumo|overview|what|o qu[eê]|^\W*(proposed )?(changes|mudanças|alterações)/i
/** These ask about something else than the change: its kind, its tests, or how things were before it. */
const otherHeading = /\b(current|existing|previous|old|before|type|kind|test\w*|issues?|atual|anterior|antes|tipo)\b/i

const describesChange = ({ heading }: Section): boolean =>
  descriptionHeading.test(heading) && !otherHeading.test(heading)

const sectionsOf = (markdown: string): ReadonlyArray<Section> => {
  const visible = markdown.replace(commentOrFence, (hidden) => hidden.replace(/./g, " "))
  const found = Array.from(visible.matchAll(heading), ({ 0: line, index }) => ({
    start: index,
    end: index + line.length,
  }))
  return [{ start: 0, end: 0 }, ...found].map(({ start, end }, at) => ({
    heading: markdown.slice(start, end),
    body: markdown.slice(end, found[at]?.start),
  }))
}

const textOf = (sections: ReadonlyArray<Section>): string =>
  paragraphs(...sections.map(({ heading, body }) => (heading + body).trim())).trim()

const lettersOf = (line: string): string =>
  line
    .replace(/\[[ x]\]/i, "")
    .toLowerCase()
    .replace(/\P{L}/gu, "")

/** Whether the summary repeats at least half of the template's headings or, if it has none, of its lines. */
const fillsIn = (summary: string, template: string): boolean => {
  const wanted = (template.match(heading) ?? template.replace(comment, "").split("\n")).map(lettersOf).filter(Boolean)
  const lines = summary.split("\n").map(lettersOf)
  const found = wanted.filter((mark) => lines.some((line) => line.startsWith(mark)))
  return found.length > 0 && found.length * 2 >= wanted.length
}

/**
 * Sections that the summary fills in take their place in the template. The rest of it goes under the heading that asks
 * for a description, after its hints; with no such heading, on top.
 */
export const inTemplate = (summary: string, template: string): string => {
  if (template === "" || fillsIn(summary, template)) return summary
  const written = sectionsOf(summary)
  const sections = sectionsOf(template).map((blank) => {
    const name = lettersOf(blank.heading)
    return written.find(({ heading }) => name !== "" && lettersOf(heading) === name) ?? blank
  })
  const rest = textOf(written.filter((section) => !sections.includes(section)))
  const place = sections.find(describesChange)
  if (place === undefined) return paragraphs(rest, textOf(sections)).trim()
  const at = hints.exec(place.body)?.[0].length ?? 0
  const filled = {
    heading: "",
    body: paragraphs(place.heading + place.body.slice(0, at), rest, place.body.slice(at).trim()),
  }
  return textOf(sections.map((section) => (section === place ? filled : section)))
}

const firstProse = ({ body }: Section): string | undefined =>
  body
    .replace(commentOrFence, "")
    .split("\n")
    .find((line) => /\p{L}/u.test(line) && !/^\s*([-*] \[[ x]\]|<!--|```)/i.test(line))

const maxSearchedLength = 25_000

/** The line of a summary that best says what changed, which in a filled template is rarely the first. */
export const gistOf = (summary: string): string | undefined => {
  const sections = sectionsOf(summary.slice(0, maxSearchedLength))
  return [...sections.filter(describesChange), ...sections].map(firstProse).find(Boolean)
}
