import * as Effect from "effect/Effect"
import { affordableStories, budgetLeft, type DayUse, shareOfDay } from "../../domain/motor/budget.ts"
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
  /** It is only this turn's part of the day, and the story may spend more. */
  readonly isShare: boolean
}

/** Reserves what the story's next turn may spend, until `unreserve`. Undefined if other turns have just taken it all. */
export const reserve = (run: Run, { story, project, turns }: Context): Query<Cap | undefined> =>
  Effect.map(readDayUse(run), (useOf) => {
    const { slug, budget, parallel } = project
    const use = useOf(slug)
    const claimed = [...run.claimed.values()].filter((other) => other.project.slug === slug).length
    const atOnce = Math.max(claimed, Math.min(run.parallel ?? parallel, affordableStories(budget, use)))
    const forStory = budgetLeft(budget, turns, use).story
    const usd = Math.min(forStory, shareOfDay(budget, use, atOnce))
    if (usd <= 0) return undefined
    if (usd === Infinity) return { usd: undefined, isShare: false }
    run.caps.set(story.key, usd)
    return { usd, isShare: usd < forStory }
  })

/** To be called once the turn's cost is stored. What it did not spend may let another story start. */
export const unreserve = (run: Run, { story }: Context): Effect.Effect<void> =>
  Effect.suspend(() => (run.caps.delete(story.key) ? run.wake : Effect.void))
