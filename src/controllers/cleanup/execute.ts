import * as Effect from "effect/Effect"
import {
  failed,
  type ItemResult,
  isGoneFrom,
  itemsOf,
  type PlannedItem,
  verdictAfter,
} from "../../domain/cleanup/planned-item.ts"
import type { Item } from "../../domain/cleanup/report.ts"
import type { CleanupJournal } from "../../store/cleanup/journal.ts"
import { Database } from "../../store/db/database.ts"
import type { Cleaning } from "./services.ts"

export interface Execution<R> {
  /** Asked before each removal. Its first objection becomes the result of all that remains. */
  readonly objection: Cleaning<ItemResult | undefined>
  readonly remove: (removal: R) => Cleaning<ItemResult>
  readonly journal: CleanupJournal
}

/** Runs a plan. Each removal is recorded before it starts, so that the next run can tell of one that a crash hid. */
export const execute = <R>(
  steps: ReadonlyArray<PlannedItem<R>>,
  { objection, remove, journal }: Execution<R>,
): Cleaning<ReadonlyArray<Item>> =>
  Effect.gen(function* () {
    const { write, writeQuietly } = yield* Database
    yield* write(journal.catchUp((item) => isGoneFrom(steps, item)))
    const results = new Map<PlannedItem<unknown>, ItemResult>()
    let halt: ItemResult | undefined

    const run = (step: PlannedItem<R>): Cleaning<ItemResult> =>
      Effect.gen(function* () {
        const { kind, target } = step
        const planned = verdictAfter(step, results)
        if ("removal" in planned) halt ??= yield* objection
        const verdict = "removal" in planned ? (halt ?? planned) : planned
        if (!("removal" in verdict))
          return yield* Effect.as(write(journal.untouched({ kind, target, ...verdict })), verdict)
        yield* writeQuietly(journal.starting(step))
        const result = yield* Effect.catchAll(remove(verdict.removal), ({ message }) => Effect.succeed(failed(message)))
        return yield* Effect.as(write(journal.ended({ kind, target, ...result })), result)
      })

    for (const step of steps) results.set(step, yield* run(step))
    return itemsOf(results)
  })
