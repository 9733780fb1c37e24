import type * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import type { TicketBefore } from "../../domain/motor/claim.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Ticket, TrackedStory } from "../../domain/sources/tracker.ts"

export type Call<A> = Effect.Effect<A, SourceFailure>

/** One project in its tracker. Every write but `comment` is safe to repeat. */
export interface Tracker {
  readonly stories: (
    refs: ReadonlyArray<number>,
  ) => Call<ReadonlyMap<number, Either.Either<TrackedStory, SourceFailure>>>
  /** The open, unassigned stories that carry the motor's label, most pressing first. */
  readonly offered: Call<ReadonlyArray<number>>
  /** A tracker says "not found" alike of a story and of its whole project. */
  readonly hasProject: Call<boolean>
  readonly ticket: (ref: number) => Call<Ticket>
  /** Assigns it to us and marks it in progress. */
  readonly take: (ticket: Ticket) => Call<void>
  readonly putBack: (ticket: Ticket, before: TicketBefore) => Call<void>
  readonly sendToReview: (ticket: Ticket) => Call<void>
  readonly comment: (ticket: Ticket, text: string) => Call<void>
}
