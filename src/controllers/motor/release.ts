import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { claimConditions } from "../../domain/motor/claim.ts"
import { isDelivered, isStillMotors } from "../../domain/motor/work.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { dropConditions } from "../../store/attention/conditions.ts"
import { storyPaths } from "../../store/cleanup/resources.ts"
import { type Database, read, write } from "../../store/db/database.ts"
import { now, type Query } from "../../store/db/query.ts"
import { amendClaim, dropClaim, findClaim, readClaims } from "../../store/motor/claims.ts"
import { amendRun, endOutage, readMotorState } from "../../store/motor/state.ts"
import { findWork } from "../../store/motor/work.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { changeStatus } from "../../store/waves/story-status.ts"
import { Liveness } from "../../system/liveness.ts"
import type { Settings } from "../../system/settings.ts"
import { type Tickets, unlessRefused } from "./tickets.ts"
import { removeVerdict, verdictFile } from "./verdict-file.ts"

/**
 * The local half of a release: a story that was not yet delivered waits again, and the worktree stays. A claim that
 * the tracker knows of is kept, without a process, until `releaseTicket` has put the ticket back.
 */
export const releaseClaim = (ref: StoryRef, reason: string): Query<void> =>
  Effect.gen(function* () {
    const claim = yield* findClaim(ref)
    if (claim === undefined) return
    const story = yield* getStory(ref)
    const wasToPlan = claim.owner === "despacho" && story.status === "plan" && !story.paneId
    const work = yield* findWork(story)
    const wasStarted = isStillMotors(story, work) && !isDelivered(story, work)
    if (wasToPlan || wasStarted) yield* changeStatus(story, { status: "wait" })
    yield* claim.ticketBefore ? amendClaim(ref, { process: null, group: null }) : dropClaim(ref)
    yield* dropConditions(claimConditions, [story.key])
    yield* record("us.liberar", story, { dono: claim.owner, passo: claim.step, motivo: reason })
  })

/** Undoes the claim in the tracker. If it fails, the next claim or the reaper finishes the job. */
export const releaseTicket = (
  story: StoryRef,
  tickets: Tickets | undefined,
  comment: string,
): Effect.Effect<void, SourceFailure | OrqError, Database> =>
  Effect.gen(function* () {
    const claim = yield* read(findClaim(story))
    if (claim?.process !== null) return
    if (tickets && claim.ticketBefore) yield* unlessRefused(tickets.release(story.ref, claim.ticketBefore, comment))
    yield* write(
      Effect.flatMap(findClaim(story), (latest) => (latest?.process === null ? dropClaim(story) : Effect.void)),
    )
  })

/** Ends whatever an earlier motor left running, so that a story never has two agents. Says whether there was any. */
export const endOrphans: Effect.Effect<boolean, OrqError, Database | Settings> = Effect.gen(function* () {
  const { isGroupAlive, endGroup } = yield* Liveness
  const claims = (yield* read(readClaims)).filter(({ owner }) => owner === "motor")
  const ended = yield* Effect.forEach(
    claims,
    ({ group, ...story }) =>
      Effect.gen(function* () {
        if (group === null || !(yield* isGroupAlive(group))) return false
        yield* Effect.log(`encerrando o grupo ${group.pid}, que um motor anterior deixou`)
        yield* endGroup(group)
        // Its turn was cut short, whatever it had written so far.
        yield* removeVerdict(verdictFile((yield* storyPaths(story)).tmpFolder))
        return true
      }),
    { concurrency: "unbounded" },
  )
  return ended.includes(true)
})

/** Does for a motor that was killed what it would have done on being stopped. Says whether any agent still ran. */
export const clearAfterMotor: Effect.Effect<boolean, OrqError, Database | Settings> = Effect.gen(function* () {
  const { run } = yield* read(readMotorState)
  // Another motor may have started since.
  if (run?.process && run.endedAt === null && (yield* (yield* Liveness).isAlive(run.process))) return false
  const hadOrphans = yield* endOrphans
  yield* write(
    Effect.gen(function* () {
      const claims = (yield* readClaims).filter(({ owner, process }) => owner === "motor" && process !== null)
      yield* Effect.forEach(claims, (claim) => releaseClaim(claim, "o motor foi parado"))
      yield* amendRun({ endedAt: run?.endedAt ?? (yield* now) })
      yield* endOutage
    }),
  )
  return hadOrphans
})
