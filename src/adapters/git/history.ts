import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import * as Effect from "effect/Effect"
import { gitFile } from "./git-dir.ts"
import { type GitCall, local, localFailure, run } from "./run-in-checkout.ts"

export interface CommitAndTree {
  readonly id: string
  readonly tree: string
}

export const resolveCommit = (directory: string, name = "HEAD"): GitCall<CommitAndTree> =>
  Effect.map(local(directory, ["rev-parse", name, `${name}^{tree}`]), (output) => {
    const [id = "", tree = ""] = output.split("\n")
    return { id, tree }
  })

export const contains = (directory: string, commit: string, ancestor: string): GitCall<boolean> =>
  commit === ancestor
    ? Effect.succeed(true)
    : Effect.flatMap(run(directory, ["merge-base", "--is-ancestor", ancestor, commit]), (result) =>
        result.exitCode > 1 ? localFailure("merge-base", result) : Effect.succeed(result.exitCode === 0),
      )

export interface OwnHistory {
  /** How many commits the branch has beyond the known ones, merges aside. */
  readonly commits: number
  /** The known commits that those grew from. */
  readonly forks: ReadonlyArray<CommitAndTree>
  /** One of them is a first commit. */
  readonly hasRoot: boolean
}

/** What `HEAD` has that none of `known` has. */
export const ownHistory = (worktree: string, known: ReadonlyArray<string>): GitCall<OwnHistory> =>
  Effect.gen(function* () {
    const listing = ["rev-list", "--boundary", "--no-commit-header", "--format=%m %H %T %P"]
    const output = yield* local(worktree, [
      ...listing,
      "HEAD",
      "--ignore-missing",
      ...known.map((id) => `^${id}`),
      "--",
    ])
    const lines = output
      .split("\n")
      .filter(Boolean)
      .map((line) => line.trim().split(" "))
    const own = lines.filter(([mark]) => mark !== "-").map((fields) => fields.slice(3))
    return {
      commits: own.filter((parents) => parents.length < 2).length,
      forks: lines.filter(([mark]) => mark === "-").map(([, id = "", tree = ""]) => ({ id, tree })),
      hasRoot: own.some((parents) => parents.length === 0),
    }
  })

/** The commits of a merge that has yet to be committed. */
export const pendingMerge = (worktree: string): ReadonlyArray<string> => {
  const file = gitFile(worktree, "MERGE_HEAD")
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : []
}

/** What the reflog says of `uncommit`. */
export const uncommitReason = "orq: commits desfeitos"

/**
 * Takes back the commits beyond `known`, and leaves the files and the index as they are. The next commit then grows
 * from `anchors`, and from whatever else of `known` the branch had taken in.
 */
export const uncommit = (
  worktree: string,
  known: ReadonlyArray<string>,
  anchors: ReadonlyArray<string>,
): GitCall<void> =>
  Effect.gen(function* () {
    const { forks } = yield* ownHistory(worktree, known)
    const candidates = [...new Set([...anchors, ...forks.map(({ id }) => id), ...pendingMerge(worktree)])]
    const independent = (yield* local(worktree, ["merge-base", "--independent", ...candidates])).split("\n")
    const [first = "HEAD", ...others] = candidates.filter((id) => independent.includes(id))
    const mergeHead = gitFile(worktree, "MERGE_HEAD")
    // `git reset` refuses to run during a merge.
    yield* local(worktree, ["update-ref", "-m", uncommitReason, "HEAD", first])
    if (others.length === 0) rmSync(mergeHead, { force: true })
    else writeFileSync(mergeHead, `${others.join("\n")}\n`)
  })

/** Puts these paths in the index as `HEAD` has them, so that a new one is untracked again. */
export const unstage = (worktree: string, paths: ReadonlyArray<string>): GitCall<void> => {
  const args = ["--literal-pathspecs", "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"]
  return paths.length === 0 ? Effect.void : Effect.asVoid(local(worktree, args, { stdin: paths.join("\0") }))
}

export const isRebasing = (worktree: string): boolean =>
  ["rebase-merge", "rebase-apply"].some((name) => existsSync(gitFile(worktree, name)))
