import * as Schema from "effect/Schema"
import type { Condition } from "../attention/condition.ts"
import { areMerged, type Delivery, deliveriesOf } from "../deliveries/delivery.ts"
import { key, Strings } from "../schema.ts"
import { Closing } from "./closing.ts"
import { StoryKey } from "./refs.ts"
import { isInProgress, Story } from "./story.ts"
import { activeStories, Limit, limitLabel, Order, type Wave, type WaveHeader } from "./wave.ts"

export const NextStory = Schema.Struct({
  waveId: key("onda_id", Schema.Int),
  limit: key("autorizacao_ate", Limit),
  instruction: key("limite", Schema.String),
  order: key("ordem", Order),
  story: key("us", Schema.NullOr(Story)),
  eligible: key("elegiveis", Schema.Array(StoryKey)),
  blocked: key(
    "bloqueadas",
    Schema.Array(Schema.Struct({ id: key("us", Schema.String), reason: key("motivo", Schema.String) })),
  ),
  /** Empty when something is eligible. */
  reason: key("motivo", Schema.String),
  closing: key("encerramento", Schema.NullOr(Closing)),
  /** Dependencies of the chosen story that are done, but whose work is not in the base yet. */
  unmerged: key("sem_merge", Strings),
})
export type NextStory = typeof NextStory.Type

export const limitInstruction: Record<Limit, string> = {
  plano: "vá até o plano aprovado, sem implementar; marque done quando o plano for aprovado",
  "mr-pronta": "vá até a MR pronta para revisão humana, sem merge; marque done quando a MR estiver pronta",
  merge: "vá até o merge; marque done quando a MR estiver mesclada",
}

/** A story that another one waits for. */
export interface Prerequisite extends Pick<Story, "key" | "status"> {
  readonly deliveries: ReadonlyArray<Pick<Delivery, "state">>
}

/** As much of a story that is not cancelled as deciding its turn takes. */
export interface Queued extends Pick<Story, "id" | "key" | "status"> {
  readonly prerequisites: ReadonlyArray<Prerequisite>
  /** The motor delivered it and left it in `rev`. No agent is on it, so it holds no place. */
  readonly inReview: boolean
}

/** `others` holds the dependencies that have moved to another wave. */
export const queueOf = (
  wave: Wave,
  others: ReadonlyArray<Story>,
  inReview: ReadonlySet<string>,
): ReadonlyArray<Queued> => {
  const byKey = new Map([...wave.stories, ...others].map((story) => [story.key, story]))
  return activeStories(wave).map(({ id, key, status, dependsOn }) => ({
    id,
    key,
    status,
    inReview: inReview.has(key),
    prerequisites: dependsOn
      .flatMap((dependency) => byKey.get(dependency) ?? [])
      .map((story) => ({ key: story.key, status: story.status, deliveries: deliveriesOf(story) })),
  }))
}

/** A story with nothing delivered has nothing left to merge. */
const awaitsMerge = ({ deliveries }: Prerequisite): boolean => deliveries.length > 0 && !areMerged(deliveries)

const isMet = ({ waitForMerge }: WaveHeader, prerequisite: Prerequisite): boolean =>
  prerequisite.status === "done" && !(waitForMerge && awaitsMerge(prerequisite))

const holdsPlace = ({ status, inReview }: Queued): boolean => status !== "done" && !inReview

const isRunning = (story: Queued): boolean => holdsPlace(story) && isInProgress(story)

export interface QueueCondition
  extends Condition<"dependencia" | "dependencia_sem_merge" | "ordem_estrita" | "max_paralelo"> {
  /** The stories that are in the way. */
  readonly behind: ReadonlyArray<Pick<Story, "key" | "status">>
}

export const isAboutDependency = ({ reason }: Condition): boolean => reason.startsWith("dependencia")

