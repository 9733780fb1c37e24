import * as Effect from "effect/Effect"
import { type Delivery, linkedTo } from "../../../domain/deliveries/delivery.ts"
import type { MergeState } from "../../../domain/deliveries/merge-request.ts"
import { type MergeRequestNamer, mergeRequestNamer } from "../../../domain/deliveries/merge-request-names.ts"
import { answerText, choiceLabel } from "../../../domain/questions/answer.ts"
import type { Question, QuestionState } from "../../../domain/questions/question.ts"
import { paneName } from "../../../domain/sources/observation.ts"
import { localTime } from "../../../domain/time.ts"
import { cancelledProblem, openQuestions, type Status, type Story } from "../../../domain/waves/story.ts"
import { activeStories, limitLabel, type Wave } from "../../../domain/waves/wave.ts"
import { type Doc, type Inline, separated, type Table, type Tone, table, toned, warning } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"

const statusTones: Record<Status, Tone> = { wait: "dim", plan: "magenta", exec: "yellow", rev: "blue", done: "green" }

const stateTones: Record<MergeState, Tone> = {
  draft: "red",
  aberta: "cyan",
  pronta: "green",
  mesclada: "dim",
  fechada: "magenta",
}

export const statusView = ({ status, round, cancelled }: Story): Inline =>
  cancelled ? toned("dim", `cancelada (${status})`) : toned(statusTones[status], status, round !== null && ` r${round}`)

/** Writes to a cancelled story are kept, since they tell what really happened, but never pass in silence. */
export const warnIfCancelled = ({ note }: Output, story: Story): Effect.Effect<void> => {
  if (!story.cancelled) return Effect.void
  const { message, recovery } = cancelledProblem(story)
  return note([warning(`${message}; ${recovery}`)])
}

export const deliveryView = ({ label, state, infrastructure, ofSpec }: Delivery): Inline => [
  label,
  ofSpec && toned("dim", " (spec)"),
  state && [" ", toned(stateTones[state], state)],
  infrastructure && toned("yellow", " [IaC]"),
]

export const progressView = (wave: Wave): string => {
  const stories = activeStories(wave)
  return `${stories.filter(({ status }) => status === "done").length}/${stories.length}`
}

const questionTones: Record<QuestionState, Tone> = { aberta: "yellow", respondida: "cyan", resolvida: "dim" }

export const questionRow = (question: Question): ReadonlyArray<Inline> => {
  const { id, kind, state, noCoordinator, text } = question
  const answer = [choiceLabel(question), answerText(question)].filter((part) => part !== null)
  return [
    id,
    kind,
    toned(questionTones[state], state, noCoordinator && ", sem coordenador"),
    [text, answer.length > 0 && toned("dim", " → ", separated(": ", answer))],
  ]
}

const storyRow = (story: Story, labelOf: MergeRequestNamer): ReadonlyArray<Inline> => [
  story.key,
  statusView(story),
  separated(" ", [paneName(story), story.pane?.status && toned("dim", story.pane.status), story.model]),
  story.dependsOn.join(", "),
  separated(", ", linkedTo(story, labelOf).map(deliveryView)),
  story.title,
]

/** What would not fit in a story's row. */
const storyNotes = (story: Story, labelOf: MergeRequestNamer): Table["rows"] => {
  const { key, waitReason, spec, tracker } = story
  const note = (name: string, text: Inline): ReadonlyArray<Inline> => [key, toned("dim", name), text]
  return [
    ...(waitReason ? [note("espera", waitReason)] : []),
    ...(spec ? [note("spec", [spec.folder, ` (${spec.state})`])] : []),
    ...linkedTo(story, labelOf).flatMap(({ label, precondition }) =>
      precondition ? [note("precondição", [label, ": ", precondition])] : [],
    ),
    ...tracker.epics.map(({ ref, title }) => note("épico", [`#${ref} `, title])),
  ]
}

export const waveView = (wave: Wave): Doc => {
  const labelOf = mergeRequestNamer(wave.stories.flatMap(({ mergeRequests }) => mergeRequests))
  const notes = wave.stories.flatMap((story) => storyNotes(story, labelOf))
  const questions = wave.stories.flatMap(openQuestions)
  return [
    toned("bold", `onda ${wave.id}`, wave.name && [" (", wave.name, ")"], ": ", wave.title),
    separated(" · ", [
      wave.coordinator,
      limitLabel[wave.limit],
      `ordem ${wave.order}`,
      wave.maxParallel !== null && `até ${wave.maxParallel} em paralelo`,
      wave.waitForMerge && "dependências esperam o merge",
      `${progressView(wave)} done`,
      wave.closedAt !== null && `encerrada em ${localTime(wave.closedAt)}`,
    ]),
    "",
    table(
      ["US", "status", "pane", "depende de", "MRs", "título"],
      wave.stories.map((story) => storyRow(story, labelOf)),
    ),
    ...(notes.length > 0 ? ["", table(undefined, notes)] : []),
    ...(questions.length > 0 ? ["", table(["pendência", "tipo", "estado", "texto"], questions.map(questionRow))] : []),
  ]
}
