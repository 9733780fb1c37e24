import * as Schema from "effect/Schema"
import { storyExplainer, type WaveFacts } from "../attention/explain.ts"
import { motorWarnings } from "../attention/motor.ts"
import { openQuestion } from "../attention/questions.ts"
import { ShownCondition } from "../attention/shown-condition.ts"
import { type Delivery, isFinished } from "../deliveries/delivery.ts"
import { MergeState, Pipeline } from "../deliveries/merge-request.ts"
import { key, NullableString, Strings } from "../schema.ts"
import { NullableTimestamp } from "../time.ts"
import type { StoryKey } from "../waves/refs.ts"
import { isHandedOver, openQuestions, type Story } from "../waves/story.ts"
import type { StoredFacts } from "./facts.ts"
import { Spending, spendingOf } from "./spending.ts"
import { mainDelivery } from "./stack.ts"
import { type MotorView, willTake } from "./state.ts"
import { nextTurn, summaryOf, type Turn } from "./turn.ts"
import { isDelivered, isMergedIntoParent } from "./work.ts"

const storyFields = {
  story: key("us", Schema.String),
  title: key("titulo", NullableString),
  waveId: key("onda_id", Schema.Int),
  ...Spending.fields,
}

export const DeliveredStory = Schema.Struct({
  ...storyFields,
  /** Null for a branch delivery. */
  url: NullableString,
  branch: NullableString,
  state: key("estado", Schema.NullOr(MergeState)),
  pipeline: Schema.NullOr(Pipeline),
  conflict: key("conflito", Schema.NullOr(Schema.Boolean)),
  /** The unmerged stories whose code it holds. */
  after: key("depois_de", Strings),
  /** The agent's account of the change, in Markdown. */
  summary: key("resumo", NullableString),
})
export type DeliveredStory = typeof DeliveredStory.Type

export const HeldStory = Schema.Struct({
  ...storyFields,
  message: key("motivo", Schema.String),
  command: key("comando", NullableString),
})
export type HeldStory = typeof HeldStory.Type

/** What a night has left for the morning. A delivered story whose later round stopped is in two of the lists. */
export const NightReport = Schema.Struct({
  waveIds: key("ondas", Schema.Array(Schema.Int)),
  /** From the first turn's start to the last one's end. */
  startedAt: key("inicio", NullableTimestamp),
  endedAt: key("fim", NullableTimestamp),
  /** Those to merge come first, in that order. */
  delivered: key("entregues", Schema.Array(DeliveredStory)),
  mergeOrder: key("ordem_de_merge", Strings),
  failures: key("falhas", Schema.Array(HeldStory)),
  waiting: key("aguardando", Schema.Array(HeldStory)),
  /** What holds the motor as a whole. */
  warnings: key("avisos", Schema.Array(ShownCondition)),
  ...Spending.fields,
})
export type NightReport = typeof NightReport.Type

export interface LastFailure {
  readonly kind: string
  readonly message: string
}

export interface ReportFacts {
  readonly waves: ReadonlyArray<WaveFacts>
  /** Of every story of those waves. */
  readonly stories: ReadonlyArray<StoredFacts>
  /** By story key. */
  readonly lastFailures: ReadonlyMap<string, LastFailure>
  readonly motor: MotorView
  /** Earlier turns are not counted, and deliveries that ended earlier are left out. */
  readonly since: string | undefined
}

/** Nothing went wrong in these: the motor only needs a decision. */
const decisions = ["bloqueada", "orcamento", "dependencia_descartada"]

const unmergedParents = ({ parents, work }: StoredFacts): ReadonlyArray<string> =>
  parents
    .filter(({ key, state, hasOpenChild }) =>
      state === "open" ? !hasOpenChild : state === "dropped" && work?.parents[key],
    )
    .map(({ key }) => key)

/** Each open delivery after those that it holds. One that is stacked on a dropped story cannot be merged as it is. */
export const mergeOrder = (open: ReadonlyArray<StoredFacts>): ReadonlyArray<string> => {
  const byKey = new Map(open.map((facts) => [facts.story.key, facts]))
  const order = new Set<StoryKey>()
  const seen = new Set<string>()
  const visit = ({ story, parents, work }: StoredFacts): void => {
    if (seen.has(story.key)) return
    seen.add(story.key)
    const before = parents.flatMap(({ key }) => byKey.get(key) ?? [])
    before.forEach(visit)
    const onDropped = parents.some(({ key, state }) => state === "dropped" && work?.parents[key])
    if (!onDropped && before.every((parent) => order.has(parent.story.key))) order.add(story.key)
  }
  open.forEach(visit)
  // One that was merged into its parent goes with that parent.
  const mergedIntoParent = open
    .filter(({ story, work }) => work && isMergedIntoParent(story, work))
    .map(({ story }) => story.key)
  return [...order].filter((key) => !mergedIntoParent.includes(key))
}

