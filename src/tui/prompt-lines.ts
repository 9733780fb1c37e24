import { type Draft, draftLine } from "./draft.ts"
import { dot, hints, kindLabel } from "./marks.ts"
import type { Prompt } from "./model.ts"
import { isTextOptional } from "./prompt.ts"
import { type Request, subjectOf, takesText, wordingOf } from "./request.ts"
import { firstFitting, gap, type Line, muted, over, sized, span, spread, widthOf, wrapWithin } from "./text.ts"
import { tints, wash } from "./theme.ts"

/** The hint is what an empty draft shows. */
export const inputLine = (mark: string, draft: Draft, hint: Line, width: number): Line => {
  const isEmpty = draft.before + draft.after === ""
  const line = [
    span(` ${mark} `, { colour: "blue", bold: true }),
    ...draftLine(draft, width - 4),
    ...(isEmpty ? hint : []),
  ]
  return over({ fill: tints.bar }, sized(line, width))
}

const headingOf = (request: Request): Line => {
  if (request._tag === "Answer")
    return [span(request.question.id, { bold: true }), dot, kindLabel(request.question.kind)]
  const { title } = request._tag === "Message" ? request.wave : request.story
  return [span(subjectOf(request), { bold: true }), ...(title ? [dot, span(title)] : [])]
}

const keyChoices = ({ request, stage, choices }: Prompt): ReadonlyArray<Line> => {
  if (stage === "choose")
    return [hints("↑↓ ou número escolhe", "Enter segue", "Esc cancela"), hints("↑↓", "Enter", "Esc"), []]
  if (!takesText(request)) return [[]]
  const back = choices.length > 0 ? "Esc volta" : "Esc cancela"
  return [hints(`Enter ${wordingOf(request).verb}`, back), hints("Enter", "Esc"), []]
}

/** Those around the cursor that fit, or only the one that was picked. */
const choiceLines = ({ choices, cursor, stage }: Prompt, width: number, most: number): ReadonlyArray<Line> => {
  const count = stage === "choose" ? Math.min(most, choices.length) : 1
  const first = Math.max(0, Math.min((cursor ?? 0) - Math.floor(count / 2), choices.length - count))
  const below = stage === "choose" ? choices.length - first - count : 0
  return choices.slice(first, first + count).map(({ id, label }, line) => {
    const isAt = first + line === cursor
    const text = [span(isAt ? " › " : "   ", { colour: "blue" }), span(String(id), { bold: true }), gap(1), ...label]
    const more = line === count - 1 && below > 0 ? [span(`▼${below}`, { colour: "blue" })] : []
    return over({ fill: isAt ? tints.selection : undefined }, spread(text, more, width))
  })
}

const lastLines = (prompt: Prompt, width: number): ReadonlyArray<Line> => {
  const { request, stage, draft } = prompt
  if (stage === "choose") return []
  if (takesText(request))
    return [inputLine("›", draft, isTextOptional(prompt) ? [muted("comentário, se quiser")] : [], width)]
  const keys = firstFitting(width - 2, [hints(`s ${wordingOf(request).verb}`, "n desiste"), hints("s sim", "n não")])
  return [over({ fill: tints.bar }, sized([gap(1), ...keys], width))]
}

/** `isExplained` when the page above already shows what is being asked. */
export const promptLines = (prompt: Prompt, isExplained: boolean, width: number, rows: number): ReadonlyArray<Line> => {
  const { request, stage } = prompt
  const colour = request._tag === "Cancel" ? "red" : "blue"
  const heading = headingOf(request)
  const keys = firstFitting(width - 3 - Math.min(widthOf(heading), 24), keyChoices(prompt))
  const explanation =
    isExplained || stage === "choose"
      ? []
      : wrapWithin(wordingOf(request).explanation, width - 2, Math.max(1, Math.min(6, Math.floor(rows / 4))))
  const choices = choiceLines(prompt, width - 1, Math.max(1, Math.floor(rows / 3)))
  return [
    ...[spread(heading, keys, width - 2), ...choices, ...explanation].map((line) =>
      over({ fill: wash(colour) }, sized([span("▎", { colour }), ...line], width)),
    ),
    ...lastLines(prompt, width),
  ]
}
