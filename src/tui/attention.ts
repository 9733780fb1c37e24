import { age } from "../domain/age.ts"
import { type AttentionItem, attentionList } from "../domain/attention/attention.ts"
import { questionKey, waitsForPerson } from "../domain/questions/question.ts"
import { openStories } from "../domain/snapshot.ts"
import type { Story } from "../domain/waves/story.ts"
import { bandLine, questionCount } from "./band.ts"
import { kindLabel } from "./marks.ts"
import { type Canvas, type Item, type Row, still } from "./model.ts"
import { type Column, shrunk, tableRows } from "./table.ts"
import { gap, joined, muted, type Span, span, widest } from "./text.ts"

type Name = "glyph" | "subject" | "message" | "age"

/** The rest would push the waves off the screen. */
const mostShown = 8

const glyphs: ReadonlyMap<string, Span> = new Map([
  ["pendencia", span("?", { colour: "orange", bold: true })],
  ["pane_bloqueado", span("⚠", { colour: "red" })],
  ["agente_parado", span("○", { colour: "yellow" })],
  ["mr_pronta", span("✓", { colour: "green" })],
  ["conflito", span("⇄", { colour: "red" })],
  ["sem_aprovacao", span("☆", { colour: "yellow" })],
  ["mensagem_sem_coordenador", span("○", { colour: "yellow" })],
  ["mudancas_pedidas", span("✎", { colour: "orange" })],
])

const itemOf = (
  { snapshot }: Canvas,
  stories: ReadonlyArray<Story>,
  { id, reason, subject, story }: AttentionItem,
): Item => {
  const question = snapshot.openQuestions.find((each) => questionKey(each) === subject)
  const storyPane = stories.find(({ key }) => key === story)?.paneId ?? null
  return {
    key: id,
    story,
    question,
    paneId: reason === "pane_bloqueado" ? subject : (question?.askedFrom ?? storyPane),
  }
}

export const attentionRows = (canvas: Canvas): ReadonlyArray<Row> => {
  const { snapshot, now, width } = canvas
  const all = attentionList(snapshot, now)
  if (all.length === 0) return [still([gap(1), span("✓", { colour: "green" }), muted(" nada precisa de você")])]

  const stories = openStories(snapshot)
  const entries = all.slice(0, mostShown).map((entry) => ({ entry, item: itemOf(canvas, stories, entry) }))
  const shown = entries.map(({ entry, item }) => ({
    item,
    cells: {
      glyph: [[glyphs.get(entry.reason) ?? span("✗", { colour: "red" })]],
      subject: [[muted(`${entry.story ?? entry.coordinator ?? entry.subject} `)]],
      message: [
        item.question?.state === "aberta"
          ? [kindLabel(item.question.kind), gap(1), span(item.question.text.trim())]
          : [span(entry.message)],
      ],
      age: [[muted(` ${age(entry.since, now)}`)]],
    },
  }))
  const column = (name: Name): Column<Name> => ({
    name,
    header: "",
    width: widest(shown.flatMap(({ cells }) => cells[name])),
  })
  const columns = [
    column("glyph"),
    column("subject"),
    { ...column("message"), width },
    { ...column("age"), trailing: true },
  ]
  const table = shrunk({ columns, ruled: false }, width, [
    ["message", 24],
    ["age", 0],
    ["subject", 0],
    ["message", 1],
  ])
  const title = joined(gap(2), [
    [span("Precisa de você", { bold: true, colour: "orange" })],
    [span(String(all.length))],
  ])
  return [
    bandLine(
      "orange",
      width,
      title,
      width < 32 ? [] : questionCount(snapshot.openQuestions.filter(waitsForPerson).length),
    ),
    ...tableRows(
      table,
      shown.map(({ item, cells }) => ({ item, height: 1, cells: () => cells })),
    ),
    ...(all.length > shown.length ? [still([muted(`   e mais ${all.length - shown.length}: orq atencao`)])] : []),
  ]
}
