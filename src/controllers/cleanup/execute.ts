import * as Effect from "effect/Effect"
import type { Item } from "../../domain/cleanup/report.ts"
import { type Fate, failed, itemsOf, type Step, verdictAfter } from "../../domain/cleanup/step.ts"
import { write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import type { Cleaning } from "./services.ts"

export interface Execution<R> {
  /** Asked before each removal. Its first objection becomes the fate of all that remains. */
  readonly objection: Cleaning<Fate | undefined>
  readonly remove: (removal: R) => Cleaning<Fate>
  readonly tell: (item: Item) => Query<void>
}

/** Runs a plan. Each fate is journalled as it comes, so that a crash hides no earlier removal. */
export const execute = <R>(
  steps: ReadonlyArray<Step<R>>,
  { objection, remove, tell }: Execution<R>,
): Cleaning<ReadonlyArray<Item>> =>
  Effect.gen(function* () {
    const fates = new Map<Step<unknown>, Fate>()
    let halt: Fate | undefined
    const attempt = (removal: R): Cleaning<Fate> =>
      Effect.gen(function* () {
        halt ??= yield* objection
        return halt ?? (yield* Effect.catchAll(remove(removal), ({ message }) => Effect.succeed(failed(message))))
      })

    for (const step of steps) {
      const verdict = verdictAfter(step, fates)
      const fate = "removal" in verdict ? yield* attempt(verdict.removal) : verdict
      fates.set(step, fate)
      yield* write(tell({ kind: step.kind, target: step.target, ...fate }))
    }
    return itemsOf(fates)
  })
