import { existsSync, readFileSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import { failure } from "../../domain/sources/source-failure.ts"
import { ownUserProcesses } from "../../system/procfs.ts"
import { type Call, local, localFailure, patience, run, sharedFailure } from "./bench-calls.ts"

export interface Upstream {
  readonly repo: string
  readonly remote: string
  readonly base: string
}

/** Where one story is worked on. */
export interface Workbench extends Upstream {
  readonly worktree: string
  readonly branch: string
}

export const baseRef = ({ remote, base }: Upstream): string => `refs/remotes/${remote}/${base}`

/** Brings the remote's tip of the base, whatever the clone is configured to fetch. */
export const fetchBase = (upstream: Upstream): Call<void> =>
  Effect.gen(function* () {
    const { repo, remote, base } = upstream
    const quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]
    const result = yield* run(repo, ["fetch", ...quiet, remote, `+refs/heads/${base}:${baseRef(upstream)}`])
    if (result.exitCode !== 0) return yield* sharedFailure("fetch", result)
  })

const readOrEmpty = (path: string): string =>
  Either.getOrElse(
    Either.try(() => readFileSync(path, "utf8").trim()),
    () => "",
  )

export const gitDirOf = (worktree: string): string | undefined => {
  const named = /^gitdir: (.+)$/.exec(readOrEmpty(join(worktree, ".git")))?.[1]
  return named && resolve(worktree, named)
}

const untilQuiet = Schedule.spaced("50 millis").pipe(Schedule.upTo(patience))

/** After a crash: waits for the git commands that outlived the motor, and clears the lock of one that did not. */
export const settle = ({ worktree }: Workbench): Effect.Effect<void> =>
  Effect.gen(function* () {
    const busy = Effect.sync(() =>
      ownUserProcesses().some(({ argv }) => argv.includes("-C") && argv.includes(worktree)),
    )
    yield* Effect.repeat(busy, { schedule: untilQuiet, while: Boolean })
    const gitDir = gitDirOf(worktree)
    if (gitDir) yield* Effect.ignore(Effect.try(() => rmSync(join(gitDir, "index.lock"), { force: true })))
  })

/** Creates the worktree from the fetched base, or finds it as it was left. Says whether it had to be created. */
export const ensureWorktree = (bench: Workbench): Call<boolean> =>
  Effect.gen(function* () {
    const { repo, worktree, branch } = bench
    const gitDir = gitDirOf(worktree)
    // Git unlocks a new worktree after checking it out. Until then it holds no work, and its gaps would pass for deletions.
    const halfMade = gitDir !== undefined && readOrEmpty(join(gitDir, "locked")) === "initializing"
    if (gitDir !== undefined && !halfMade) return false
    if (halfMade) yield* local(repo, ["worktree", "remove", "--force", "--force", worktree])

    const fresh = yield* run(repo, ["worktree", "add", "--quiet", "--no-track", "-b", branch, worktree, baseRef(bench)])
    if (fresh.exitCode === 0) return true
    if (!/already (exists|registered)/.test(fresh.stderr)) return yield* localFailure("worktree", fresh)
    // The branch outlived its folder, and may hold commits.
    if (!existsSync(worktree)) yield* run(repo, ["worktree", "remove", worktree])
    yield* local(repo, ["worktree", "add", "--quiet", worktree, branch])
    return true
  })

/** Undefined when its head is detached. The usual answer is in a file, which spares a process. */
export const checkedOut = ({ worktree, branch }: Workbench): Call<string | undefined> =>
  Effect.gen(function* () {
    const gitDir = gitDirOf(worktree)
    if (gitDir && readOrEmpty(join(gitDir, "HEAD")) === `ref: refs/heads/${branch}`) return branch
    return (yield* local(worktree, ["branch", "--show-current"])) || undefined
  })

/** Brings a worktree in which nothing was done yet up to the base; any other is left as it is. */
export const catchUp = (bench: Workbench): Call<boolean> =>
  Effect.gen(function* () {
    if ((yield* checkedOut(bench)) !== bench.branch) return false
    if ((yield* local(bench.worktree, ["status", "--porcelain"])) !== "") return false
    return (yield* run(bench.worktree, ["merge", "--quiet", "--ff-only", baseRef(bench)])).exitCode === 0
  })

/** Takes in what others have pushed to the story's branch, if that needs no merge. */
export const followBranch = (bench: Workbench): Call<void> =>
  Effect.gen(function* () {
    const { worktree, remote, branch } = bench
    if ((yield* checkedOut(bench)) !== branch) return
    const plainly = ["--quiet", "--ff-only", "--no-rebase", "--no-autostash", "--no-tags"]
    yield* run(worktree, ["pull", ...plainly, remote, `refs/heads/${branch}`])
  })

/** Whether the base has an executable at this path. */
export const baseHasProgram = (bench: Workbench, path: string): Call<boolean> =>
  Effect.map(run(bench.worktree, ["ls-tree", baseRef(bench), "--", path]), ({ stdout }) => stdout.startsWith("100755"))

/** As it was typed, before any `insteadOf`. */
export const remoteUrl = ({ repo, remote }: Pick<Upstream, "repo" | "remote">): Call<string> =>
  Effect.flatMap(run(repo, ["config", "--get", `remote.${remote}.url`]), (result) =>
    result.exitCode === 0
      ? Effect.succeed(result.stdout.trim())
      : failure("indisponivel", `${repo} não é um repositório git com o remoto ${remote}`),
  )
