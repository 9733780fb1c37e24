import * as Schema from "effect/Schema"
import { Closing, closingOf } from "./closing.ts"
import { areMerged, deliveriesOf } from "./delivery.ts"
import { key, Strings } from "./schema.ts"
import { isInProgress, Story } from "./story.ts"
import { activeStories, Limit, limitLabel, Order, type Wave } from "./wave.ts"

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

/** A story with nothing delivered has nothing left to merge. */
const awaitsMerge = (story: Story): boolean => {
  const deliveries = deliveriesOf(story)
  return deliveries.length > 0 && !areMerged(deliveries)
}

export interface Dependencies {
  readonly of: (story: Story) => ReadonlyArray<Story>
  readonly unmet: (story: Story) => ReadonlyArray<Story>
}

/** `elsewhere` holds the dependencies that have since moved to another wave. */
export const dependenciesIn = (wave: Wave, elsewhere: ReadonlyArray<Story> = []): Dependencies => {
  const byKey = new Map([...wave.stories, ...elsewhere].map((story) => [story.key, story]))
  const of = (story: Story): ReadonlyArray<Story> => story.dependsOn.flatMap((key) => byKey.get(key) ?? [])
  const isMet = (story: Story): boolean => story.status === "done" && !(wave.waitForMerge && awaitsMerge(story))
  return { of, unmet: (story) => of(story).filter((dependency) => !isMet(dependency)) }
}

const waitingFor = (unmet: ReadonlyArray<Story>): string => {
  const named = unmet.map(({ key, status }) => `${key} (${status === "done" ? "done, sem merge" : status})`)
  return `aguarda ${named.join(", ")}`
}

const withStatuses = (stories: ReadonlyArray<Story>): string =>
  stories.map(({ id, status }) => `${id} (${status})`).join(", ")

/** Which story may be dispatched now or, if none, why. */
export const nextStory = (wave: Wave, elsewhere: ReadonlyArray<Story> = []): NextStory => {
  const none = (reason: string, blocked: NextStory["blocked"] = []): NextStory => ({
    waveId: wave.id,
    limit: wave.limit,
    instruction: limitInstruction[wave.limit],
    order: wave.order,
    story: null,
    eligible: [],
    blocked,
    reason,
    closing: closingOf(wave),
    unmerged: [],
  })
  if (wave.closedAt !== null) return none(`onda encerrada em ${wave.closedAt}`)

  const unfinished = activeStories(wave).filter(({ status }) => status !== "done")
  if (unfinished.length === 0) return none(`onda concluída ${limitLabel[wave.limit]}`)

  const strict = wave.order === "estrita"
  const candidates = strict ? unfinished.slice(0, 1) : unfinished
  const waiting = candidates.filter(({ status }) => status === "wait")
  if (waiting.length === 0) {
    return none(`${strict ? "ordem estrita" : "nenhuma US em wait"}; em andamento: ${withStatuses(candidates)}`)
  }

  const dependencies = dependenciesIn(wave, elsewhere)
  const judged = waiting.map((story) => ({ story, unmet: dependencies.unmet(story) }))
  const eligible = judged.filter(({ unmet }) => unmet.length === 0).map(({ story }) => story)
  const blocked = judged
    .filter(({ unmet }) => unmet.length > 0)
    .map(({ story, unmet }) => ({ id: story.id, reason: waitingFor(unmet) }))
  const [story] = eligible
  if (story === undefined) {
    const first = blocked.map(({ id, reason }) => `ordem estrita; ${id} ${reason}`)[0]
    return none(strict && first ? first : "nenhuma US em wait está liberada", blocked)
  }

  const running = unfinished.filter(isInProgress)
  if (wave.maxParallel !== null && running.length >= wave.maxParallel) {
    return none(`max_paralelo de ${wave.maxParallel} atingido; em andamento: ${withStatuses(running)}`, blocked)
  }
  return {
    ...none("", blocked),
    story,
    eligible: eligible.map(({ key }) => key),
    unmerged: dependencies
      .of(story)
      .filter(awaitsMerge)
      .map(({ key }) => key),
  }
}
