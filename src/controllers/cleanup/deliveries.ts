import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { fetchBranches } from "../../adapters/git/branch-removal.ts"
import { Git } from "../../adapters/git/git.ts"
import { landingOf } from "../../adapters/git/landing.ts"
import type { CleanupContext, OpenRequest, Trigger } from "../../domain/cleanup/facts.ts"
import { deliveriesFrom, isApproved, isMerged, type StoryDelivery, storyDeliveries } from "../../domain/cleanup/gate.ts"
import { type Checkout, type Resources, remoteOf } from "../../domain/cleanup/resources.ts"
import { type BranchDelivery, isFinished } from "../../domain/deliveries/delivery.ts"
import type { ForgeProject, MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import type { OrqError } from "../../domain/errors.ts"
import { isParentBranch } from "../../domain/motor/work.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { read } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { finishBranchDelivery } from "../../store/deliveries/branch-deliveries.ts"
import { storeMergeRequests } from "../../store/deliveries/observed.ts"
import { findWork } from "../../store/motor/work.ts"
import { Projects } from "../../store/projects/projects.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import { getStory } from "../../store/waves/stories.ts"
import type { Cleaning } from "./services.ts"

/** A person who has just logged in need not wait for a suspension to end. */
export const askForge = (ref: MergeRequestRef, trigger: Trigger): Cleaning<ObservedMergeRequest> =>
  Effect.gen(function* () {
    const { guard } = yield* Suspensions
    return yield* guard(ref, { force: trigger !== "daemon" })((yield* Forge).get(ref))
  })

/** Undefined if the head is not merged, or the remote cannot be read. */
const proofOfMerge = ({
  repo,
  remote,
  base,
  head,
}: Pick<BranchDelivery, "repo" | "remote" | "base" | "head">): Cleaning<string | undefined, never> =>
  Effect.gen(function* () {
    yield* fetchBranches(repo, remote)
    const tip = yield* (yield* Git).commitOf(repo, `refs/remotes/${remote}/${base}`)
    const landing = tip === undefined ? undefined : yield* landingOf(repo, head, tip)
    return landing?._tag === "Merged" ? landing.proof : undefined
  }).pipe(Effect.orElseSucceed(() => undefined))

const freshBranch = (story: Story, delivery: StoryDelivery): Cleaning<StoryDelivery, never> =>
  Effect.gen(function* () {
    const stored = story.branches.find(({ repo, branch }) => repo === delivery.origin && branch === delivery.id)
    const proof = stored && !isFinished(stored) && (yield* proofOfMerge(stored))
    return proof ? { ...delivery, state: "mesclada", proof } : delivery
  })

/** A `projetos.yaml` that cannot be read grants nothing. */
const takesForgeApproval = ({ project }: Story): Cleaning<boolean, never> =>
  Effect.flatMap(Projects, ({ all }) => all).pipe(
    Effect.map((projects) => projects.get(project)?.approval === "forja"),
    Effect.orElseSucceed(() => false),
  )

/** Only an approval of the very head that was merged counts. */
const withForgeApproval = (
  story: Story,
  delivery: StoryDelivery,
  ref: MergeRequestRef,
  trigger: Trigger,
): Cleaning<StoryDelivery> =>
  Effect.gen(function* () {
    const lacksApproval = !delivery.past && isMerged(delivery) && !isApproved(delivery)
    if (!lacksApproval || !(yield* takesForgeApproval(story))) return delivery
    const { guard } = yield* Suspensions
    const approvedHead = yield* guard(ref, { force: trigger !== "daemon" })((yield* Forge).approvedHead(ref))
    return approvedHead !== null && approvedHead === delivery.head ? { ...delivery, approvedHead } : delivery
  })

const freshMergeRequest = (
  story: Story,
  delivery: StoryDelivery,
  trigger: Trigger,
): Cleaning<StoryDelivery, OrqError> =>
  Effect.gen(function* () {
    const ref = yield* parseMergeRequestUrl(delivery.id)
    const observed = yield* askForge(ref, trigger)
    const { state, head, sourceBranch, targetBranch } = observed
    const fresh = { ...delivery, state, head, sourceBranch, targetBranch, observed }
    return yield* withForgeApproval(story, fresh, ref, trigger)
  }).pipe(Effect.catchTag("SourceFailure", (failure) => Effect.succeed({ ...delivery, failure })))

const askAboutEach = (
  story: Story,
  resources: Resources | undefined,
  trigger: Trigger,
): Cleaning<ReadonlyArray<StoryDelivery>, OrqError> =>
  Effect.forEach(storyDeliveries(story, resources), (delivery) =>
    delivery.kind === "branch" ? freshBranch(story, delivery) : freshMergeRequest(story, delivery, trigger),
  )

/**
 * The story's deliveries, with what the forge or the remote says of each at this moment. A stacked MR that was merged
 * into its parent's branch goes on as a branch delivery, which the cache may not have yet.
 */
export const freshDeliveries = (
  story: Story,
  resources: Resources | undefined,
  trigger: Trigger,
): Cleaning<ReadonlyArray<StoryDelivery>, OrqError> =>
  Effect.gen(function* () {
    const deliveries = yield* askAboutEach(story, resources, trigger)
    const work = yield* read(findWork(story))
    if (!work?.origin || !work.base || story.branches.some(({ branch }) => branch === work.branch)) return deliveries
    const { origin, base, branch } = work
    const stacked = deliveries.find(
      (each) => !each.past && isMerged(each) && each.sourceBranch === branch && isParentBranch(work, each.targetBranch),
    )
    if (!stacked?.head) return deliveries
    const proof = yield* proofOfMerge({ ...origin, base, head: stacked.head })
    const state = proof ? "mesclada" : "pronta"
    return [
      ...deliveries,
      { ...stacked, kind: "branch", id: branch, origin: origin.repo, targetBranch: base, state, proof },
    ]
  })

/** Nothing follows a cleaned story's deliveries, so a merge that only the cleanup saw would stay open for good. */
export const storeMerges = (ref: StoryRef, deliveries: ReadonlyArray<StoryDelivery>): Query<void> =>
  Effect.gen(function* () {
    for (const { kind, id, origin, head, observed, proof } of deliveries.filter(isMerged)) {
      if (kind === "MR" && observed) yield* storeMergeRequests(new Map([[id, observed]]))
      if (proof && head)
        yield* finishBranchDelivery(yield* getStory(ref), { repo: origin, branch: id, head }, "mesclada", proof)
    }
  })

/**
 * With no MR to name the project, the remote is asked whether it is a forge's. Only the two public forges are waited
 * for: any other host that does not answer may be a plain git server.
 */
const projectOfRemote = (checkout: Checkout): Cleaning<ForgeProject | undefined> =>
  Effect.gen(function* () {
    const { repo } = checkout
    const remote = remoteOf(checkout)
    const url = yield* (yield* Git).output(repo, ["remote", "get-url", "--", remote])
    const isPublicForge = /[@/.]git(hub|lab)\.com[:/]/i.test(url)
    return yield* Effect.catchIf(
      (yield* Forge).resolveProject({ repo, remote }),
      (cause) => !isPublicForge || !(cause.class === "indisponivel" || cause.class === "limite_de_taxa"),
      () => Effect.succeed(undefined),
    )
  })

const projectsOf = ({ deliveries }: CleanupContext, checkout: Checkout): Cleaning<ReadonlyArray<ForgeProject>> => {
  const refs = Arr.getRights(deliveriesFrom(checkout, deliveries).map(({ id }) => parseMergeRequestUrl(id)))
  return refs.length > 0
    ? Effect.succeed(Arr.dedupeWith(refs, (a, b) => a.host === b.host && a.path === b.path))
    : Effect.map(projectOfRemote(checkout), Arr.fromNullable)
}

/** Anybody's open MRs at either end of the checkout's branch, asked of the forge at this moment. */
export const openRequestsAt = (context: CleanupContext, checkout: Checkout): Cleaning<ReadonlyArray<OpenRequest>> =>
  Effect.gen(function* () {
    const { guard } = yield* Suspensions
    const forge = yield* Forge
    const found: Array<OpenRequest> = []
    for (const project of yield* projectsOf(context, checkout)) {
      const [into, from] = yield* guard(project, { force: context.trigger !== "daemon" })(
        Effect.all([forge.openInto(project, checkout.branch), forge.findByBranch(project, checkout.branch)]),
      )
      for (const { ref } of into) found.push({ url: ref.url, side: "target" })
      if (from && !isFinished(from.observed)) found.push({ url: from.ref.url, side: "source" })
    }
    return found
  })
