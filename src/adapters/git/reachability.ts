import * as Effect from "effect/Effect"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Git } from "./git.ts"

type Asking<A> = Effect.Effect<A, SourceFailure, Git>

const lines = (
  directory: string,
  args: ReadonlyArray<string>,
  input: ReadonlyArray<string> = [],
): Asking<ReadonlyArray<string>> =>
  Effect.map(
    Effect.flatMap(Git, (git) => git.output(directory, args, { stdin: input.map((line) => `${line}\n`).join("") })),
    (output) => output.split("\n").filter(Boolean),
  )

/** The commits that the ref's reflog names and the ref no longer leads to. */
export const onlyInReflog = (directory: string, ref: string): Asking<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const visited = new Set(yield* lines(directory, ["rev-list", "--walk-reflogs", ref, "--"]))
    const apart = yield* lines(directory, ["rev-list", "--stdin"], [...visited, `^${ref}`])
    return apart.filter((commit) => visited.has(commit))
  })

/** What the refs that only this worktree has point at. */
export const privateRefTargets = (worktree: string): Asking<ReadonlyArray<string>> =>
  lines(worktree, ["for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect", "refs/rewritten"])

/** Whether the oldest that this clone remembers of a remote branch is having pushed it. */
export const wasFirstPushedHere = (repo: string, remote: string, branch: string): Asking<boolean> =>
  Effect.map(
    lines(repo, [
      "log",
      "--walk-reflogs",
      "--no-show-signature",
      "--format=%gs",
      `refs/remotes/${remote}/${branch}`,
      "--",
    ]),
    (entries) => entries.at(-1) === "update by push",
  )

/** Whether the repository has a commit that it neither got from a remote nor sent to one. */
export const hasUnpushedCommits = (checkout: string): Asking<boolean> =>
  Effect.map(
    // A submodule's commit may have been fetched by its id, or by a tag.
    lines(checkout, [
      "rev-list",
      "--max-count=1",
      "--ignore-missing",
      "--all",
      "--not",
      "--remotes",
      "--tags",
      "FETCH_HEAD",
      "--",
    ]),
    (commits) => commits.length > 0,
  )

/**
 * Whether `commits` lead to work that is on no branch but `branch`'s remote one, which may be gone, and is not in the
 * `merged` commit. An amend or a rebase keeps a commit's date and subject, so those tell an earlier draft of merged work.
 */
export const leadToUnmergedWork = (
  repo: string,
  branch: string,
  commits: ReadonlyArray<string>,
  merged: string | undefined,
): Asking<boolean> =>
  Effect.gen(function* () {
    if (commits.length === 0) return false
    const log = ["log", "--no-show-signature", "--no-merges", "--format=%at %s", "--stdin"]
    const elsewhere = ["--not", "--branches", "--tags", `--exclude=*/${branch}`, "--remotes"]
    const known = new Set(merged === undefined ? [] : yield* lines(repo, [...log, "--max-count=1000"], [merged]))
    const apart = yield* lines(
      repo,
      [...log, ...elsewhere],
      [...commits, ...(merged === undefined ? [] : [`^${merged}`])],
    )
    return apart.some((commit) => !known.has(commit))
  })
