import { type Question, questionKey } from "../domain/questions/question.ts"
import { age } from "../domain/time.ts"
import { kindLabel, paneArrow } from "./marks.ts"
import type { Canvas, Row } from "./model.ts"
import { type Column, columnWidth, shrunk, tableRows, tableWidth } from "./table.ts"
import { muted, span, widest, widthOf, wrapWithin } from "./text.ts"

type Name = "id" | "kind" | "text" | "age" | "pane"

export const questionRows = (
  { width, now }: Canvas,
  questions: ReadonlyArray<Question>,
  mayRule: boolean,
): ReadonlyArray<Row> => {
  const all = questions.map((question) => ({
    question,
    id: [span(question.id)],
    kind: [kindLabel(question.kind)],
    text: [span(question.text.trim())],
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
    all.map(({ question, id, kind, text, age, pane }) => ({
      item: { key: questionKey(question), paneId: question.askedFrom, story: question.story, question },
      height: widthOf(text) > room ? 2 : 1,
      cells: () => ({
        id: [id],
        kind: [kind],
        text: widthOf(text) > room ? wrapWithin(question.text, room, 2) : [text],
        age: [age],
        pane: [pane],
      }),
    })),
  )
}
