import * as Effect from "effect/Effect"
import { stagedDiffers, treeOfFiles } from "../../adapters/git/outgoing.ts"
import { catchUp, ensureWorktree, fetchBase, followBranch, settle } from "../../adapters/git/workbench.ts"
import type { Step } from "../../domain/motor/claim.ts"
import { Withdrawn } from "../../domain/motor/failures.ts"
import { isStillMotors } from "../../domain/motor/queue.ts"
import { hasReached, openDeliveryOn, type Work } from "../../domain/motor/work.ts"
import type { Ticket } from "../../domain/sources/tracker.ts"
import { putCondition } from "../../store/attention/conditions.ts"
import { recordResources } from "../../store/cleanup/resources.ts"
import { read, write } from "../../store/db/database.ts"
import { claimConditions, findClaim, touchClaim } from "../../store/motor/claims.ts"
import { saveWork } from "../../store/motor/motor.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { reopenStory } from "../cleanup/reopen.ts"
import { prepare } from "./jobs.ts"
import type { Task } from "./services.ts"
import type { Site } from "./site.ts"

/** Records that a step begins, unless a person has meanwhile taken the story back from the motor. */
export const begin = ({ story }: Site, step: Step): Task<void> =>
  Effect.gen(function* () {
    const { owner } = yield* touchClaim(story, { step })
    const current = yield* getStory(story)
    if (owner === "motor" && step !== "avisar" && !isStillMotors(current)) {
      return yield* new Withdrawn({ message: current.cancelled ? "foi cancelada" : "uma pessoa a tirou do motor" })
    }
    yield* record("motor.passo", story, { passo: step })
    yield* putCondition(claimConditions, story.key, {
      reason: "reivindicada",
      message: `o ${owner} está no passo ${step}`,
      recovery: `orq motor log ${story.key} --seguir`,
      nextAttempt: null,
    })
  }).pipe(write, Effect.zipRight(Effect.log(`${story.key}: ${step}`)))

/** What the ticket looked like is stored first, so that whoever releases the claim can put it back. */
export const claimTicket = ({ story, tickets }: Site, ticket: Ticket): Task<void> =>
  Effect.gen(function* () {
    const earlier = ticket.assignee === "us" ? (yield* read(findClaim(story)))?.ticketBefore : undefined
    const ticketBefore = earlier ?? { stateId: ticket.stateId, assigned: ticket.assignee === "us" }
    yield* write(touchClaim(story, { ticketBefore }))
    yield* tickets?.claim(ticket) ?? Effect.void
  })

/** Without this, the cleanup would judge the new delivery together with those that have ended. */
const startGeneration = ({ story }: Site): Task<void> =>
  reopenStory(story).pipe(
    Effect.asVoid,
    Effect.catchIf(
      (error) => error._tag === "OrqError" && (error.code === "reabrir_recusado" || error.code === "uso"),
      ({ message }) => Effect.logWarning(`${story.key}: recursos não reabertos: ${message}`),
    ),
  )

/** From the remote's tip to a worktree in which an agent can start. Whatever was left in it stays. */
export const setUpBench = (site: Site, panes: ReadonlyArray<string> = []): Task<Work> =>
  Effect.gen(function* () {
    const { story, project, bench } = site
    if (site.newRound) yield* startGeneration(site)
    let work = yield* write(saveWork(story, site.work))
    if (site.revisited) yield* settle(bench)
    yield* begin(site, "buscar")
    yield* fetchBase(bench)

    // Before the worktree exists, so that no crash leaves one that the cleanup has not heard of.
    yield* begin(site, "recursos")
    const { repo, worktree, branch, remote } = bench
    const checkout = { repo, worktree, branch, remote: remote === "origin" ? undefined : remote }
    yield* recordResources(story, { checkout, panes })

    yield* begin(site, "worktree")
    const created = yield* ensureWorktree(bench)
    if (hasReached(work, created ? "commit" : "agente")) return work
    if (openDeliveryOn(story, branch)) yield* followBranch(bench)
    const caughtUp = site.revisited && (yield* catchUp(bench))
    if (site.revisited && (created || caughtUp)) {
      work = yield* write(saveWork(story, { ...work, stage: "inicio", preparedTree: null }))
    }
    if (project.prepare === undefined) return work

    yield* begin(site, "preparar")
    const pristine = (created || caughtUp) && !(yield* stagedDiffers(bench))
    yield* prepare(site, project.prepare)
    return pristine ? yield* write(saveWork(story, { ...work, preparedTree: yield* treeOfFiles(bench) })) : work
  })
