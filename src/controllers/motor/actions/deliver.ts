import * as Effect from "effect/Effect"
import { Forge } from "../../../adapters/forge/forge.ts"
import { changeNotices } from "../../../adapters/git/change-notices.ts"
import { findMergeRequestTemplate } from "../../../adapters/git/merge-request-template.ts"
import { baseRef } from "../../../adapters/git/story-checkout.ts"
import { restoreFiles } from "../../../adapters/git/trees.ts"
import { Credentials } from "../../../adapters/secrets.ts"
import { areMerged, deliveriesOf, isFinished } from "../../../domain/deliveries/delivery.ts"
import type { MergeRequestRef, ObservedMergeRequest } from "../../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../../domain/deliveries/merge-request-url.ts"
import type { ResolvedProject } from "../../../domain/deliveries/remote.ts"
import { mergeRequestBody, newNoticesComment } from "../../../domain/motor/merge-request-body.ts"
import { reviewReplyBody } from "../../../domain/motor/review-reply.ts"
import { describeChange, undelivered } from "../../../domain/motor/turn.ts"
import { deliveryOf, isMergedIntoParent, isStillMotors, type Proposal } from "../../../domain/motor/work.ts"
import type { SourceFailure } from "../../../domain/sources/source-failure.ts"
import { recordResources } from "../../../store/cleanup/resources.ts"
import { write } from "../../../store/db/database.ts"
import { dropBranchDelivery, recordBranchDelivery } from "../../../store/deliveries/branch-deliveries.ts"
import { linkMergeRequest } from "../../../store/deliveries/merge-requests.ts"
import { storeMergeRequests } from "../../../store/deliveries/observed.ts"
import { clearAttempts } from "../../../store/motor/attempts.ts"
import { dropClaim } from "../../../store/motor/claims.ts"
import { closeTurns, dropOpenCauses } from "../../../store/motor/turns.ts"
import { amendWork } from "../../../store/motor/work.ts"
import { Suspensions } from "../../../store/sources/suspensions.ts"
import { record } from "../../../store/waves/journal.ts"
import { getStory } from "../../../store/waves/stories.ts"
import { changeStatus } from "../../../store/waves/story-status.ts"
import type { Task } from "../services.ts"
import { unlessRefused } from "../tickets.ts"
import { subjectFor } from "./commit.ts"
import { beginStep, type Context, saveWork } from "./context.ts"

interface MergeRequest {
  readonly ref: MergeRequestRef
  readonly observed: ObservedMergeRequest
}

const askForge = <A>(
  { credentials, guardOptions }: Context,
  project: ResolvedProject,
  call: (forge: Forge) => Effect.Effect<A, SourceFailure>,
): Task<A> =>
  Effect.gen(function* () {
    const { guard } = yield* Suspensions
    return yield* guard(project, guardOptions)(call(yield* Forge))
  }).pipe(Effect.provideService(Credentials, credentials))

const create = (
  context: Context,
  destination: ResolvedProject,
  { head, target, draft }: Proposal,
): Task<MergeRequest> =>
  Effect.gen(function* () {
    const { story, project, checkout, work, parents, turns, text } = context
    const { worktree, remote, branch, base } = checkout
    const body = mergeRequestBody({
      story,
      text,
      summary: describeChange(turns).summary,
      template: yield* findMergeRequestTemplate(worktree, baseRef(checkout)),
      verified: project.verify,
      notices: yield* changeNotices(worktree, `refs/remotes/${remote}/${target ?? base}`, head, project.verify),
      stackedOn: parents.filter(({ key }) => key in work.parents).map(({ key, delivery }) => delivery.url ?? key),
    })
    const options = { ...project.mergeRequest, draft: draft || project.mergeRequest.draft }
    const request = { ...options, source: branch, target: target ?? base, title: subjectFor(context), body }
    const created = yield* askForge(context, destination, (forge) => forge.create(destination, request))
    yield* Effect.forEach(created.warnings, (warning) => Effect.logWarning(warning))
    return created
  })

/** Updates only the fields that differ from what the motor last proposed, so that what people set on the MR stays. */
const update = (
  context: Context,
  destination: ResolvedProject,
  found: MergeRequest,
  { target, draft }: Proposal,
): Task<MergeRequest> =>
  Effect.gen(function* () {
    const { project, checkout, work } = context
    const before = work.proposed ?? { target: null, draft: false }
    const change = {
      target: target === before.target ? undefined : (target ?? checkout.base),
      draft: draft === before.draft || project.mergeRequest.draft ? undefined : draft,
    }
    if (change.target === undefined && change.draft === undefined) return found
    return {
      ref: found.ref,
      observed: yield* askForge(context, destination, (forge) => forge.update(found.ref, change)),
    }
  })

/** Asks about the parents before an MR is opened on them: the branch of one that was just merged may be gone. */
const hasParentEnded = (context: Context, destination: ResolvedProject): Task<boolean> =>
  Effect.gen(function* () {
    const { parents, work } = context
    const ended = new Map<string, ObservedMergeRequest>()
    for (const { key, state, delivery } of parents) {
      if (state !== "open" || !(key in work.parents) || delivery.url === null) continue
      const ref = yield* parseMergeRequestUrl(delivery.url)
      const observed = yield* askForge(context, destination, (forge) => forge.get(ref))
      if (isFinished(observed)) ended.set(delivery.url, observed)
    }
    if (ended.size > 0) yield* write(storeMergeRequests(ended))
    return ended.size > 0
  })

