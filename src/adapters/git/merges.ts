import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { Variables } from "../../system/settings.ts"
import { committing } from "./commits.ts"
import { gitFile } from "./git-dir.ts"
import { pendingMerge } from "./history.ts"
import { type GitCall, local, localFailure, run } from "./run-in-checkout.ts"

/** A branch that was squashed or rebased into the base, whose history therefore does not show it. */
export interface Squash {
  readonly head: string
  /** The base's commit that brought its content. */
  readonly landed: string
}

const graftRefs = "refs/worktree/orq-squashes/"

/**
 * For these commands alone, each squash also has the squashed head as a parent. Otherwise a branch that was stacked on
 * that head would conflict with it wherever it had changed the same lines.
 */
const withSquashes = <A>(
  worktree: string,
  squashes: ReadonlyArray<Squash>,
  use: (env: Variables) => GitCall<A>,
): GitCall<A> => {
  if (squashes.length === 0) return use({})
  const env = { GIT_REPLACE_REF_BASE: graftRefs, GIT_NO_REPLACE_OBJECTS: undefined }
  const landings = [...new Set(squashes.map(({ landed }) => landed))]
  const graft = (landed: string): GitCall<unknown> =>
    Effect.flatMap(local(worktree, ["rev-parse", `${landed}^@`]), (parents) => {
      const heads = squashes.filter((squash) => squash.landed === landed).map(({ head }) => head)
      return local(worktree, ["replace", "--force", "--graft", landed, ...parents.split("\n"), ...heads], { env })
    })
  const stdin = landings.map((landed) => `delete ${graftRefs}${landed}\n`).join("")
  return Effect.forEach(landings, graft).pipe(
    Effect.zipRight(use(env)),
    Effect.ensuring(Effect.ignore(local(worktree, ["update-ref", "--stdin"], { stdin }))),
  )
}

export interface Merge {
  readonly commit: string
  readonly message: string
  readonly squashes: ReadonlyArray<Squash>
  readonly env: Variables
}

/** Merges a commit into the worktree's branch. Gives the paths in conflict, and then leaves the merge pending. */
export const merge = (worktree: string, { commit, message, squashes, env }: Merge): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    // The content has passed the hooks where it came from, and the user's merge settings are for their own merges.
    const plainly = [
      "--ff",
      "--commit",
      "--no-squash",
      "--no-edit",
      "--no-log",
      "--no-verify",
      "--no-autostash",
      "--no-overwrite-ignore",
    ]
    const result = yield* withSquashes(worktree, squashes, (grafts) =>
      committing(worktree, ["merge", "--quiet", ...plainly, "-m", message, commit], { env: { ...env, ...grafts } }),
    )
    if (result.exitCode === 0) return []
    const conflicts = (yield* local(worktree, ["diff", "--name-only", "--diff-filter=U", "-z"]))
      .split("\0")
      .filter(Boolean)
    // With no conflict left, git's `rerere` has resolved them all, and the merge only lacks its commit.
    return conflicts.length > 0 || pendingMerge(worktree).length > 0 ? conflicts : yield* localFailure("merge", result)
  })

/** What a merge, a cherry-pick, a revert or a stash leaves when it stops halfway. */
const mergeTraces = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE"]

/** Where a conflict's markers were left, as `path:line`. A marker that one side already had is that file's own text. */
export const leftoverMarker = (worktree: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    if (!mergeTraces.some((name) => existsSync(gitFile(worktree, name)))) return undefined
    const [ours = [], ...theirs] = yield* Effect.forEach(["HEAD", ...pendingMerge(worktree)], (side) =>
      Effect.map(
        run(worktree, ["diff", "--check", "--no-ext-diff", "--no-textconv", "--no-color", side, "--"]),
        ({ stdout }) =>
          Array.from(stdout.matchAll(/^(.+:\d+): leftover conflict marker$/gm), ([, place = ""]) => place),
      ),
    )
    return ours.find((place) => theirs.every((places) => places.includes(place)))
  })
