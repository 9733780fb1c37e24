import { existsSync, readFileSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import { failure, type SourceFailure } from "../../domain/failure.ts"
import { excerpt } from "../../domain/text.ts"
import type { ProcessResult } from "../../system/process.ts"
import { ownUserProcesses } from "../../system/procfs.ts"
import type { RunOptions } from "../../system/tools.ts"
import { Git } from "./git.ts"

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

type Call<A> = Effect.Effect<A, SourceFailure, Git>

/** A large repository, a slow link or a project's hooks can take this long. */
const patience = Duration.minutes(15)

export const baseRef = ({ remote, base }: Upstream): string => `refs/remotes/${remote}/${base}`

/** Git's last lines hold its verdict. A remote's URL may hold a password. */
const complaint = (verb: string, { stdout, stderr }: ProcessResult): string =>
  `git ${verb}: ${excerpt(
    `${stdout}\n${stderr}`
      .trim()
      .split("\n")
      .slice(-8)
      .join("\n")
      .replace(/\/\/[^/\s]*@/g, "//"),
    800,
  )}`

/** What goes wrong inside one worktree concerns that story, unless the disk is full. */
const localFailure = (verb: string, result: ProcessResult): SourceFailure =>
  failure(
    /No space left on device|Disk quota exceeded/.test(result.stderr) ? "indisponivel" : "proibido",
    complaint(verb, result),
  )

const run = (directory: string, args: ReadonlyArray<string>, options?: RunOptions): Call<ProcessResult> =>
  Effect.flatMap(Git, (git) => git.run(directory, args, { timeout: patience, ...options }))

const local = (directory: string, args: ReadonlyArray<string>, options?: RunOptions): Call<string> =>
  Effect.flatMap(run(directory, args, options), (result) =>
    result.exitCode === 0 ? Effect.succeed(result.stdout.trim()) : localFailure(args[0] ?? "", result),
  )

/** Brings the remote's tip of the base, whatever the clone is configured to fetch. */
export const fetchBase = (upstream: Upstream): Call<void> =>
  Effect.gen(function* () {
    const { repo, remote, base } = upstream
    const quiet = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]
    const fetch = run(repo, ["fetch", ...quiet, remote, `+refs/heads/${base}:${baseRef(upstream)}`])
    // The daemon fetches the same ref, and whichever comes second finds it moved.
    const result = yield* Effect.repeat(fetch, { while: ({ stderr }) => stderr.includes("cannot lock ref"), times: 3 })
    if (result.exitCode !== 0) return yield* failure("indisponivel", complaint("fetch", result))
  })

const readOrEmpty = (path: string): string =>
  Either.getOrElse(
    Either.try(() => readFileSync(path, "utf8").trim()),
    () => "",
  )

