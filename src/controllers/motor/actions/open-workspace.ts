import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import { pendingMerge, resolveCommit } from "../../../adapters/git/history.ts"
import { merge } from "../../../adapters/git/merges.ts"
import { local, run } from "../../../adapters/git/run-in-checkout.ts"
import {
  addWorktree,
  baseRef,
  checkedOut,
  fetchBranches,
  hasWorktree,
  recoverFromCrash,
} from "../../../adapters/git/story-checkout.ts"
import { withSubmodules } from "../../../adapters/git/submodules.ts"
import { isCleanAt, readFiles, restoreFiles } from "../../../adapters/git/trees.ts"
import { upstreamVersionOf } from "../../../domain/motor/decide.ts"
import { storyFailure } from "../../../domain/motor/failures.ts"
import { followedParents } from "../../../domain/motor/stack.ts"
import { toolChangesOf } from "../../../domain/motor/work.ts"
import { shellWord } from "../../../domain/text.ts"
import { recordResources } from "../../../store/cleanup/resources.ts"
import type { Task } from "../services.ts"
import { beginStep, type Context, saveWork } from "./context.ts"
import { openParentTips, parentBranches } from "./take-in.ts"

/** Only a person can tell what of another branch belongs to the story. */
export const requireOwnBranch = ({ checkout }: Context): Task<void> =>
  Effect.gen(function* () {
    const current = yield* checkedOut(checkout)
    if (current === checkout.branch) return
    const where = `o worktree saiu de ${checkout.branch} e está em ${current ?? "um commit solto"}`
    const back = `git -C ${shellWord(checkout.worktree)} switch ${shellWord(checkout.branch)}`
    return yield* storyFailure("recusada", `${where}; volte com \`${back}\``)
  })

/** Before the worktree exists, so that no crash leaves one that the cleanup has not heard of. */
const recordCheckout = (context: Context): Task<unknown> => {
  const { repo, worktree, branch, remote } = context.checkout
  const checkout = { repo, worktree, branch, remote: remote === "origin" ? undefined : remote }
  return Effect.zipRight(beginStep(context, "recursos"), recordResources(context.story, { checkout }))
}

/** A branch of this name that the story did not make holds someone else's commits, which must not enter its MR. */
const refuseLeftover = ({ checkout }: Context, tips: ReadonlyMap<string, string>, start: string): Task<void> =>
  Effect.gen(function* () {
    const { repo, remote, branch } = checkout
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
      `^${baseRef(checkout)}`,
      "--",
    ])
    if (own !== "")
      return yield* leftover("o clone", `branch --move ${shellWord(branch)} ${shellWord(`${branch}-antiga`)}`)
  })

const create = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { project, checkout, work, parents, turns } = context
    const { worktree, branch } = checkout
    yield* beginStep(context, "buscar")
    const tips = yield* fetchBranches(checkout, [branch, ...parentBranches(context)])
    const [firstParent] = yield* openParentTips(context, tips)
    const from = work.start === null ? firstParent?.tip : tips.get(branch)
    const start = from ?? tips.get(checkout.base) ?? baseRef(checkout)
    if (work.start === null && work.base !== null && turns.length === 0) yield* refuseLeftover(context, tips, start)

    yield* recordCheckout(context)
    yield* beginStep(context, "worktree")
    yield* addWorktree(checkout, start)
    // A checkout hook or a filter may already have left the files unlike the commit.
    const head = yield* resolveCommit(worktree)
    const all = (yield* isCleanAt(worktree, head.id)) ? head.tree : (yield* readFiles(worktree)).all
    const standsAlone = parents.length === 0 && head.id === start && !tips.has(branch)
    yield* saveWork(context, {
      opened: true,
      start: work.start ?? (head.id === start ? start : yield* forkPoint(context)),
      toolChanges: toolChangesOf(head.tree, all),
      restoreTo: null,
      tree: head.tree,
      head: head.id,
      syncedWith: standsAlone ? upstreamVersionOf(context, project, work) : null,
    })
  })

const forkPoint = ({ checkout }: Context): Task<string> =>
  local(checkout.worktree, ["merge-base", "HEAD", baseRef(checkout)])

/**
 * Brings work that was neither verified nor pushed up to the base, if that takes no effort: the base may have been
 * what was wrong. Gives the base's tip if it did.
 */
const followBase = (context: Context): Task<string | undefined> =>
  Effect.gen(function* () {
    const { project, checkout, work, parents, env } = context
    const isStacked = followedParents(parents, work).length > 0
    if (work.verifiedTree || isStacked || pendingMerge(checkout.worktree).length > 0) return undefined
    yield* beginStep(context, "buscar")
    const commit = (yield* fetchBranches(checkout)).get(checkout.base) ?? baseRef(checkout)
    if ((yield* run(checkout.worktree, ["merge", "--quiet", "--ff-only", "--no-autostash", commit])).exitCode === 0)
      return commit
    if (project.verify === undefined) return undefined
    const message = `Merge branch '${checkout.base}' into ${checkout.branch}`
    const merged = yield* Effect.isSuccess(merge(checkout.worktree, { commit, message, squashes: [], env }))
    if (pendingMerge(checkout.worktree).length === 0) return merged ? commit : undefined
    return yield* Effect.as(local(checkout.worktree, ["merge", "--abort"]), undefined)
  })

/**
 * Release 1.0.0 kept no record of a push once the story was sent back, or if it was killed right after one. The remote
 * knows, and the commits that it has must not be made again.
 */
const findPushedHead = ({ checkout, work }: Context): Task<string | null> =>
  Effect.gen(function* () {
    if (work.pushedHead !== null || work.base !== null || work.start !== null) return work.pushedHead
    const tip = (yield* fetchBranches(checkout, [checkout.branch])).get(checkout.branch)
    return tip ? yield* local(checkout.repo, ["merge-base", `refs/heads/${checkout.branch}`, tip]) : null
  })

const reopen = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { checkout, work, paths } = context
    yield* recoverFromCrash(checkout)
    yield* recordCheckout(context)
    if (work.restoreTo) yield* restoreFiles(checkout.worktree, work.restoreTo, paths.tmpFolder)
    const onBranch = (yield* checkedOut(checkout)) === checkout.branch
    const start = work.start ?? (yield* forkPoint(context))
    const toolChanges = work.toolChanges && {
      ...work.toolChanges,
      without: work.toolChanges.without ?? (yield* resolveCommit(checkout.worktree, start)).tree,
    }
    const pushedHead = yield* findPushedHead(context)
    const caughtUp =
      onBranch && pushedHead === null
        ? yield* withSubmodules(checkout.worktree, context.env, followBase(context))
        : undefined
    yield* saveWork(context, {
      opened: true,
      start: caughtUp ?? start,
      pushedHead,
      toolChanges,
      restoreTo: null,
      tree: null,
    })
  })

/** Makes the story's worktree, or finds it as it was left. */
export const openWorkspace = (context: Context): Task<void> =>
  Effect.gen(function* () {
    // A git process that outlived the last motor may still be creating the worktree.
    if (context.work.start === null && existsSync(context.checkout.worktree)) yield* recoverFromCrash(context.checkout)
    yield* hasWorktree(context.checkout) ? reopen(context) : create(context)
  })
