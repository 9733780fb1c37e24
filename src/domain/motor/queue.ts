import { areMerged, deliveriesOf } from "../deliveries/delivery.ts"
import { dependenciesIn } from "../waves/next-story.ts"
import type { Story } from "../waves/story.ts"
import { activeStories, type Wave } from "../waves/wave.ts"
import { maxAttempts } from "./failures.ts"

/** The coordinator whose waves the motor works through on its own. */
export const motorCoordinator = "motor"

/** What the motor knows besides the wave. Stories go by their full keys. */
export interface Standing {
  /** Dependencies that have moved to another wave. */
  readonly elsewhere: ReadonlyArray<Story>
  /** Stories that a motor claimed and did not release. */
  readonly interrupted: ReadonlySet<string>
  /** Failed attempts whose question is still open. */
  readonly failures: ReadonlyMap<string, number>
}

export interface Hold {
  readonly reason: "cancelada" | "entregue" | "com_outro" | "dependencia" | "tentativas" | "fila"
  readonly message: string
}

export const isDelivered = (story: Story): boolean =>
  story.status === "done" || (story.status === "rev" && deliveriesOf(story).length > 0)

/** The motor sets no pane and no other status, so either means that a person has stepped in. */
export const isStillMotors = ({ status, paneId, cancelled }: Story): boolean =>
  !cancelled && !paneId && (status === "exec" || status === "rev")

/** A branch starts from the base, so it has a dependency's work only after the merge, whatever the wave says. */
const isInBase = (story: Story): boolean => {
  const deliveries = deliveriesOf(story)
  return deliveries.length > 0 ? isDelivered(story) && areMerged(deliveries) : story.status === "done"
}

const isResumable = (story: Story, { interrupted }: Standing): boolean =>
  interrupted.has(story.key) && isStillMotors(story)

/** What keeps the motor from a story even when a person has listed it. */
export const holdsIn = (wave: Wave, standing: Standing): ((story: Story) => Hold | undefined) => {
  const dependencies = dependenciesIn(wave, standing.elsewhere)
  return (story) => {
    if (story.cancelled) return { reason: "cancelada", message: "foi cancelada" }
    if (isResumable(story, standing)) return undefined
    if (isDelivered(story)) return { reason: "entregue", message: "já foi entregue" }
    if (story.status !== "wait") return { reason: "com_outro", message: `está em ${story.status}, fora do motor` }
    const unmet = dependencies.of(story).filter((dependency) => !isInBase(dependency))
    return unmet.length === 0
      ? undefined
      : { reason: "dependencia", message: `aguarda o merge de ${unmet.map(({ key }) => key).join(", ")}` }
  }
}

/** Each story with what keeps the unattended motor from it. A delivery in review never holds the next story. */
export const judgeWave = (wave: Wave, standing: Standing): ReadonlyArray<readonly [Story, Hold | undefined]> => {
  const holdOf = holdsIn(wave, standing)
  const undelivered = activeStories(wave).filter((story) => !isDelivered(story))
  const busy = undelivered.filter((story) => holdOf(story)?.reason === "com_outro").length

  const unattended = (story: Story): Hold | undefined => {
    if (isResumable(story, standing)) return undefined
    const failures = standing.failures.get(story.key) ?? 0
    if (failures >= maxAttempts) return { reason: "tentativas", message: `falhou ${failures} vezes` }
    const [first] = undelivered
    if (wave.order === "estrita" && first !== story) {
      return { reason: "fila", message: `ordem estrita; ${first?.key} vem antes` }
    }
    return wave.maxParallel !== null && busy >= wave.maxParallel
      ? { reason: "fila", message: `max_paralelo de ${wave.maxParallel} atingido` }
      : undefined
  }
  return wave.stories.map((story) => [story, holdOf(story) ?? unattended(story)])
}

/** Interrupted work comes first, and a story that has failed goes behind those that have failed less. */
export const firstInLine = (released: ReadonlyArray<Story>, standing: Standing): Story | undefined => {
  const rank = (story: Story): number => (isResumable(story, standing) ? -1 : (standing.failures.get(story.key) ?? 0))
  return released.toSorted((a, b) => rank(a) - rank(b))[0]
}
