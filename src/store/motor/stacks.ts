import * as Effect from "effect/Effect"
import { isParentBranch } from "../../domain/motor/work.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Query } from "../db/query.ts"
import { recordBranchDelivery } from "../deliveries/branch-deliveries.ts"
import { getStory } from "../waves/stories.ts"
import { findWork } from "./work.ts"

/**
 * A stacked MR that was merged into its parent's branch has not reached the base. It goes on as a branch delivery,
 * which counts as merged only once git finds its content there.
 */
export const carryIfMergedIntoParent = (ref: StoryRef, url: string): Query<void> =>
  Effect.gen(function* () {
    const work = yield* findWork(ref)
    if (!work?.origin || !work.base) return
    const story = yield* getStory(ref)
    const merged = story.mergeRequests.find((each) => each.url === url && each.sourceBranch === work.branch)
    const head = work.pushedHead ?? merged?.head
    if (!merged || !head || !isParentBranch(work, merged.targetBranch)) return
    yield* recordBranchDelivery(story, { ...work.origin, branch: work.branch, base: work.base, head })
  })
