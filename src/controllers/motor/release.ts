import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { isStillMotors } from "../../domain/motor/queue.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { dropConditions } from "../../store/attention/conditions.ts"
import { type Database, read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { amendClaim, claimConditions, dropClaim, findClaim } from "../../store/motor/claims.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { type Tickets, unlessRefused } from "./tickets.ts"

/**
 * The local half of a release: the story waits again, and the worktree stays. A claim that the tracker knows of is
 * kept, without a process, until `releaseTicket` has put the ticket back.
 */
export const letGo = (ref: StoryRef, reason: string): Query<void> =>
  Effect.gen(function* () {
    const claim = yield* findClaim(ref)
    if (claim === undefined) return
    const story = yield* getStory(ref)
    const wasToPlan = claim.owner === "despacho" && story.status === "plan" && !story.paneId
    if (wasToPlan || isStillMotors({ ...story, cancelled: false })) yield* changeStatus(story, { status: "wait" })
    yield* claim.ticketBefore ? amendClaim(ref, { process: null, group: null }) : dropClaim(ref)
    yield* dropConditions(claimConditions, [story.key])
    yield* record("us.liberar", story, { dono: claim.owner, passo: claim.step, motivo: reason })
  })

/** The tracker's half. If it fails, the next cycle on the story or the reaper finds what is left to undo. */
export const releaseTicket = (
  story: StoryRef,
  tickets: Tickets | undefined,
  comment: string,
): Effect.Effect<void, SourceFailure | OrqError, Database> =>
  Effect.gen(function* () {
    const claim = yield* read(findClaim(story))
    if (claim?.process !== null) return
    if (tickets && claim.ticketBefore) yield* unlessRefused(tickets.release(story.ref, claim.ticketBefore, comment))
    yield* write(Effect.flatMap(findClaim(story), (now) => (now?.process === null ? dropClaim(story) : Effect.void)))
  })
