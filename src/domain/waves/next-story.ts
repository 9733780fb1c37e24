import * as Schema from "effect/Schema"
import { areMerged, type Delivery, deliveriesOf } from "../deliveries/delivery.ts"
import { key, Strings } from "../schema.ts"
import { Closing } from "./closing.ts"
import { isInProgress, Story } from "./story.ts"
import { Limit, limitLabel, Order, type Wave, type WaveHeader } from "./wave.ts"

export const NextStory = Schema.Struct({
  waveId: key("onda_id", Schema.Int),
  limit: key("autorizacao_ate", Limit),
  instruction: key("limite", Schema.String),
  order: key("ordem", Order),
  story: key("us", Schema.NullOr(Story)),
  eligible: key("elegiveis", Strings),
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
}

/** A story with nothing delivered has nothing left to merge. */
const awaitsMerge = ({ deliveries }: Prerequisite): boolean => deliveries.length > 0 && !areMerged(deliveries)

const isMet = ({ waitForMerge }: WaveHeader, prerequisite: Prerequisite): boolean =>
  prerequisite.status === "done" && !(waitForMerge && awaitsMerge(prerequisite))

export interface Dependencies {
  readonly of: (story: Story) => ReadonlyArray<Story>
  readonly unmet: (story: Story) => ReadonlyArray<Story>
}

/** `elsewhere` holds the dependencies that have since moved to another wave. */
export const dependenciesIn = (wave: Wave, elsewhere: ReadonlyArray<Story> = []): Dependencies => {
  const byKey = new Map([...wave.stories, ...elsewhere].map((story) => [story.key, story]))
  const of = (story: Story): ReadonlyArray<Story> => story.dependsOn.flatMap((key) => byKey.get(key) ?? [])
  return { of, unmet: (story) => of(story).filter((each) => !isMet(wave, { ...each, deliveries: deliveriesOf(each) })) }
}

const waitingFor = (unmet: ReadonlyArray<Prerequisite>): string => {
  const named = unmet.map(({ key, status }) => `${key} (${status === "done" ? "done, sem merge" : status})`)
  return `aguarda ${named.join(", ")}`
}

const withStatuses = (stories: ReadonlyArray<Queued>): string =>
  stories.map(({ id, status }) => `${id} (${status})`).join(", ")

export type Turn = Pick<NextStory, "eligible" | "blocked" | "reason" | "unmerged">

/** Which stories may be dispatched now, the next one first, or why none may. */
export const whoseTurn = (wave: WaveHeader, queue: ReadonlyArray<Queued>): Turn => {
  const none = (reason: string, blocked: Turn["blocked"] = []): Turn => ({
    eligible: [],
    blocked,
    reason,
    unmerged: [],
  })
  if (wave.closedAt !== null) return none(`onda encerrada em ${wave.closedAt}`)

  const unfinished = queue.filter(({ status }) => status !== "done")
  if (unfinished.length === 0) return none(`onda concluída ${limitLabel[wave.limit]}`)

  const strict = wave.order === "estrita"
  const candidates = strict ? unfinished.slice(0, 1) : unfinished
  const waiting = candidates.filter(({ status }) => status === "wait")
  if (waiting.length === 0) {
    return none(`${strict ? "ordem estrita" : "nenhuma US em wait"}; em andamento: ${withStatuses(candidates)}`)
  }

  const judged = waiting.map((story) => ({ story, unmet: story.prerequisites.filter((each) => !isMet(wave, each)) }))
  const eligible = judged.filter(({ unmet }) => unmet.length === 0).map(({ story }) => story)
  const blocked = judged
    .filter(({ unmet }) => unmet.length > 0)
    .map(({ story, unmet }) => ({ id: story.id, reason: waitingFor(unmet) }))
  const [next] = eligible
  if (next === undefined) {
    const [first] = blocked
    return none(
      strict && first ? `ordem estrita; ${first.id} ${first.reason}` : "nenhuma US em wait está liberada",
      blocked,
    )
  }

  const running = unfinished.filter(isInProgress)
  if (wave.maxParallel !== null && running.length >= wave.maxParallel) {
    return none(`max_paralelo de ${wave.maxParallel} atingido; em andamento: ${withStatuses(running)}`, blocked)
  }
  const unmerged = next.prerequisites.filter(awaitsMerge).map(({ key }) => key)
  return { eligible: eligible.map(({ key }) => key), blocked, reason: "", unmerged }
}
