import type * as Duration from "effect/Duration"
import type * as Effect from "effect/Effect"
import type * as Stream from "effect/Stream"
import type { Condition } from "../domain/attention/condition.ts"
import type { OrqError } from "../domain/errors.ts"
import type { SourceFailure } from "../domain/sources/source-failure.ts"

interface Waiting extends Condition {
  readonly _tag: "Waiting"
  /**
   * Until this passes, only a new generation brings another attempt. Without it, any wake-up does. A `backoff` grows
   * with each attempt, as after a failure.
   */
  readonly after?: Duration.DurationInput | "backoff" | undefined
}

export type Outcome =
  | { readonly _tag: "Settled" }
  | { readonly _tag: "Again"; readonly after: Duration.DurationInput }
  | Waiting
  | { readonly _tag: "Skipped" }

/** The key is as it should be. Its condition, if it had one, is cleared. */
export const settled: Outcome = { _tag: "Settled" }

/** Settled, and due again after this long at the latest. */
export const again = (after: Duration.DurationInput): Outcome => ({ _tag: "Again", after })

/** One step was taken, and the next is due at once. */
export const progressed: Outcome = again(0)

/** The key cannot be settled yet. The reason is recorded as its condition. */
export const waiting = (condition: Omit<Waiting, "_tag">): Outcome => ({ ...condition, _tag: "Waiting" })

/** Nothing new was found, so the key's condition stays as it is. */
export const skipped: Outcome = { _tag: "Skipped" }

export interface Target<Key extends string = string> {
  readonly key: Key
  /** Stands for the inputs that a wait or a backoff was based on. A new one ends either at once. */
  readonly generation?: string | undefined
  /** When this goes from false to true, the attempt under way is interrupted and another begins. */
  readonly withdrawn?: boolean | undefined
}

export type ReconcileError = SourceFailure | OrqError

/** Says what to do for one key. When, how often and what follows a failure are the engine's business. */
export interface Controller<Key extends string = string> {
  /** As it appears in conditions. */
  readonly name: string
  /** Every key is reconciled at least this often. */
  readonly every: Duration.DurationInput
  /** Each element brings the next pass forward. Losing them all only makes things slower. */
  readonly wakeups?: Stream.Stream<unknown> | undefined
  /** How long a pass that is due waits first, so that it serves a whole burst of wake-ups. */
  readonly gather?: Duration.DurationInput | undefined
  readonly maxBackoff?: Duration.DurationInput | undefined
  readonly targets: Effect.Effect<ReadonlyArray<Target<Key>>, ReconcileError>
  /**
   * Gets only keys that `targets` gave. It is a method so that controllers with different keys fit in one list.
   * May be interrupted or killed at any point, and is never run twice at once for one key.
   */
  reconcile(key: Key): Effect.Effect<Outcome, ReconcileError>
  /** Runs when the engine stops, after the last `reconcile`. */
  readonly shutdown?: Effect.Effect<void, ReconcileError> | undefined
}