const gitDirOf = (worktree: string): string | undefined => {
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

/** Brings a worktree in which nothing was done yet up to the base; any other is left as it is. */
export const catchUp = (bench: Workbench): Call<boolean> =>
  Effect.gen(function* () {
    if ((yield* local(bench.worktree, ["status", "--porcelain"])) !== "") return false
    return (yield* run(bench.worktree, ["merge", "--quiet", "--ff-only", baseRef(bench)])).exitCode === 0
  })

/** Undefined when its head is detached. The usual answer is in a file, which spares a process. */
export const checkedOut = ({ worktree, branch }: Workbench): Call<string | undefined> =>
  Effect.gen(function* () {
    const gitDir = gitDirOf(worktree)
    if (gitDir && readOrEmpty(join(gitDir, "HEAD")) === `ref: refs/heads/${branch}`) return branch
    return (yield* local(worktree, ["branch", "--show-current"])) || undefined
  })

export const stageAll = ({ worktree }: Workbench): Call<void> => Effect.asVoid(local(worktree, ["add", "--all"]))

export const unstage = ({ worktree }: Workbench): Call<void> => Effect.asVoid(local(worktree, ["reset", "--quiet"]))

/** The id of a tree that holds the worktree's files as they are. */
export const treeOfFiles = (bench: Workbench): Call<string> =>
  stageAll(bench).pipe(Effect.zipRight(local(bench.worktree, ["write-tree"])), Effect.zipLeft(unstage(bench)))

const verbatim = ["--no-ext-diff", "--no-textconv", "--no-color"]

/** Whether what is staged differs from a tree or a commit; by default, from where the branch left the base. */
export const stagedDiffers = (bench: Workbench, from?: string): Call<boolean> =>
  Effect.flatMap(
    run(bench.worktree, [
      "diff",
      "--cached",
      "--quiet",
      ...verbatim,
      ...(from ? [from] : ["--merge-base", baseRef(bench)]),
      "--",
    ]),
    (result) => (result.exitCode > 1 ? localFailure("diff", result) : Effect.succeed(result.exitCode === 1)),
  )

/** Every line that a push would add: names, content and messages, staged or in any of the branch's commits. */
export const outgoingText = (bench: Workbench): Call<string> =>
  Effect.map(
    Effect.all([
      local(bench.worktree, ["diff", "--cached", "--text", "-U0", ...verbatim]),
      local(bench.worktree, [
        "log",
        "-p",
        "--cc",
        "--text",
        "-U0",
        "--format=+%w(0,0,1)%B",
        ...verbatim,
        `${baseRef(bench)}..HEAD`,
      ]),
    ]),
    (patches) => patches.join("\n").replace(/^(-|@@ ).*$/gm, ""),
  ).pipe(
    // A change that is too large to read is this story's problem, not an outage.
    Effect.mapError((cause) =>
      cause.code === "resposta_invalida"
        ? failure("proibido", `não deu para procurar segredos: ${cause.message}`)
        : cause,
    ),
  )

const anonymous = /Please tell me who you are|unable to auto-detect email|empty ident name|no (email|name) was given/
const ownIdentity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
  [`GIT_${role}_NAME`, "orq"],
  [`GIT_${role}_EMAIL`, "orq@localhost"],
])

/** Commits what is staged, if anything is, and gives the head. The project's hooks run with `env`. */
export const commitStaged = (bench: Workbench, message: string, env: RunOptions["env"]): Call<string> =>
  Effect.gen(function* () {
    const commit = (identity: RunOptions["env"]): Call<ProcessResult> =>
      run(bench.worktree, ["-c", "maintenance.auto=false", "commit", "--quiet", "--cleanup=whitespace", "--file=-"], {
        stdin: message,
        env: { ...env, ...identity },
      })
    const first = yield* commit({})
    const result = anonymous.test(first.stderr) ? yield* commit(Object.fromEntries(ownIdentity)) : first
    // The agent may have committed everything itself.
    if (result.exitCode !== 0 && (yield* stagedDiffers(bench, "HEAD"))) return yield* localFailure("commit", result)
    return yield* local(bench.worktree, ["rev-parse", "HEAD"])
  })

/** One commit to the story's own branch, never forced, whatever the clone is configured to push. */
export const pushHead = ({ worktree, remote, branch }: Workbench, head: string, env: RunOptions["env"]): Call<void> =>
  Effect.gen(function* () {
    const args = [
      "push",
      "--porcelain",
      "--no-follow-tags",
      "--recurse-submodules=no",
      remote,
      `${head}:refs/heads/${branch}`,
    ]
    const result = yield* run(worktree, args, { env })
    if (result.exitCode === 0) return
    // Git dies with 128 when it cannot reach the remote; 1 is a refusal of this push, by the remote or by a hook.
    return yield* result.exitCode === 1
      ? localFailure("push", result)
      : failure("indisponivel", complaint("push", result))
  })

/** As it was typed, before any `insteadOf`. */
export const remoteUrl = ({ repo, remote }: Upstream): Call<string> =>
  Effect.flatMap(run(repo, ["config", "--get", `remote.${remote}.url`]), (result) =>
    result.exitCode === 0
      ? Effect.succeed(result.stdout.trim())
      : failure("indisponivel", `${repo} não é um repositório git com o remoto ${remote}`),
  )
