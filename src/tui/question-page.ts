import { age } from "../domain/age.ts"
import { answerText, choiceLabel } from "../domain/questions/answer.ts"
import { type Question, questionUrl } from "../domain/questions/question.ts"
import { shellWord } from "../domain/text.ts"
import { bandLine } from "./band.ts"
import { dot, kindLabel, optionLabel, paneArrow } from "./marks.ts"
import { blank, type Canvas, type Row, still } from "./model.ts"
import { longestText, paragraph } from "./page.ts"
import { questionMarks } from "./questions.ts"
import { abridged, gap, joined, type Line, muted, span } from "./text.ts"

/** Headings are set in bold, and the rest is shown as it was written, with its indentation. */
const markdownLines = (canvas: Canvas, markdown: string): ReadonlyArray<Line> => {
  let isCode = false
  return abridged(markdown.trim(), longestText)
    .split("\n")
    .flatMap((line) => {
      if (/^\s*(```|~~~)/.test(line)) isCode = !isCode
      const heading = isCode ? undefined : /^#{1,6} +(.+)/.exec(line)?.[1]
      if (heading) return paragraph(canvas, heading, { bold: true, colour: "blue" })
      const indent = Math.min(line.length - line.trimStart().length, Math.floor(canvas.width / 4))
      const lines = paragraph({ ...canvas, width: canvas.width - indent }, line || " ")
      return lines.map((each) => [gap(indent), ...each])
    })
}

const headingOf = ({ now }: Canvas, question: Question): Line => {
  const { id, kind, open, author, openedAt, resolvedAt, askedFrom } = question
  return joined(dot, [
    [span(id, { bold: open })],
    [kindLabel(kind)],
    [muted(`${open ? "aberta" : "resolvida"} ${age(resolvedAt ?? openedAt, now)}${author ? ` por ${author}` : ""}`)],
    open ? paneArrow(askedFrom) : [],
  ])
}

const bodyOf = (canvas: Canvas, question: Question, detail: string | undefined): ReadonlyArray<Line> => {
  const { key, open, text, answer, answeredBy, options } = question
  const said = [choiceLabel(question), answerText(question)].filter(Boolean).join(": ")
  const marks = joined(dot, questionMarks({ ...question, state: "resolvida" }))
  const page = open && canvas.webUrl ? questionUrl(canvas.webUrl, question) : undefined
  const isCut = [text, answer, detail].some((each) => (each?.length ?? 0) > longestText)
  return [
    ...paragraph(canvas, text, open ? { bold: options.length > 0 } : { colour: "muted" }),
    ...(open && marks.length > 0 ? [[gap(2), ...marks]] : []),
    ...paragraph(canvas, said && `→ ${said}${answeredBy ? ` (${answeredBy})` : ""}`, { colour: "green" }),
    ...(detail ? [[], ...markdownLines(canvas, detail), []] : []),
    ...(open ? options : []).flatMap((option) => [
      [gap(2), span(`${option.id} `, { bold: true }), ...optionLabel(option)],
      ...paragraph({ ...canvas, width: canvas.width - 2 }, option.description, { colour: "muted" }).map((line) => [
        gap(2),
        ...line,
      ]),
    ]),
    ...paragraph(canvas, page, { colour: "cyan", link: page }),
    ...paragraph(canvas, isCut ? `inteira em: orq pend ver ${shellWord(key)}` : null, { colour: "cyan" }),
  ]
}

/** All of a question, as a part of its story's details. */
export const questionLines = (canvas: Canvas, question: Question, detail: string | undefined): ReadonlyArray<Line> => [
  headingOf(canvas, question),
  ...bodyOf(canvas, question, detail),
]

/** What the person reads while answering. */
export const questionPage = (canvas: Canvas, question: Question, detail: string | undefined): ReadonlyArray<Row> => [
  bandLine("orange", canvas.width, headingOf(canvas, question), canvas.width < 60 ? [] : [muted(question.story)]),
  blank,
  ...bodyOf(canvas, question, detail).map(still),
]
