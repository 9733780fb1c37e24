import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { failure } from "../../domain/sources/source-failure.ts"
import type { ProcessResult } from "../../system/process.ts"
import type { Variables } from "../../system/settings.ts"
import { type Call, local, localFailure, run, sharedFailure } from "./bench-calls.ts"
import { baseRef, gitDirOf, type Workbench } from "./workbench.ts"

const verbatim = ["--no-ext-diff", "--no-textconv", "--no-color"]

export const unstage = ({ worktree }: Workbench): Call<void> => Effect.asVoid(local(worktree, ["reset", "--quiet"]))

/** What a merge, a cherry-pick, a revert or a stash leaves when it stops halfway. */
const mergeTraces = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "AUTO_MERGE"]

/** Staging a file tells git that its conflict is resolved, whatever it holds. */
const refuseConflicts = ({ worktree }: Workbench): Call<void> =>
  Effect.gen(function* () {
    const gitDir = gitDirOf(worktree)
    if (!gitDir || !mergeTraces.some((name) => existsSync(join(gitDir, name)))) return
    const { stdout } = yield* run(worktree, ["diff", "--check", "--ours", ...verbatim])
    const [, place] = /^(.+:\d+): leftover conflict marker$/m.exec(stdout) ?? []
    if (place) return yield* failure("proibido", `ficou um conflito por resolver em ${place}`)
  })

/** Stages every file that git does not ignore, unless that would deliver a conflict or leave files behind. */
export const stageAll = (bench: Workbench): Call<void> =>
  Effect.gen(function* () {
    yield* refuseConflicts(bench)
    const result = yield* run(bench.worktree, ["add", "--all"])
    if (result.exitCode !== 0) return yield* localFailure("add", result)
    // Git stages such a folder as a link to a commit that no remote has, and warns only the first time.
    const [, nested] = /adding embedded git repository: (.+)/.exec(result.stderr) ?? []
    if (nested === undefined) return
    yield* unstage(bench)
    return yield* failure("proibido", `${nested} é outro repositório git; apague o .git dele, ou ponha-o no .gitignore`)
  })

/** The id of a tree that holds the worktree's files as they are. */
export const treeOfFiles = (bench: Workbench): Call<string> =>
  stageAll(bench).pipe(Effect.zipRight(local(bench.worktree, ["write-tree"])), Effect.zipLeft(unstage(bench)))

/** Whether what is staged differs from a tree or a commit; by default, from where the branch left the base. */
export const stagedDiffers = (bench: Workbench, from?: string): Call<boolean> =>
  Effect.gen(function* () {
    const against = from ? [from] : ["--merge-base", baseRef(bench)]
    const result = yield* run(bench.worktree, ["diff", "--cached", "--quiet", ...verbatim, ...against, "--"])
    return result.exitCode > 1 ? yield* localFailure("diff", result) : result.exitCode === 1
  })

const anonymous = /Please tell me who you are|unable to auto-detect email|empty ident name|no (email|name) was given/
export const ownIdentity = {
  GIT_AUTHOR_NAME: "orq",
  GIT_AUTHOR_EMAIL: "orq@localhost",
  GIT_COMMITTER_NAME: "orq",
  GIT_COMMITTER_EMAIL: "orq@localhost",
}

/** Commits what is staged, if anything is. The project's hooks run with `env`. */
export const commitStaged = (bench: Workbench, message: string, env: Variables): Call<void> =>
  Effect.gen(function* () {
    const args = ["-c", "maintenance.auto=false", "commit", "--quiet", "--cleanup=whitespace", "--file=-"]
    const commit = (identity: Variables): Call<ProcessResult> =>
      run(bench.worktree, args, { stdin: message, env: { ...env, ...identity } })
    const first = yield* commit({})
    const result = anonymous.test(first.stderr) ? yield* commit(ownIdentity) : first
    // The agent may have committed everything itself.
    if (result.exitCode !== 0 && (yield* stagedDiffers(bench, "HEAD"))) return yield* localFailure("commit", result)
  })

/** The branch's head; undefined if it has no commits of its own, or if they cancel out. */
export const changedHead = (bench: Workbench): Call<string | undefined> =>
  Effect.gen(function* () {
    // The head comes first, and `-` marks the commits of the base from which the branch grew.
    const listing = ["rev-list", "--topo-order", "--boundary", "--no-commit-header", "--format=%m %H %T"]
    const lines = yield* local(bench.worktree, [...listing, `${baseRef(bench)}..HEAD`, "--"])
    const [head, ...older] = Array.from(lines.matchAll(/^(.) (\w+) (\w+)$/gm), ([, mark, id, tree]) => ({
      isFork: mark === "-",
      id,
      tree,
    }))
    if (head === undefined) return undefined
    const forks = older.filter(({ isFork }) => isFork)
    if (forks.length === 0) return yield* failure("proibido", `a branch não tem história em comum com ${bench.base}`)
    return forks.some(({ tree }) => tree === head.tree) ? undefined : head.id
  })

/** One commit to the story's own branch, never forced, whatever the clone is configured to push. */
export const pushHead = ({ worktree, remote, branch }: Workbench, head: string, env: Variables): Call<void> =>
  Effect.gen(function* () {
    const only = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
    const result = yield* run(worktree, ["push", ...only, remote, `${head}:refs/heads/${branch}`], { env })
    if (result.exitCode === 0) return
    // Git dies with 128 when it cannot reach the remote; 1 is a refusal of this push, by the remote or by a hook.
    return yield* (result.exitCode === 1 ? localFailure : sharedFailure)("push", result)
  })