/** The one rule of whose turn it is: all that keeps a story in `wait` from starting. Nothing means that it may. */
export const queueRule = (
  wave: WaveHeader,
  queue: ReadonlyArray<Queued>,
): ((story: Queued) => ReadonlyArray<QueueCondition>) => {
  const first = wave.order === "estrita" ? queue.find(holdsPlace) : undefined
  const running = queue.filter(isRunning)
  return (story) => {
    const unmet = story.prerequisites.filter((each) => !isMet(wave, each))
    const conditions = unmet.map(
      (other): QueueCondition => ({
        reason: other.status === "done" ? "dependencia_sem_merge" : "dependencia",
        message: `depende de ${other.key}, que está em ${other.status}${other.status === "done" ? " e ainda sem merge" : ""}`,
        recovery: `orq explicar ${other.key}`,
        behind: [other],
      }),
    )
    if (first && first.key !== story.key && !unmet.some(({ key }) => key === first.key)) {
      const message = `na ordem estrita, a vez é de ${first.key} (${first.status})`
      conditions.push({ reason: "ordem_estrita", message, recovery: `orq explicar ${first.key}`, behind: [first] })
    }
    if (wave.maxParallel !== null && running.length >= wave.maxParallel) {
      conditions.push({
        reason: "max_paralelo",
        message: `a onda já tem ${running.length} US em andamento, e max_paralelo é ${wave.maxParallel}`,
        recovery: `orq esperar --onda ${wave.id} --por proxima`,
        behind: running,
      })
    }
    return conditions
  }
}

const waitingFor = (unmet: ReadonlyArray<QueueCondition>): string => {
  const others = unmet.flatMap(({ behind }) => behind)
  return `aguarda ${others.map(({ key, status }) => `${key} (${status === "done" ? "done, sem merge" : status})`).join(", ")}`
}

const withStatuses = (stories: ReadonlyArray<Queued>): string =>
  stories.map(({ id, status }) => `${id} (${status})`).join(", ")

export type Released = Pick<NextStory, "eligible" | "blocked" | "reason" | "unmerged">

/** The rule applied to a whole wave: which stories may start now, the next one first, or why none may. */
export const whoseTurn = (wave: WaveHeader, queue: ReadonlyArray<Queued>): Released => {
  const none = (reason: string, blocked: Released["blocked"] = []): Released => ({
    eligible: [],
    blocked,
    reason,
    unmerged: [],
  })
  if (wave.closedAt !== null) return none(`onda encerrada em ${wave.closedAt}`)

  const unfinished = queue.filter(({ status }) => status !== "done")
  if (unfinished.length === 0) return none(`onda concluída ${limitLabel[wave.limit]}`)

  const first = wave.order === "estrita" ? unfinished.find(holdsPlace) : undefined
  const candidates = first ? [first] : unfinished
  const waiting = candidates.filter(({ status }) => status === "wait")
  if (waiting.length === 0) {
    return none(`${first ? "ordem estrita" : "nenhuma US em wait"}; em andamento: ${withStatuses(candidates)}`)
  }

  const conditionsOf = queueRule(wave, queue)
  const judged = waiting.map((story) => ({ story, conditions: conditionsOf(story) }))
  const blocked = judged
    .filter(({ conditions }) => conditions.some(isAboutDependency))
    .map(({ story, conditions }) => ({ id: story.id, reason: waitingFor(conditions.filter(isAboutDependency)) }))
  const eligible = judged.filter(({ conditions }) => conditions.length === 0).map(({ story }) => story)
  const [next] = eligible
  if (next) {
    const unmerged = next.prerequisites.filter(awaitsMerge).map(({ key }) => key)
    return { eligible: eligible.map(({ key }) => key), blocked, reason: "", unmerged }
  }
  if (blocked.length < waiting.length) {
    return none(
      `max_paralelo de ${wave.maxParallel} atingido; em andamento: ${withStatuses(queue.filter(isRunning))}`,
      blocked,
    )
  }
  return none(first ? `ordem estrita; ${first.id} ${blocked[0]?.reason}` : "nenhuma US em wait está liberada", blocked)
}
