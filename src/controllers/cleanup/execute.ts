import * as Effect from "effect/Effect"
import { failed, type ItemResult, itemsOf, type PlannedItem, verdictAfter } from "../../domain/cleanup/planned-item.ts"
import type { Item } from "../../domain/cleanup/report.ts"
import { write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import type { Cleaning } from "./services.ts"

export interface Execution<R> {
  /** Asked before each removal. Its first objection becomes the result of all that remains. */
  readonly objection: Cleaning<ItemResult | undefined>
  readonly remove: (removal: R) => Cleaning<ItemResult>
  readonly tell: (item: Item) => Query<void>
}

/** Runs a plan. Each result is journalled as it comes, so that a crash hides no earlier removal. */
export const execute = <R>(
  steps: ReadonlyArray<PlannedItem<R>>,
  { objection, remove, tell }: Execution<R>,
): Cleaning<ReadonlyArray<Item>> =>
  Effect.gen(function* () {
    const results = new Map<PlannedItem<unknown>, ItemResult>()
    let halt: ItemResult | undefined
    const attempt = (removal: R): Cleaning<ItemResult> =>
      Effect.gen(function* () {
        halt ??= yield* objection
        return halt ?? (yield* Effect.catchAll(remove(removal), ({ message }) => Effect.succeed(failed(message))))
      })

    for (const step of steps) {
      const verdict = verdictAfter(step, results)
      const result = "removal" in verdict ? yield* attempt(verdict.removal) : verdict
      results.set(step, result)
      yield* write(tell({ kind: step.kind, target: step.target, ...result }))
    }
    return itemsOf(results)
  })