/** Creates or updates the story's MR, or its branch delivery, for the pushed head. */
export const propose = (context: Context, head: string): Task<void> =>
  Effect.gen(function* () {
    const { story, checkout, work, forge: destination } = context
    const proposed = { head, target: work.target, draft: work.draft }
    const remember = amendWork(story, { proposed })
    yield* beginStep(context, "entregar")
    if (destination === undefined || (isMergedIntoParent(story, work) && work.target !== null)) {
      const delivery = Effect.flatMap(getStory(story), (current) =>
        recordBranchDelivery(current, { ...checkout, head: proposed.head }),
      )
      return yield* write(Effect.zipRight(delivery, remember))
    }

    if (work.proposed === null && (yield* hasParentEnded(context, destination))) return
    const found = yield* askForge(context, destination, (forge) => forge.findByBranch(destination, checkout.branch))
    const wasSentBack = work.announcedHead === null && undelivered(context.turns).some(({ requested }) => requested)
    // An MR that has ended stays the story's, unless it is from before this work or never reached the base.
    const isOurs =
      found &&
      (!isFinished(found.observed) ||
        (!isMergedIntoParent(story, work) &&
          ((work.proposed !== null && !wasSentBack) || found.observed.head === proposed.head)))
    const { ref, observed } = !isOurs
      ? yield* create(context, destination, proposed)
      : isFinished(found.observed)
        ? found
        : yield* update(context, destination, found, proposed)
    const link = Effect.gen(function* () {
      yield* linkMergeRequest(yield* getStory(story), ref)
      if (isMergedIntoParent(story, work)) yield* dropBranchDelivery(story, checkout)
      yield* storeMergeRequests(new Map([[ref.url, observed]]))
      // Merged into its parent's branch just now, it still needs a delivery that reaches the base.
      if (!isMergedIntoParent(yield* getStory(story), work)) yield* remember
    })
    const missedThisHead = isFinished(observed) && observed.head !== proposed.head
    yield* recordResources(story, { approved: missedThisHead ? {} : { [ref.url]: proposed.head } }, link)
  })

/** Answers each review comment that this delivery deals with, and tells reviewers what a later turn weakened. */
const reply = (context: Context, destination: ResolvedProject, url: string): Task<void> =>
  Effect.gen(function* () {
    const { project, checkout, work, turns, causes, text } = context
    const { head, announcedHead } = work
    const ref = yield* parseMergeRequestUrl(url)
    const changed = head !== null && announcedHead !== null && head !== announcedHead ? head : undefined
    const post = (evidence: string, thread: string | null, body: string): Task<unknown> =>
      askForge(context, destination, (forge) => forge.reply(ref, { evidence, thread }, body)).pipe(
        Effect.catchIf(
          (error) => error._tag === "SourceFailure" && (error.class === "proibido" || error.class === "nao_encontrado"),
          ({ message }) => Effect.logWarning(`a forja recusou a resposta: ${message}`),
        ),
      )
    for (const turn of undelivered(turns)) {
      for (const { evidence, thread } of causes.filter(
        ({ kind, turnId }) => kind === "revisao" && turnId === turn.id,
      )) {
        yield* post(evidence, thread, reviewReplyBody({ text, summary: turn.summary ?? undefined, head: changed }))
      }
    }
    if (!changed || !announcedHead || undelivered(turns).every(({ cause }) => cause === "conflito")) return
    const target = `refs/remotes/${checkout.remote}/${work.target ?? checkout.base}`
    const [before = [], after = []] = yield* Effect.forEach([announcedHead, changed], (commit) =>
      changeNotices(checkout.worktree, target, commit, project.verify),
    )
    const body = newNoticesComment(text, before, after)
    if (body) yield* post(`avisos ${changed}`, null, body)
  })

/** Tells the reviewers and the tracker, and takes the story to its wave's limit. Gives where the delivery is. */
export const announce = (context: Context, head: string): Task<string> =>
  Effect.gen(function* () {
    const { story, wave, checkout, work, paths, tickets, forge } = context
    const url = deliveryOf(story, work)?.url
    const where = url ?? `branch ${checkout.branch}`
    const isFirst = work.announcedHead === null
    yield* beginStep(context, "avisar")
    // What `preparar` left would look like unsaved work to the cleanup.
    if (work.toolChanges && work.tree) {
      yield* restoreFiles(checkout.worktree, work.tree, paths.tmpFolder)
      yield* saveWork(context, { toolChanges: null })
    }
    if (forge && url) yield* reply(context, forge, url)
    if (tickets && isFirst) yield* unlessRefused(tickets.announce(story.ref, head, `O orq entregou esta US: ${where}`))
    yield* write(
      Effect.gen(function* () {
        const current = yield* getStory(story)
        const awaitsMerge = wave.limit === "merge" && !areMerged(deliveriesOf(current))
        if (isFirst && isStillMotors(current, work))
          yield* changeStatus(current, { status: awaitsMerge ? "rev" : "done" })
        yield* clearAttempts(current, `entregue: ${where}`)
        yield* dropOpenCauses(story, ["resposta"])
        yield* closeTurns(story)
        yield* amendWork(story, { announcedHead: head })
        yield* dropClaim(story)
        yield* record("motor.entrega", current, { entrega: where, head })
      }),
    )
    return where
  })
