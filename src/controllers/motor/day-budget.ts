import * as Effect from "effect/Effect"
import { affordableStories, budgetLeft, type DayUse, shareOfDay } from "../../domain/motor/budget.ts"
import type { Turn } from "../../domain/motor/turn.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import type { Query } from "../../store/db/query.ts"
import { readEndedInDay } from "../../store/motor/turns.ts"
import type { Context } from "./actions/context.ts"
import type { Run } from "./run-state.ts"

/** Gives each project's use of its day. A reservation need not outlive the run, since its turn does not either. */
export const readDayUse = (run: Run): Query<(slug: string) => DayUse> =>
  Effect.map(readEndedInDay, (ended) => (slug) => ({
    ended: ended.get(slug) ?? [],
    reserved: [...run.caps].filter(([key]) => storyOfKey(key).project === slug).map(([, cap]) => cap),
  }))

export interface Cap {
  /** Undefined if the project has no budget. */
  readonly usd: number | undefined
  /** It is only this turn's part of the day, so a later turn may get further. */
  readonly isShare: boolean
}

/** A review cannot be resumed, so it keeps nothing back for stories yet to start, and its repeat for none at all. */
const sharers = (run: Run, { project, turns }: Context, role: Turn["role"], use: DayUse): number => {
  const { slug, budget, parallel } = project
  const claimed = [...run.claimed.values()].filter((other) => other.project.slug === slug).length
  if (role === "agente") return Math.max(claimed, Math.min(run.parallel ?? parallel, affordableStories(budget, use)))
  return turns.at(-1)?.result === "interrompido" ? 1 : claimed
}

/** Reserves what the story's next turn may spend, until `unreserve`. Undefined if other turns have just taken it all. */
export const reserve = (run: Run, context: Context, role: Turn["role"]): Query<Cap | undefined> =>
  Effect.map(readDayUse(run), (useOf) => {
    const { story, project, turns } = context
    const use = useOf(project.slug)
    const left = budgetLeft(project.budget, turns, use)
    const usd = Math.min(left.story, shareOfDay(project.budget, use, sharers(run, context, role, use)))
    if (usd <= 0) return undefined
    if (usd === Infinity) return { usd: undefined, isShare: false }
    run.caps.set(story.key, usd)
    // A review that the whole rest of the day does not pay for might use up each later day in the same way.
    return { usd, isShare: usd < left.story && (role === "agente" || usd < left.day) }
  })

/** To be called once the turn's cost is stored. What it did not spend may let another story start. */
export const unreserve = (run: Run, { story }: Context): Effect.Effect<void> =>
  Effect.suspend(() => (run.caps.delete(story.key) ? run.wake : Effect.void))
