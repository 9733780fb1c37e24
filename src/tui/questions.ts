import { age } from "../domain/age.ts"
import { choiceLabel } from "../domain/questions/answer.ts"
import { type Question, questionKey, questionUrl } from "../domain/questions/question.ts"
import { dot, kindLabel, paneArrow } from "./marks.ts"
import type { Canvas, Row } from "./model.ts"
import { type Column, columnWidth, shrunk, tableRows, tableWidth } from "./table.ts"
import { joined, type Line, muted, span, widest, widthOf, wrapWithin } from "./text.ts"

type Name = "id" | "kind" | "text" | "age" | "pane"

/** Of a story's open questions, the oldest with no answer, or else the oldest. */
export const questionToAnswer = (open: ReadonlyArray<Question>): Question | undefined =>
  open.find(({ state }) => state === "aberta") ?? open[0]

export const questionMarks = (question: Question): ReadonlyArray<Line> => {
  const { state, noCoordinator, fileChanged, hasDetail, options } = question
  return [
    noCoordinator && span("sem coordenador", { colour: "red" }),
    fileChanged && span("arquivo alterado", { colour: "yellow" }),
    state === "respondida" && span(`✓ respondida: ${choiceLabel(question) ?? question.answer}`, { colour: "green" }),
    state === "aberta" && options.length > 0 && muted(`${options.length} opções`),
    state === "aberta" && !hasDetail && muted("sem detalhe"),
  ].flatMap((mark) => (mark ? [[mark]] : []))
}

/** The text in at most two lines, then each mark on the last line if it fits there, or on a new one. */
const textLines = (question: Question, room: number): ReadonlyArray<Line> => {
  const lines = [...wrapWithin(question.text, room, 2)]
  for (const mark of questionMarks(question)) {
    const longer = joined(dot, [lines.at(-1) ?? [], mark])
    if (widthOf(longer) <= room) lines[lines.length - 1] = longer
    else lines.push(mark)
  }
  return lines
}

export const questionRows = (
  { width, now, webUrl }: Canvas,
  questions: ReadonlyArray<Question>,
  mayRule: boolean,
): ReadonlyArray<Row> => {
  const all = questions.map((question) => ({
    question,
    id: [span(question.id, { link: webUrl && questionUrl(webUrl, question) })],
    kind: [kindLabel(question.kind)],
    text: joined(dot, [[span(question.text.trim())], ...questionMarks(question)]),
    age: [muted(age(question.openedAt, now))],
    pane: paneArrow(question.askedFrom),
  }))
  const column = (name: Name, header: string): Column<Name> => ({
    name,
    header,
    width: Math.max(header.length, widest(all.map((cells) => cells[name]))),
  })
  const columns = [
    column("id", "id"),
    column("kind", "tipo"),
    column("text", "texto"),
    column("age", "idade"),
    column("pane", ""),
  ]
  const ruled = shrunk({ columns, ruled: true }, width, [
    ["text", 24],
    ["age", 0],
    ["text", 18],
    ["kind", 0],
  ])
  const table =
    mayRule && tableWidth(ruled) <= width
      ? ruled
      : shrunk({ columns, ruled: false }, width, [
          ["text", 18],
          ["age", 0],
          ["kind", 0],
          ["pane", 0],
          ["text", 4],
        ])
  const room = columnWidth(table, "text")

  return tableRows(
    table,
    all.map(({ question, id, kind, text, age, pane }) => {
      const lines = widthOf(text) > room ? textLines(question, room) : [text]
      return {
        item: { key: questionKey(question), paneId: question.askedFrom, story: question.story, question },
        height: lines.length,
        cells: () => ({ id: [id], kind: [kind], text: lines, age: [age], pane: [pane] }),
      }
    }),
  )
}
