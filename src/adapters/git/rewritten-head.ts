import * as Effect from "effect/Effect"
import { Git } from "./git.ts"
import { looseCommit, mergedTree } from "./proof.ts"
import type { GitCall } from "./run-in-checkout.ts"

/** The commits of an MR that was merged at another head than the approved one. */
export interface RewrittenHead {
  readonly head: string
  /** The present tip of the branch that it was merged into. */
  readonly target: string
  readonly approved: string
  /** The heads of the branches that were merged into the MR's own. */
  readonly stacked: ReadonlyArray<string>
}

/** The target's last commit before the changes of `head`. */
const startOf = (repo: string, { head, target, approved }: RewrittenHead): GitCall<string> =>
  Effect.gen(function* () {
    const git = yield* Git
    const later = yield* git.output(repo, ["rev-list", "--first-parent", "--parents", target, `^${head}`])
    const fork = later.split("\n").at(-1)?.split(" ")[1] ?? target
    if (fork !== head) return fork
    // A fast-forward leaves no mark of where the branch began, but a rebase keeps the number of its commits.
    const rebased = yield* git.output(repo, ["rev-list", "--count", "--no-merges", approved, `^${target}`])
    return rebased === "0" ? approved : `${head}~${rebased}`
  })

/** Whether the head has exactly the files that merging the approved and the stacked commits into its target gives. */
export const bringsOnly = (repo: string, rewritten: RewrittenHead): GitCall<boolean> =>
  Effect.gen(function* () {
    const { head, approved, stacked } = rewritten
    const git = yield* Git
    const expected = yield* git.output(repo, ["rev-parse", `${head}^{tree}`])
    let merged = yield* startOf(repo, rewritten)
    for (const commit of [approved, ...stacked]) {
      const tree = yield* mergedTree(repo, merged, commit)
      if (tree === undefined) return false
      if (tree === expected) return true
      merged = yield* looseCommit(repo, tree, [merged, commit])
    }
    return false
  })
