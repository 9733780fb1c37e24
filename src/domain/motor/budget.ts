import * as Duration from "effect/Duration"
import * as Num from "effect/Number"
import type { DeclaredProject } from "../projects/projects.ts"
import type { Usage } from "./usage.ts"

type Budget = DeclaredProject["budget"]

export const budgetDay = Duration.days(1)

/** What a project's turns have taken from the budget of the last 24 hours. */
export interface DayUse {
  /** The sums of the turns that have ended: one for those that told their cost, and one for those that told tokens. */
  readonly ended: ReadonlyArray<Usage & { readonly turns: number }>
  /** The cap of each turn under way, in US dollars. */
  readonly reserved: ReadonlyArray<number>
}

/** US dollars per million tokens, on the high side for a large model whose input is mostly cached. */
const assumedPrices = { input: 1, output: 30 }

/** What a turn is expected to cost until one has ended. */
const assumedTurnUsd = 1

/** Amounts are compared in whole hundredths of a cent, so that 0.3 - 0.1 - 0.2 is nothing. */
const unitsPerDollar = 10_000

const inUnits = (dollars: number): number => Math.round(dollars * unitsPerDollar)

const priceOfTokens = ({ inputTokens, outputTokens }: Usage): number =>
  ((inputTokens ?? 0) * assumedPrices.input + (outputTokens ?? 0) * assumedPrices.output) / 1e6

/** A client that tells no cost, as Codex, is charged by its tokens. */
const chargeOf = (usages: ReadonlyArray<Usage>): number =>
  Num.sumAll(usages.map((usage) => usage.costUsd ?? priceOfTokens(usage)))

export const isEstimated = (usages: ReadonlyArray<Usage>): boolean =>
  usages.some((usage) => usage.costUsd === null && priceOfTokens(usage) > 0)

const less = (limit: number, used: number): number => (inUnits(limit) - inUnits(used)) / unitsPerDollar

/** US dollars. Infinite where the project sets no limit. */
export interface BudgetLeft {
  readonly story: number
  readonly day: number
  /** What of the day's no turn under way may spend. */
  readonly unreserved: number
}

export const budgetLeft = (
  { story = Infinity, day = Infinity }: Budget,
  storyTurns: ReadonlyArray<Usage>,
  { ended, reserved }: DayUse,
): BudgetLeft => ({
  story: less(story, chargeOf(storyTurns)),
  day: less(day, chargeOf(ended)),
  unreserved: less(day, chargeOf(ended) + Num.sumAll(reserved)),
})

/** How many stories the rest of the day can pay a usual turn for. More at once would only leave more half done. */
export const affordableStories = (budget: Budget, use: DayUse): number => {
  const turns = Num.sumAll(use.ended.map(({ turns }) => turns))
  const usual = Math.min(turns > 0 ? chargeOf(use.ended) / turns : assumedTurnUsd, budget.story ?? Infinity)
  const left = budgetLeft(budget, [], use).day
  return left > 0 ? Math.max(1, Math.floor(inUnits(left) / inUnits(usual))) : 1
}

/** A turn's even part of what is unreserved, among those of `atOnce` stories that have no turn under way. */
export const shareOfDay = (budget: Budget, use: DayUse, atOnce: number): number =>
  Math.ceil(inUnits(budgetLeft(budget, [], use).unreserved) / Math.max(1, atOnce - use.reserved.length)) /
  unitsPerDollar
