import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { local, run } from "../../../adapters/git/bench-calls.ts"
import { pendingMerge, resolveCommit } from "../../../adapters/git/history.ts"
import { merge } from "../../../adapters/git/merges.ts"
import { readFiles, restoreFiles } from "../../../adapters/git/trees.ts"
import {
  addWorktree,
  baseRef,
  checkedOut,
  fetchBranches,
  hasWorktree,
  settle,
} from "../../../adapters/git/workbench.ts"
import { markOf } from "../../../domain/motor/decide.ts"
import { storyFailure } from "../../../domain/motor/failures.ts"
import { followedParents } from "../../../domain/motor/stack.ts"
import { toolChangesOf } from "../../../domain/motor/work.ts"
import { shellWord } from "../../../domain/text.ts"
import { recordResources } from "../../../store/cleanup/resources.ts"
import type { Task } from "../services.ts"
import { begin, type Context, learn } from "./context.ts"
import { openParentTips, parentBranches } from "./take-in.ts"

/** Only a person can tell what of another branch belongs to the story. */
export const requireOwnBranch = ({ bench }: Context): Task<void> =>
  Effect.gen(function* () {
    const current = yield* checkedOut(bench)
    if (current === bench.branch) return
    const where = `o worktree saiu de ${bench.branch} e está em ${current ?? "um commit solto"}`
    const back = `git -C ${shellWord(bench.worktree)} switch ${shellWord(bench.branch)}`
    return yield* storyFailure("recusada", `${where}; volte com \`${back}\``)
  })

/** Before the worktree exists, so that no crash leaves one that the cleanup has not heard of. */
const recordCheckout = (context: Context): Task<unknown> => {
  const { repo, worktree, branch, remote } = context.bench
  const checkout = { repo, worktree, branch, remote: remote === "origin" ? undefined : remote }
  return Effect.zipRight(begin(context, "recursos"), recordResources(context.story, { checkout }))
}

/** A branch of this name that the story did not make holds someone else's commits, which must not enter its MR. */
const refuseLeftover = ({ bench }: Context, tips: ReadonlyMap<string, string>, start: string): Task<void> =>
  Effect.gen(function* () {
    const { repo, remote, branch } = bench
    const leftover = (where: string, remedy: string): Task<void> =>
      storyFailure(
        "recusada",
        `${where} já tem uma branch ${branch}, que não é desta US; se for uma sobra, \`git -C ${shellWord(repo)} ${remedy}\` a tira do caminho`,
      )
    if (tips.has(branch)) return yield* leftover(remote, `push ${remote} --delete ${shellWord(branch)}`)
    const own = yield* local(repo, [
      "rev-list",
      "--max-count=1",
      "--ignore-missing",
      `refs/heads/${branch}`,
      `^${start}`,
      `^${baseRef(bench)}`,
      "--",
    ])
    if (own !== "")
      return yield* leftover("o clone", `branch --move ${shellWord(branch)} ${shellWord(`${branch}-antiga`)}`)
  })

const create = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { project, bench, work, parents, turns } = context
    const { worktree, branch } = bench
    yield* begin(context, "buscar")
    const tips = yield* fetchBranches(bench, [branch, ...parentBranches(context)])
    const [firstParent] = yield* openParentTips(context, tips)
    const from = work.start === null ? firstParent?.tip : tips.get(branch)
    const start = from ?? tips.get(bench.base) ?? baseRef(bench)
    if (work.start === null && work.base !== null && turns.length === 0) yield* refuseLeftover(context, tips, start)

    yield* recordCheckout(context)
    yield* begin(context, "worktree")
    yield* addWorktree(bench, start)
    // A checkout hook or a filter may already have left the files unlike the commit.
    const head = yield* resolveCommit(worktree)
    const { all } = yield* readFiles(worktree)
    const standsAlone = parents.length === 0 && head.id === start && !tips.has(branch)
    yield* learn(context, {
      opened: true,
      start: work.start ?? (head.id === start ? start : yield* forkPoint(context)),
      toolChanges: toolChangesOf(head.tree, all),
      restoreTo: null,
      tree: head.tree,
      head: head.id,
      syncedWith: standsAlone ? markOf(context, project, work) : null,
    })
  })

const forkPoint = ({ bench }: Context): Task<string> => local(bench.worktree, ["merge-base", "HEAD", baseRef(bench)])

/**
 * Brings work that was neither verified nor pushed up to the base, if that takes no effort: the base may have been
 * what was wrong. Gives the base's tip if it did.
 */
const followBase = (context: Context): Task<string | undefined> =>
  Effect.gen(function* () {
    const { project, bench, work, parents, env } = context
    const isStacked = followedParents(parents, work).length > 0
    if (work.pushedHead || work.verifiedTree || isStacked || pendingMerge(bench.worktree).length > 0) return undefined
    yield* begin(context, "buscar")
    const commit = (yield* fetchBranches(bench)).get(bench.base) ?? baseRef(bench)
    if ((yield* run(bench.worktree, ["merge", "--quiet", "--ff-only", "--no-autostash", commit])).exitCode === 0)
      return commit
    if (project.verify === undefined) return undefined
    const message = `Merge branch '${bench.base}' into ${bench.branch}`
    const merged = yield* Effect.isSuccess(merge(bench.worktree, { commit, message, squashes: [], env }))
    if (pendingMerge(bench.worktree).length === 0) return merged ? commit : undefined
    return yield* Effect.as(local(bench.worktree, ["merge", "--abort"]), undefined)
  })

const reopen = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { bench, work, paths } = context
    yield* settle(bench)
    yield* recordCheckout(context)
    if (work.restoreTo) yield* restoreFiles(bench.worktree, work.restoreTo, paths.tmpFolder)
    const onBranch = (yield* checkedOut(bench)) === bench.branch
    const start = work.start ?? (yield* forkPoint(context))
    const toolChanges = work.toolChanges && {
      ...work.toolChanges,
      without: work.toolChanges.without ?? (yield* resolveCommit(bench.worktree, start)).tree,
    }
    const caughtUp = onBranch ? yield* followBase(context) : undefined
    yield* learn(context, { opened: true, start: caughtUp ?? start, toolChanges, restoreTo: null, tree: null })
  })

/** Makes the story's worktree, or finds it as it was left. */
export const openWorkspace = (context: Context): Task<void> =>
  Effect.gen(function* () {
    // A git that outlived the last motor may still be making it.
    if (context.work.start === null && existsSync(context.bench.worktree)) yield* settle(context.bench)
    yield* hasWorktree(context.bench) ? reopen(context) : create(context)
  })
