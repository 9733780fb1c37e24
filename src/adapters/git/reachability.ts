import * as Effect from "effect/Effect"
import { Git } from "./git.ts"
import { uncommitReason } from "./history.ts"
import type { GitCall } from "./run-in-checkout.ts"
import { records, worktreeStatus } from "./worktree-state.ts"

const lines = (
  directory: string,
  args: ReadonlyArray<string>,
  input: ReadonlyArray<string> = [],
): GitCall<ReadonlyArray<string>> =>
  Effect.map(
    Effect.flatMap(Git, (git) => git.output(directory, args, { stdin: input.map((line) => `${line}\n`).join("") })),
    (output) => output.split("\n").filter(Boolean),
  )

/** Newest first. */
const reflogOf = (directory: string, ref: string): GitCall<ReadonlyArray<{ commit: string; reason: string }>> =>
  Effect.map(lines(directory, ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--"]), (all) =>
    all.map((line) => ({ commit: line.slice(0, line.indexOf(" ")), reason: line.slice(line.indexOf(" ") + 1) })),
  )

export interface LeftBehind {
  readonly commits: ReadonlyArray<string>
  /** Those of them that the motor took back, leaving their files for its next commit. */
  readonly takenBack: ReadonlyArray<string>
}

/** The commits that the ref's reflog names and the ref no longer leads to. */
export const onlyInReflog = (directory: string, ref: string): GitCall<LeftBehind> =>
  Effect.gen(function* () {
    const entries = yield* reflogOf(directory, ref)
    const visited = new Set(entries.map(({ commit }) => commit))
    const apart = yield* lines(directory, ["rev-list", "--stdin"], [...visited, `^${ref}`])
    const undone = entries.filter((_, index) => entries[index - 1]?.reason === uncommitReason)
    return {
      commits: apart.filter((commit) => visited.has(commit)),
      takenBack: apart.filter((commit) => undone.some((entry) => entry.commit === commit)),
    }
  })

/** The paths that differ between HEAD and the oldest commit that the worktree remembers having had. */
export const changedSinceAdded = (worktree: string): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const first = (yield* reflogOf(worktree, "HEAD")).at(-1)
    return first ? yield* records(worktree, ["diff-tree", "-r", "-z", "--name-only", first.commit, "HEAD"]) : []
  })

/** What the refs that only this worktree has point at. */
export const privateRefTargets = (worktree: string): GitCall<ReadonlyArray<string>> =>
  lines(worktree, ["for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten"])

/** Whether the oldest that this clone remembers of a remote branch is having pushed it. */
export const wasFirstPushedHere = (repo: string, remote: string, branch: string): GitCall<boolean> =>
  Effect.map(
    reflogOf(repo, `refs/remotes/${remote}/${branch}`),
    (entries) => entries.at(-1)?.reason === "update by push",
  )

/** Whether a checkout, or a submodule's git directory, has a commit that it neither got from a remote nor sent to one. */
export const hasUnpushedCommits = (directory: string): GitCall<boolean> => {
  // A submodule's commit may have been fetched by its id, or by a tag.
  const pushed = ["--remotes", "--tags", "FETCH_HEAD"]
  const listing = ["rev-list", "--max-count=1", "--ignore-missing", "--all", "--not", ...pushed, "--"]
  // The folder that a submodule's git directory names as its work tree may be gone.
  return Effect.map(lines(directory, ["--work-tree=.", ...listing]), (commits) => commits.length > 0)
}

/** Whether a clone has anything that cloning it again would not bring. */
export const hasOwnWork = (checkout: string): GitCall<boolean> =>
  Effect.gen(function* () {
    return (yield* hasUnpushedCommits(checkout)) || (yield* worktreeStatus(checkout)).changed.length > 0
  })

export interface Candidates {
  readonly commits: ReadonlyArray<string>
  /** Their work went on in later commits. */
  readonly takenBack: ReadonlyArray<string>
  /** The commit that was proved merged, if any. */
  readonly merged: string | undefined
}

/**
 * Whether `commits` lead to work that is on no branch but `branch`'s remote one, which may be gone, and is not in the
 * `merged` commit. An amend or a rebase keeps a commit's date and subject, so those tell an earlier draft of merged work.
 */
export const leadToUnmergedWork = (
  repo: string,
  branch: string,
  { commits, takenBack, merged }: Candidates,
): GitCall<boolean> =>
  Effect.gen(function* () {
    if (commits.length === 0) return false
    const log = ["log", "--no-show-signature", "--no-merges", "--format=%at %s", "--stdin"]
    const elsewhere = ["--not", "--branches", "--tags", `--exclude=*/${branch}`, "--remotes"]
    const settled = merged === undefined ? [] : [merged, ...takenBack]
    const known = new Set(merged === undefined ? [] : yield* lines(repo, [...log, "--max-count=1000"], settled))
    const apart = yield* lines(repo, [...log, ...elsewhere], [...commits, ...settled.map((commit) => `^${commit}`)])
    return apart.some((commit) => !known.has(commit))
  })
