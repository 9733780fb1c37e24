import { age } from "../domain/age.ts"
import type { StoredCondition } from "../domain/attention/condition.ts"
import { motorStoryOf } from "../domain/attention/motor.ts"
import { type Delivery, linkedTo } from "../domain/deliveries/delivery.ts"
import type { MotorStory } from "../domain/motor/state.ts"
import { openStories, type Snapshot } from "../domain/snapshot.ts"
import { plural } from "../domain/text.ts"
import { formatDuration } from "../domain/time.ts"
import type { JournalEvent } from "../domain/waves/journal.ts"
import { waveKey } from "../domain/waves/refs.ts"
import { modelName, type Story } from "../domain/waves/story.ts"
import { bandLine, projectColour } from "./band.ts"
import { costLine } from "./cost.ts"
import {
  agentMark,
  deliveryLabel,
  deliveryMarks,
  deliveryTags,
  dot,
  explained,
  specLabels,
  statusLine,
} from "./marks.ts"
import { type Canvas, type CentralFacts, type Item, type Row, still, type View } from "./model.ts"
import { causeLabels, stepLabel } from "./motor.ts"
import { paragraph, section } from "./page.ts"
import { questionLines } from "./question-page.ts"
import { questionToAnswer } from "./questions.ts"
import { gap, joined, type Line, muted, sized, span, widest, wrapWithin } from "./text.ts"

type Field = readonly [name: string, parts: ReadonlyArray<Line>]

const words = (text: string | null | false | undefined): Line => (text ? [span(text)] : [])

const motorFields = ({ now }: Canvas, work: MotorStory): ReadonlyArray<Field> => {
  const { step, stepSince, cause, nextCause, branch, target, stackedOn, turns, seconds, inputTokens, outputTokens } =
    work
  return [
    [
      "motor",
      [
        words(step && stepLabel(work)),
        words(stepSince && age(stepSince, now)),
        words(step && cause && causeLabels[cause]),
        words(nextCause && `próximo turno: ${causeLabels[nextCause]}`),
        words(work.takenOver && "assumida por uma pessoa"),
      ],
    ],
    [
      "branch",
      [
        words(target ? `${branch} → ${target}` : branch),
        words(stackedOn.length > 0 && `sobre ${stackedOn.join(", ")}`),
      ],
    ],
    [
      "gasto",
      [
        costLine(work),
        words(turns > 0 && plural(turns, "turno")),
        words(seconds > 0 && formatDuration(seconds * 1000)),
        words(inputTokens !== null && `tokens: ${inputTokens} de entrada, ${outputTokens ?? "?"} de saída`),
      ],
    ],
  ]
}

const fields = (canvas: Canvas, story: Story, work: MotorStory | undefined): ReadonlyArray<Line> => {
  const { pane, paneId, role, dependsOn, tracker, spec } = story
  const since = (time: string | null | undefined): Line => (time ? [muted(age(time, canvas.now))] : [])
  const agent = [explained(agentMark(pane)), words(pane?.name ?? pane?.agent), words(paneId), since(pane?.since)]
  const entries: ReadonlyArray<Field> = [
    ["status", [statusLine(story), words(role), since(story.statusSince)]],
    ["agente", work && !paneId ? [] : agent],
    ...(work ? motorFields(canvas, work) : []),
    ["modelo", [words(modelName(story))]],
    ["spec", spec ? [[specLabels[spec.state]], [span(spec.folder, { link: spec.mergeRequestUrl })]] : []],
    ["mudou", [words(spec?.state === "mudou" && spec.comparison?.changedInside.join(", "))]],
    ["depende", [words(dependsOn.join(", "))]],
    ["tracker", [words(tracker.status), tracker.url ? [muted(tracker.url, { link: tracker.url })] : []]],
    ["épico", tracker.epics.map(({ ref, title, url }) => [span(`#${ref} ${title}`, { link: url || null })])],
    ["falha", [tracker.error ? [span(tracker.error.message, { colour: "red" })] : []]],
  ]
  return entries.flatMap(([name, parts]) =>
    parts.flat().length === 0 ? [] : [[...sized([muted(name)], 9), ...joined(dot, parts)]],
  )
}

