import * as Duration from "effect/Duration"
import type { Condition } from "../attention/condition.ts"
import { timestamp } from "../time.ts"
import { type StoryKey, storyOfKey } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"
import type { StoredFacts } from "./facts.ts"
import type { Outage } from "./failures.ts"
import { nextTurn, undelivered } from "./turn.ts"
import { isDelivered } from "./work.ts"

/** From an outage until a story gets past the action that failed. Nothing starts before `until`, and then one story. */
export interface Pause {
  readonly outage: Outage
  /** Epoch milliseconds. */
  readonly until: number
  /** How many pauses came just before this one. */
  readonly earlier: number
  /** The story that met the outage, which is the first to try again. */
  readonly story: StoryKey | undefined
  readonly action: string | undefined
  /** The story that was last claimed since `until`. */
  readonly probe?: StoryKey | undefined
}

const firstPause = Duration.toMillis("1 minute")
/** For a list that is being followed, where most outages are an overload of a few seconds. */
const firstShortPause = Duration.toMillis("5 seconds")
const longestPause = Duration.toMillis("30 minutes")
/** A weekly quota is the longest that any source states. */
const furthestReset = Duration.toMillis("7 days")

const isAgents = ({ action }: Pick<Pause, "action">): boolean => action === "runAgent" || action === "review"

/** Stories that meet one outage side by side make one pause, not a longer one each. */
export const pauseAfter = (
  before: Pause | undefined,
  met: Pick<Pause, "outage" | "story" | "action">,
  { now, following }: { readonly now: number; readonly following: boolean },
): Pause => {
  const { retryAt = 0, reason } = met.outage
  const reset = retryAt > now ? Math.min(retryAt, now + furthestReset) : undefined
  if (before && before.until > now && (reset ?? 0) <= before.until) {
    // The agent is no longer all that is out of reach, so nothing goes on.
    return isAgents(before) && !isAgents(met) ? { ...before, action: met.action } : before
  }
  const earlier = before ? before.earlier + 1 : 0
  const first = following && reason === "indisponivel" ? firstShortPause : firstPause
  return { ...met, earlier, until: reset ?? now + Math.min(first * 2 ** earlier, longestPause) }
}

/** While only the agent is out of reach, a delivery can still follow its parents: a limit may last past the morning. */
export const goesOnDuring = (pause: Pause, { story, work, turns, causes }: StoredFacts): boolean =>
  isAgents(pause) && isDelivered(story, work) && nextTurn(causes) === undefined && undelivered(turns).length === 0

const probesBeforeDoubt = 3

/** What seems an outage may be one story's, or one project's. After a few failed probes, the others go first. */
export const isSuspect = (
  { outage: { reason }, earlier, story }: Pause,
  { key, project }: Pick<Story, "key" | "project">,
): boolean => {
  if (story === undefined || earlier < probesBeforeDoubt) return false
  if (reason === "base_vermelha" || reason === "projeto_inapto") return storyOfKey(story).project === project
  return (reason === "indisponivel" || reason === "inesperado") && key === story
}

export const pauseCondition = ({ outage, until }: Pause): Condition => ({
  reason: outage.reason,
  message: outage.message,
  recovery: "resolva a causa; reiniciar o motor dispensa a espera",
  nextAttempt: timestamp(until),
})
