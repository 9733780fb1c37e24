import { folded } from "../text.ts"

interface Heading {
  readonly line: number
  /** Only `## ` starts a section. */
  readonly startsSection: boolean
  readonly name: string
}

/** Its words alone: a writer may put emphasis, a number, an emoji or a colon around them. */
const nameOf = (title: string): string =>
  folded(title)
    .match(/\p{L}+/gu)
    ?.join(" ") ?? ""

const fenceLine = /^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(`{3,}|~{3,})(.*)$/s

/** The headings outside fenced code, and the line of a fence that never closes. */
const outline = (lines: ReadonlyArray<string>): { headings: ReadonlyArray<Heading>; unclosed: number | undefined } => {
  const headings: Array<Heading> = []
  let fence: { readonly marks: string; readonly line: number } | undefined
  for (const [line, text] of lines.entries()) {
    const [, marks, info = ""] = fenceLine.exec(text) ?? []
    if (fence !== undefined) {
      if (marks?.startsWith(fence.marks) && info.trim() === "") fence = undefined
    } else if (marks !== undefined && !(marks.startsWith("`") && info.includes("`"))) {
      fence = { marks, line }
    } else if (/^\s*(#|\*\*)/.test(text)) {
      headings.push({ line, startsSection: /^##\s/.test(text), name: nameOf(text) })
    }
  }
  return { headings, unclosed: fence?.line }
}

/** What is wrong with the required sections of a body. `at` words a problem for the index of its line. */
export const sectionProblems = (
  lines: ReadonlyArray<string>,
  required: ReadonlyArray<string>,
  at: (index: number, reason: string) => string,
): ReadonlyArray<string> => {
  const { headings, unclosed } = outline(lines)
  const sections = headings.filter(({ startsSection }) => startsSection)
  return required.flatMap((title) => {
    const wanted = nameOf(title)
    // A heading may say more, as in `## Contexto do frete`.
    const isNamed = ({ name }: Heading): boolean => `${name} `.startsWith(`${wanted} `)
    const section = sections.find(({ name }) => name === wanted) ?? sections.find(isNamed)
    if (section !== undefined) {
      const content = lines.slice(section.line + 1, sections.find(({ line }) => line > section.line)?.line)
      return content.some((text) => text.trim() !== "") ? [] : [at(section.line, `a seção "## ${title}" está vazia`)]
    }
    const missing = `falta a seção "## ${title}"`
    const lookalike = headings.find(isNamed)
    if (lookalike !== undefined) return [at(lookalike.line, `${missing}; comece esta linha com "## "`)]
    return [unclosed === undefined ? missing : at(unclosed, `${missing}; o bloco de código aberto aqui não fecha`)]
  })
}