const deliveryLines = (canvas: Canvas, delivery: Delivery): ReadonlyArray<Line> => [
  joined(gap(2), [
    deliveryLabel(delivery, canvas.width),
    deliveryTags(delivery),
    [span(delivery.state ?? "sem estado")],
    ...deliveryMarks(delivery).map(explained),
  ]),
  ...paragraph(canvas, delivery.sourceBranch && `${delivery.sourceBranch} → ${delivery.targetBranch}`, {
    colour: "muted",
  }),
  ...paragraph(canvas, delivery.precondition && `precondição: ${delivery.precondition}`, { colour: "yellow" }),
  ...paragraph(canvas, delivery.error?.message, { colour: "red" }),
]

const conditionLines = (
  canvas: Canvas,
  { controller, reason, message, recovery, since }: StoredCondition,
): ReadonlyArray<Line> => [
  joined(dot, [[span(reason, { colour: "yellow" })], [muted(controller)], [muted(age(since, canvas.now))]]),
  ...paragraph(canvas, message),
  ...paragraph(canvas, recovery, { colour: "cyan" }),
]

const journalLines = ({ now }: Canvas, events: ReadonlyArray<JournalEvent>): ReadonlyArray<Line> => {
  const typeWidth = widest(events.map(({ type }) => [span(type)])) + 2
  return events.toReversed().map(({ at, type, detail }) => [
    ...sized([muted(age(at, now))], 11),
    ...sized([span(type, { colour: "cyan" })], typeWidth),
    ...joined(
      gap(1),
      Object.entries(detail).map(([name, value]) =>
        value === null ? [] : [muted(`${name}=`), span(typeof value === "string" ? value : JSON.stringify(value))],
      ),
    ),
  ])
}

export const detailRows = (canvas: Canvas, key: string, { journal, details }: CentralFacts): ReadonlyArray<Row> => {
  const { snapshot, width } = canvas
  const story = openStories(snapshot).find((each) => each.key === key)
  const work = story && motorStoryOf(snapshot.motor, story)
  const colour = projectColour(snapshot, story?.project)
  const wave = story && waveKey(story.waveId)
  const conditions = snapshot.conditions.filter((condition) => condition.key === key || condition.key === wave)
  const title = story?.title ? wrapWithin(story.title, width - 2, 3, { bold: true, colour }) : []
  const questions = story?.questions ?? snapshot.openQuestions.filter((question) => question.story === key)
  const openFirst = questions.toSorted((a, b) => Number(b.open) - Number(a.open))
  return [
    bandLine(colour, width, [span(key, { bold: true, link: story?.tracker.url })], [muted(wave ?? "onda encerrada")]),
    ...title.map((line) => bandLine(colour, width, line)),
    ...(story ? [[], ...fields(canvas, story, work)] : []).map((line) => still([gap(2), ...line])),
    ...section("Última ação", width, paragraph(canvas, work?.latestAction)),
    ...section("Espera", width, paragraph(canvas, story?.waitReason)),
    ...section(
      "Pendências",
      width,
      openFirst.flatMap((question) => questionLines(canvas, question, details.get(question.key))),
    ),
    ...section(
      "MRs",
      width,
      (story ? linkedTo(story, canvas.nameOf) : []).flatMap((delivery) => deliveryLines(canvas, delivery)),
    ),
    ...section(
      "Condições",
      width,
      conditions.flatMap((condition) => conditionLines(canvas, condition)),
    ),
    ...section("Diário", width, journalLines(canvas, journal)),
  ]
}

/** The story whose details are open, with the question from which they were opened, if there was one. */
export const itemInDetail = ({ overlay, selected }: View, snapshot: Snapshot): Item | undefined => {
  if (overlay?._tag !== "Detail") return undefined
  const { story } = overlay
  const paneId = openStories(snapshot).find((each) => each.key === story)?.paneId ?? null
  const questions = snapshot.openQuestions.filter((question) => question.story === story)
  const question = questions.find(({ number }) => selected?.endsWith(`#P${number}`)) ?? questionToAnswer(questions)
  return { key: story, story, paneId, question }
}
