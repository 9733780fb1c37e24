import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { fetchAllBranches } from "../../adapters/git/branch-removal.ts"
import { Git } from "../../adapters/git/git.ts"
import { landingOf } from "../../adapters/git/landing.ts"
import type { Trigger } from "../../domain/cleanup/facts.ts"
import { isMerged, lacksApproval, type StoryDelivery, storyDeliveries } from "../../domain/cleanup/gate.ts"
import type { Resources } from "../../domain/cleanup/resources.ts"
import { type BranchDelivery, isFinished } from "../../domain/deliveries/delivery.ts"
import type { MergeRequestRef, ObservedMergeRequest } from "../../domain/deliveries/merge-request.ts"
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
import { getStory } from "../../store/waves/stories.ts"
import { approvedAtForge, approvedByContent } from "./approval.ts"
import { guarded } from "./forge-calls.ts"
import type { Cleaning } from "./services.ts"

export const askForge = (ref: MergeRequestRef, trigger: Trigger): Cleaning<ObservedMergeRequest> =>
  Effect.flatMap(Forge, (forge) => guarded(ref, trigger, forge.get(ref)))

/** Undefined if the head is not merged, or the remote cannot be read. */
const proofOfMerge = ({
  repo,
  remote,
  base,
  head,
}: Pick<BranchDelivery, "repo" | "remote" | "base" | "head">): Cleaning<string | undefined, never> =>
  Effect.gen(function* () {
    yield* fetchAllBranches(repo, remote)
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

const freshMergeRequest = (
  story: Story,
  resources: Resources | undefined,
  delivery: StoryDelivery,
  trigger: Trigger,
): Cleaning<StoryDelivery, OrqError> =>
  Effect.gen(function* () {
    const ref = yield* parseMergeRequestUrl(delivery.id)
    const observed = yield* askForge(ref, trigger)
    const { state, head, sourceBranch, targetBranch } = observed
    const fresh = { ...delivery, state, head, sourceBranch, targetBranch, observed }
    if (!lacksApproval(fresh)) return fresh
    return (yield* approvedAtForge(story, fresh, ref, trigger)) ?? (yield* approvedByContent(resources, fresh)) ?? fresh
  }).pipe(Effect.catchTag("SourceFailure", (failure) => Effect.succeed({ ...delivery, failure })))

const askAboutEach = (
  story: Story,
  resources: Resources | undefined,
  trigger: Trigger,
): Cleaning<ReadonlyArray<StoryDelivery>, OrqError> =>
  Effect.forEach(storyDeliveries(story, resources), (delivery) =>
    delivery.kind === "branch" ? freshBranch(story, delivery) : freshMergeRequest(story, resources, delivery, trigger),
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