type HeldReason = Pick<HeldStory, "message" | "command">

const failureOf = (
  { story, attempts }: StoredFacts,
  delivery: Delivery | undefined,
  last: LastFailure | undefined,
): HeldReason | undefined => {
  const question = openQuestions(story).find(({ number }) => number === attempts?.question)
  if (question && last && !decisions.includes(last.kind)) {
    const command = attempts?.needsAnswer ? openQuestion(question).command : `orq motor run --issues ${story.key}`
    return { message: last.message, command }
  }
  return delivery?.state === "fechada" && isHandedOver(story)
    ? { message: `${delivery.label} foi fechada sem merge`, command: `orq us status ${story.key} wait --forcar` }
    : undefined
}

/** A delivered story waits only for an answer or for the motor. For its merge there is the order. */
const waitOf = (
  facts: StoredFacts,
  reasonsOf: (story: Story) => ReadonlyArray<ShownCondition>,
): HeldReason | undefined => {
  const { story, causes, parents, work } = facts
  const [question] = openQuestions(story)
  if (question) return { ...openQuestion(question), message: question.text }
  if (!isHandedOver(story)) return reasonsOf(story)[0]
  if (mainDelivery(story)?.state === "mesclada" || !isDelivered(story, work)) return undefined
  const merged = parents.find(({ key, state }) => state === "merged" && work?.parents[key])
  const message = merged
    ? `${merged.key} foi mesclada, e esta ainda não recebeu a base`
    : nextTurn(causes)?.causes[0]?.summary
  return message === undefined ? undefined : { message, command: `orq motor run --onda ${story.waveId}` }
}

export const reportOf = ({ waves, stories, lastFailures, motor, since = "" }: ReportFacts): NightReport => {
  const explainers = new Map(waves.map((waveFacts) => [waveFacts.wave.id, storyExplainer(waveFacts)]))
  const reasonsOf = (story: Story): ReadonlyArray<ShownCondition> => explainers.get(story.waveId)?.(story).reasons ?? []
  const recent = ({ turns }: StoredFacts): ReadonlyArray<Turn> =>
    turns.filter(({ endedAt }) => endedAt === null || endedAt >= since)

  const delivered: Array<DeliveredStory> = []
  const open: Array<StoredFacts> = []
  const failures: Array<HeldStory> = []
  const waiting: Array<HeldStory> = []
  for (const facts of stories) {
    const { story } = facts
    const delivery = mainDelivery(story)
    if (story.cancelled || (delivery && isFinished(delivery) && isHandedOver(story) && delivery.since < since)) continue
    const entry = { story: story.key, title: story.title, waveId: story.waveId, ...spendingOf(recent(facts)) }
    const failure = failureOf(facts, delivery, lastFailures.get(story.key))
    const hold = failure ?? waitOf(facts, reasonsOf)
    // A second motor would be refused, and the one that is running will get to the story.
    const command =
      hold?.command?.startsWith("orq motor run") && willTake(motor, story) ? "orq motor log" : hold?.command
    if (hold) (failure ? failures : waiting).push({ ...entry, message: hold.message, command: command ?? null })
    if (!delivery || !isHandedOver(story) || delivery.state === "fechada") continue

    const { url, sourceBranch: branch, state, pipeline, conflict } = delivery
    const after = isFinished(delivery) ? [] : unmergedParents(facts)
    delivered.push({ ...entry, url, branch, state, pipeline, conflict, after, summary: summaryOf(facts.turns) })
    if (!isFinished(delivery)) open.push(facts)
  }

  const order = mergeOrder(open)
  const place = ({ story }: DeliveredStory): number => (order.includes(story) ? order.indexOf(story) : order.length)
  const turns = stories.flatMap(recent)
  const times = turns.flatMap(({ startedAt, endedAt }) => [startedAt, endedAt ?? startedAt]).sort()
  return {
    waveIds: waves.map(({ wave }) => wave.id),
    startedAt: times[0] ?? null,
    endedAt: times.at(-1) ?? null,
    delivered: delivered.sort((a, b) => place(a) - place(b)),
    mergeOrder: order,
    failures,
    waiting,
    warnings: motorWarnings(motor),
    ...spendingOf(turns),
    ...(turns.length === 0 && { costUsd: 0 }),
  }
}
