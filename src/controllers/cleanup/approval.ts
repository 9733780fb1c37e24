import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { fetchAllBranches, obtainCommit } from "../../adapters/git/branch-removal.ts"
import { Git } from "../../adapters/git/git.ts"
import { bringsOnly } from "../../adapters/git/rewritten-head.ts"
import type { Trigger } from "../../domain/cleanup/facts.ts"
import type { StoryDelivery } from "../../domain/cleanup/gate.ts"
import { type Checkout, type Resources, remoteOf } from "../../domain/cleanup/resources.ts"
import type { MergeRequestRef } from "../../domain/deliveries/merge-request.ts"
import type { Story } from "../../domain/waves/story.ts"
import { read } from "../../store/db/database.ts"
import { headsMergedInto } from "../../store/deliveries/branch-deliveries.ts"
import { declaredProjects, guarded } from "./forge-calls.ts"
import type { Cleaning } from "./services.ts"

// Two ways in which a merged head that is not on record counts as approved. Each gives undefined if it does not.

/** Only an approval of the very head that was merged counts. */
export const approvedAtForge = (
  { project }: Story,
  delivery: StoryDelivery,
  ref: MergeRequestRef,
  trigger: Trigger,
): Cleaning<StoryDelivery | undefined> =>
  Effect.gen(function* () {
    if ((yield* declaredProjects).get(project)?.approval !== "forja") return undefined
    const approvedHead = yield* guarded(ref, trigger, (yield* Forge).approvedHead(ref))
    return approvedHead !== null && approvedHead === delivery.head ? { ...delivery, approvedHead } : undefined
  })

const provedIn = (checkout: Checkout, delivery: StoryDelivery): Cleaning<StoryDelivery | undefined> =>
  Effect.gen(function* () {
    if (delivery.head === null || delivery.approvedHead === undefined) return undefined
    const { repo, branch } = checkout
    const remote = remoteOf(checkout)
    const approved = yield* obtainCommit(repo, remote, delivery.approvedHead)
    if (approved === undefined) return undefined
    yield* fetchAllBranches(repo, remote)
    const head = yield* obtainCommit(repo, remote, delivery.head)
    const target = yield* (yield* Git).commitOf(repo, `refs/remotes/${remote}/${delivery.targetBranch}`)
    if (head === undefined || target === undefined) return undefined
    const stacked = yield* read(headsMergedInto(delivery.origin, branch))
    const isProved = yield* bringsOnly(repo, { head, target, approved, stacked })
    return isProved ? { ...delivery, approvedHead: head, rewrittenFrom: approved } : undefined
  })

/** The forge rebased or updated the approved head, or a stacked story was merged into it, and nothing else came in. */
export const approvedByContent = (
  resources: Resources | undefined,
  delivery: StoryDelivery,
): Cleaning<StoryDelivery | undefined, never> => {
  const checkouts = resources?.checkouts.filter(({ branch }) => branch === delivery.sourceBranch) ?? []
  return Effect.map(Effect.allSuccesses(checkouts.map((each) => provedIn(each, delivery))), (found) =>
    found.find(Boolean),
  )
}
