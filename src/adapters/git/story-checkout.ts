import { existsSync, readFileSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import { failure } from "../../domain/sources/source-failure.ts"
import { ownUserProcesses } from "../../system/procfs.ts"
import { Git } from "./git.ts"
import { linkedGitDir } from "./git-dir.ts"
import { type GitCall, gitTimeLimit, local, localFailure, run, sharedFailure } from "./run-in-checkout.ts"

export interface Upstream {
  readonly repo: string
  readonly remote: string
  readonly base: string
}

/** One story's branch and worktree, in a project's clone. */
export interface StoryCheckout extends Upstream {
  readonly worktree: string
  readonly branch: string
}

export const baseRef = ({ remote, base }: Upstream): string => `refs/remotes/${remote}/${base}`

/** Fetches the base and those of these branches that exist, whatever the clone is configured to fetch. Gives their tips. */
export const fetchBranches = (
  upstream: Upstream,
  branches: ReadonlyArray<string> = [],
): GitCall<ReadonlyMap<string, string>> =>
  Effect.flatMap(Git, ({ oneAtATime }) =>
    Effect.gen(function* () {
      const { repo, remote, base } = upstream
      const tracking = `refs/remotes/${remote}/`
      // A plain name that the remote lacks fails the whole fetch, and a pattern does not.
      const refspecs = [base, ...branches.map((branch) => `${branch}*`)].map(
        (name) => `+refs/heads/${name}:${tracking}${name}`,
      )
      const quiet = [
        "--quiet",
        "--prune",
        "--no-prune-tags",
        "--no-tags",
        "--no-write-fetch-head",
        "--no-auto-gc",
        "--no-recurse-submodules",
      ]
      const result = yield* run(repo, ["fetch", ...quiet, remote, ...refspecs])
      if (result.exitCode !== 0) return yield* sharedFailure("fetch", result)
      const refs = [base, ...branches].map((name) => tracking + name)
      const listing = yield* local(repo, ["for-each-ref", "--format=%(objectname) %(refname)", ...refs])
      return new Map(
        Array.from(listing.matchAll(/^(\w+) (.+)$/gm), ([, id = "", ref = ""]) => [ref.slice(tracking.length), id]),
      )
    }).pipe((commands) => oneAtATime(upstream.repo, commands)),
  )

export const fetchBase = (upstream: Upstream): GitCall<void> => Effect.asVoid(fetchBranches(upstream))

const readOrEmpty = (path: string): string =>
  Either.getOrElse(
    Either.try(() => readFileSync(path, "utf8").trim()),
    () => "",
  )

const untilQuiet = Schedule.spaced("50 millis").pipe(Schedule.upTo(gitTimeLimit))

/** After a crash: waits for the git commands that outlived the motor, and clears the lock of one that did not. */
export const recoverFromCrash = ({ worktree }: StoryCheckout): Effect.Effect<void> =>
  Effect.gen(function* () {
    const busy = Effect.sync(() =>
      ownUserProcesses().some(({ argv }) => argv.includes("-C") && argv.includes(worktree)),
    )
    yield* Effect.repeat(busy, { schedule: untilQuiet, while: Boolean })
    const gitDir = linkedGitDir(worktree)
    if (gitDir) yield* Effect.ignore(Effect.try(() => rmSync(join(gitDir, "index.lock"), { force: true })))
  })

/** Git unlocks a new worktree after checking it out. Until then it holds no work, and its gaps would pass for deletions. */
export const hasWorktree = ({ worktree }: StoryCheckout): boolean => {
  const gitDir = linkedGitDir(worktree)
  return gitDir !== undefined && readOrEmpty(join(gitDir, "locked")) !== "initializing"
}

/** The branch starts at `start`, unless it has outlived an earlier folder, and may then hold commits. */
export const addWorktree = ({ repo, worktree, branch }: StoryCheckout, start: string): GitCall<void> =>
  Effect.gen(function* () {
    if (linkedGitDir(worktree)) yield* local(repo, ["worktree", "remove", "--force", "--force", worktree])
    const fresh = yield* run(repo, ["worktree", "add", "--quiet", "--no-track", "-b", branch, worktree, start])
    if (fresh.exitCode === 0) return
    if (!/already (exists|registered)/.test(fresh.stderr)) return yield* localFailure("worktree", fresh)
    if (!existsSync(worktree)) yield* run(repo, ["worktree", "remove", worktree])
    yield* local(repo, ["worktree", "add", "--quiet", worktree, branch])
  })

/** Undefined when its head is detached. The usual answer is in a file, which spares a process. */
export const checkedOut = ({ worktree, branch }: StoryCheckout): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const gitDir = linkedGitDir(worktree)
    if (gitDir && readOrEmpty(join(gitDir, "HEAD")) === `ref: refs/heads/${branch}`) return branch
    return (yield* local(worktree, ["branch", "--show-current"])) || undefined
  })

/** Whether the base has an executable at this path. */
export const baseHasProgram = (checkout: StoryCheckout, path: string): GitCall<boolean> =>
  Effect.map(run(checkout.worktree, ["ls-tree", baseRef(checkout), "--", path]), ({ stdout }) =>
    stdout.startsWith("100755"),
  )

/** As it was typed, before any `insteadOf`. */
export const remoteUrl = ({ repo, remote }: Pick<Upstream, "repo" | "remote">): GitCall<string> =>
  Effect.flatMap(run(repo, ["config", "--get", `remote.${remote}.url`]), (result) =>
    result.exitCode === 0
      ? Effect.succeed(result.stdout.trim())
      : failure("indisponivel", `${repo} não é um repositório git com o remoto ${remote}`),
  )
