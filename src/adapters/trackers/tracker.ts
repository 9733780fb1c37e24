import * as Effect from "effect/Effect"
import type * as Either from "effect/Either"
import type { TicketBefore } from "../../domain/motor/claim.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { CallScope } from "../../domain/sources/suspension.ts"
import type { Ticket, TrackedStory } from "../../domain/sources/tracker.ts"
import type { Settings } from "../../system/settings.ts"
import type { Tools } from "../../system/tools.ts"
import type { Forge } from "../forge/forge.ts"

export type Call<A> = Effect.Effect<A, SourceFailure>

/** One project in its tracker. Every write but `comment` is safe to repeat. */
export interface Tracker {
  /** What a refusal of a call suspends. */
  readonly scope: CallScope
  readonly stories: (
    refs: ReadonlyArray<number>,
  ) => Call<ReadonlyMap<number, Either.Either<TrackedStory, SourceFailure>>>
  /** The open, unassigned and unblocked stories that carry the motor's label, most pressing first. */
  readonly offered: Call<ReadonlyArray<number>>
  /** A tracker says "not found" alike of a story and of its whole project. */
  readonly hasProject: Call<boolean>
  readonly ticket: (ref: number) => Call<Ticket>
  /** Where outsiders can write: why the story may not be taken unattended, or undefined if it may. */
  readonly distrust?: (ref: number) => Call<string | undefined>
  /** Assigns it to us and marks it in progress. */
  readonly take: (ticket: Ticket) => Call<void>
  readonly putBack: (ticket: Ticket, before: TicketBefore) => Call<void>
  readonly sendToReview: (ticket: Ticket) => Call<void>
  readonly comment: (ticket: Ticket, text: string) => Call<void>
  /** For a tracker whose stories orq closes after their merge. */
  readonly close?: (ticket: Ticket) => Call<void>
}

/** For `hasProject`: whether a call finds what it asks for. Any other failure stays one. */
export const isFound = (call: Call<unknown>): Call<boolean> =>
  Effect.catchIf(
    Effect.as(call, true),
    (cause) => cause.class === "nao_encontrado",
    () => Effect.succeed(false),
  )

export type TrackerServices = Settings | Tools | Forge

/** What a tracker's folder exports. It may look at the clone, but calls nothing outside this machine. */
export type MakeTracker = (project: DeclaredProject) => Effect.Effect<Tracker, SourceFailure, TrackerServices>
