import type { StoredCondition } from "../domain/attention/condition.ts"
import { type Delivery, linkedTo } from "../domain/deliveries/delivery.ts"
import { type Question, questionKey } from "../domain/questions/question.ts"
import { openStories } from "../domain/snapshot.ts"
import { shellWord } from "../domain/text.ts"
import { age } from "../domain/time.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import { waveKey } from "../domain/waves/refs.ts"
import { modelName, type Story } from "../domain/waves/story.ts"
import { bandLine, projectInk } from "./band.ts"
import {
  agentMark,
  deliveryLabel,
  deliveryMarks,
  explained,
  infrastructureTag,
  kindLabel,
  paneArrow,
  statusLine,
} from "./marks.ts"
import { type Canvas, type Row, still } from "./model.ts"
import { section } from "./page.ts"
import { abridged, gap, joined, type Line, muted, type Style, sized, span, widest, wrap, wrapWithin } from "./text.ts"

const dot = muted(" · ")

/** Wrapping more than this would freeze the screen. */
const longestText = 20_000

const paragraph = ({ width }: Canvas, text: string | null | undefined, style?: Style): ReadonlyArray<Line> =>
  text ? wrap(abridged(text, longestText), Math.min(width - 5, 110), style).map((line) => [gap(2), ...line]) : []

const fields = ({ now }: Canvas, story: Story): ReadonlyArray<Line> => {
  const { pane, paneId, role, dependsOn, tracker } = story
  const words = (text: string | null | undefined): Line => (text ? [span(text)] : [])
  const since = (time: string | null | undefined): Line => (time ? [muted(age(time, now))] : [])
  const entries: ReadonlyArray<readonly [string, ReadonlyArray<Line>]> = [
    ["status", [statusLine(story), words(role), since(story.statusSince)]],
    ["agente", [explained(agentMark(pane)), words(pane?.name ?? pane?.agent), words(paneId), since(pane?.since)]],
    ["modelo", [words(modelName(story))]],
    ["espera", [words(story.waitReason)]],
    ["depende", [words(dependsOn.join(", "))]],
    ["tracker", [words(tracker.status), tracker.url ? [muted(tracker.url, { link: tracker.url })] : []]],
    ["épico", tracker.epics.map(({ ref, title, url }) => [span(`#${ref} ${title}`, { link: url || null })])],
    ["falha", [tracker.error ? [span(tracker.error.message, { ink: "red" })] : []]],
  ]
  return entries.flatMap(([name, parts]) =>
    parts.flat().length === 0 ? [] : [[...sized([muted(name)], 9), ...joined(dot, parts)]],
  )
}

const deliveryLines = (canvas: Canvas, delivery: Delivery): ReadonlyArray<Line> => [
  joined(gap(2), [
    deliveryLabel(delivery, canvas.width),
    infrastructureTag(delivery),
    [span(delivery.state ?? "sem estado")],
    ...deliveryMarks(delivery).map(explained),
  ]),
  ...paragraph(canvas, delivery.sourceBranch && `${delivery.sourceBranch} → ${delivery.targetBranch}`, {
    ink: "muted",
  }),
  ...paragraph(canvas, delivery.precondition && `precondição: ${delivery.precondition}`, { ink: "yellow" }),
  ...paragraph(canvas, delivery.error?.message, { ink: "red" }),
]

const questionLines = (canvas: Canvas, question: Question): ReadonlyArray<Line> => {
  const { id, kind, open, text, answer, openedAt, resolvedAt, askedFrom } = question
  const state = muted(`${open ? "aberta" : "resolvida"} ${age(resolvedAt ?? openedAt, canvas.now)}`)
  const isCut = Math.max(text.length, answer?.length ?? 0) > longestText
  return [
    joined(dot, [[span(id, { bold: open })], [kindLabel(kind)], [state], open ? paneArrow(askedFrom) : []]),
    ...paragraph(canvas, text, open ? {} : { ink: "muted" }),
    ...paragraph(canvas, answer && `→ ${answer}`, { ink: "green" }),
    ...paragraph(canvas, isCut ? `inteira em: orq pend ver ${shellWord(questionKey(question))}` : null, {
      ink: "cyan",
    }),
  ]
}

const conditionLines = (
  canvas: Canvas,
  { controller, reason, message, recovery, since }: StoredCondition,
): ReadonlyArray<Line> => [
  joined(dot, [[span(reason, { ink: "yellow" })], [muted(controller)], [muted(age(since, canvas.now))]]),
  ...paragraph(canvas, message),
  ...paragraph(canvas, recovery, { ink: "cyan" }),
]

const journalLines = ({ now }: Canvas, events: ReadonlyArray<JournalEvent>): ReadonlyArray<Line> => {
  const typeWidth = widest(events.map(({ type }) => [span(type)])) + 2
  return events.toReversed().map(({ at, type, detail }) => [
    ...sized([muted(age(at, now))], 11),
    ...sized([span(type, { ink: "cyan" })], typeWidth),
    ...joined(
      gap(1),
      Object.entries(detail).map(([name, value]) =>
        value === null ? [] : [muted(`${name}=`), span(typeof value === "string" ? value : JSON.stringify(value))],
      ),
    ),
  ])
}

export const detailRows = (canvas: Canvas, key: string, journal: ReadonlyArray<JournalEvent>): ReadonlyArray<Row> => {
  const { snapshot, width } = canvas
  const story = openStories(snapshot).find((each) => each.key === key)
  const ink = projectInk(snapshot, story?.project)
  const wave = story && waveKey(story.waveId)
  const conditions = snapshot.conditions.filter((condition) => condition.key === key || condition.key === wave)
  const title = story?.title ? wrapWithin(story.title, width - 2, 3, { bold: true, ink }) : []
  const questions = story?.questions ?? snapshot.openQuestions.filter((question) => question.story === key)
  const openFirst = questions.toSorted((a, b) => Number(b.open) - Number(a.open))
  return [
    bandLine(ink, width, [span(key, { bold: true, link: story?.tracker.url })], [muted(wave ?? "onda encerrada")]),
    ...title.map((line) => bandLine(ink, width, line)),
    ...(story ? [[], ...fields(canvas, story)] : []).map((line) => still([gap(2), ...line])),
    ...section(
      "Pendências",
      width,
      openFirst.flatMap((question) => questionLines(canvas, question)),
    ),
    ...section(
      "MRs",
      width,
      (story ? linkedTo(story) : []).flatMap((delivery) => deliveryLines(canvas, delivery)),
    ),
    ...section(
      "Condições",
      width,
      conditions.flatMap((condition) => conditionLines(canvas, condition)),
    ),
    ...section("Diário", width, journalLines(canvas, journal)),
  ]
}
