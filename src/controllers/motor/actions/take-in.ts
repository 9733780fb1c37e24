import * as Effect from "effect/Effect"
import { commitTree } from "../../../adapters/git/commits.ts"
import { Git } from "../../../adapters/git/git.ts"
import { contains, pendingMerge, resolveCommit } from "../../../adapters/git/history.ts"
import { landingCommit, landingOf } from "../../../adapters/git/landing.ts"
import { merge, type Squash } from "../../../adapters/git/merges.ts"
import { isProved, proveContent } from "../../../adapters/git/proof.ts"
import { local } from "../../../adapters/git/run-in-checkout.ts"
import { baseRef, fetchBranches } from "../../../adapters/git/story-checkout.ts"
import { withSubmodules } from "../../../adapters/git/submodules.ts"
import { restoreFiles } from "../../../adapters/git/trees.ts"
import { upstreamVersionOf } from "../../../domain/motor/decide.ts"
import { storyFailure } from "../../../domain/motor/failures.ts"
import { followedParents, isInConflict, type Parent, placeInStack } from "../../../domain/motor/stack.ts"
import type { NewCause } from "../../../domain/motor/turn.ts"
import { isMergedIntoParent } from "../../../domain/motor/work.ts"
import { write } from "../../../store/db/database.ts"
import { finishBranchDelivery } from "../../../store/deliveries/branch-deliveries.ts"
import { addCause } from "../../../store/motor/turns.ts"
import type { Task } from "../services.ts"
import { beginStep, type Context, saveWork } from "./context.ts"

type Tips = ReadonlyMap<string, string>

/** A commit that the story's branch should contain. */
interface Source {
  readonly branch: string
  readonly tip: string
}

interface ParentSource extends Source {
  readonly key: string
}

const openParents = ({ parents, work }: Context): ReadonlyArray<Parent> =>
  followedParents(parents, work).filter(({ state }) => state === "open")

export const parentBranches = (context: Context): ReadonlyArray<string> =>
  openParents(context).flatMap(({ delivery }) => delivery.sourceBranch ?? [])

const inClone = ({ checkout }: Context, commit: string | null | undefined): Task<string | undefined> =>
  commit ? Effect.flatMap(Git, (git) => git.commitOf(checkout.repo, commit)) : Effect.succeed(undefined)

/** A parent's branch may be gone from the remote before its merge has been seen. */
export const openParentTips = (context: Context, tips: Tips): Task<ReadonlyArray<ParentSource>> =>
  Effect.forEach(openParents(context), ({ key, delivery }) =>
    Effect.gen(function* () {
      const branch = delivery.sourceBranch ?? delivery.label
      const tip = tips.get(branch) ?? (yield* inClone(context, delivery.head))
      const missing = `o código de ${key}, do qual ela depende, não está em ${context.checkout.remote} (${branch})`
      return tip ? { key, branch, tip } : yield* storyFailure("nao_encontrada", missing)
    }),
  )

/** The heads of a parent that the branch may hold, and that `tip` lacks although it has their content. */
const supersededHeads = (context: Context, { key, delivery }: Parent, tip: string): Task<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const heads = yield* Effect.forEach(new Set([delivery.head, context.work.parents[key]]), (id) =>
      inClone(context, id),
    )
    const known = heads.filter((head) => head !== undefined)
    return yield* Effect.filter(known, (head) => contains(context.checkout.repo, tip, head), { negate: true })
  })

/**
 * The base's commit that brought a parent, which may have been merged since it was last seen open. Undefined if the
 * base plainly lacks it, whatever the forge says: taking it for merged would remove its code from the child.
 */
const landingOfParent = (
  context: Context,
  { state, delivery }: Parent,
  head: string,
  baseTip: string,
): Task<string | undefined> =>
  Effect.gen(function* () {
    const { repo } = context.checkout
    if (state === "open") return yield* landingCommit(repo, head, baseTip)
    const told = yield* inClone(context, delivery.mergeCommit ?? delivery.head)
    if (told !== undefined && (yield* contains(repo, baseTip, told))) return told
    const found = yield* landingCommit(repo, head, baseTip)
    return found ?? ((yield* proveContent(repo, head, baseTip)) === "missing" ? undefined : baseTip)
  })

/** The parents whose commits were replaced: by a squash or a rebase into the base, or by a rebase of their branch. */
const findSquashes = (
  context: Context,
  open: ReadonlyArray<ParentSource>,
  baseTip: string,
): Task<ReadonlyArray<Squash>> =>
  Effect.gen(function* () {
    const { checkout, parents, work } = context
    const squashes: Array<Squash> = []
    for (const parent of parents.filter(({ state }) => state !== "dropped")) {
      const heads = yield* supersededHeads(context, parent, baseTip)
      const landed = heads[0] && (yield* landingOfParent(context, parent, heads[0], baseTip))
      if (landed) squashes.push(...heads.map((head) => ({ head, landed })))
    }
    for (const { key, tip } of open) {
      const head = work.parents[key]
      const wasRewritten =
        head && !(yield* contains(checkout.repo, tip, head)) && !(yield* contains(checkout.repo, head, tip))
      if (wasRewritten) squashes.push({ head, landed: tip })
    }
    return squashes
  })

/** The base is taken in only for a reason, since that makes a new head for people to review and CI to run. */
const needsBase = (context: Context, open: ReadonlyArray<Source>): Task<boolean> =>
  Effect.gen(function* () {
    const { story, project, checkout, parents, work } = context
    const ended = followedParents(parents, work).filter(({ state }) => state !== "open")
    if (ended.some(({ state }) => state === "merged" || open.length === 0)) return true
    if (project.reactTo.includes("conflito") && isInConflict(story, work)) return true
    const [first] = open
    if (first === undefined || work.pushedHead !== null) return false
    // An open parent may have started before another dependency was merged.
    for (const { delivery } of parents.filter(({ state, hasOpenChild }) => state === "merged" && !hasOpenChild)) {
      const head = yield* inClone(context, delivery.head)
      if (head === undefined || !isProved(yield* proveContent(checkout.repo, head, first.tip))) return true
    }
    return false
  })

const mergeMessage = ({ checkout }: Context, from: string): string => `Merge branch '${from}' into ${checkout.branch}`

/** Commits a merge whose conflicts have been resolved. No hook runs, or it would judge and reformat other people's work. */
export const concludeMerge = (context: Context, tree: string): Task<unknown> => {
  const message = `Merge commit '${pendingMerge(context.checkout.worktree).join("', '")}' into ${context.checkout.branch}`
  return commitTree(context.checkout.worktree, { tree, message, env: context.env, flags: ["--no-verify"] })
}

export const conflictCause = (commit: string, from: string, paths: ReadonlyArray<string>): NewCause => ({
  kind: "conflito",
  evidence: `conflito ${commit}`,
  summary: `o merge de ${from} tem conflito em ${paths.slice(0, 10).join(", ")}`,
  text: [`O merge de ${from} está pela metade, com conflito em:`, ...paths].join("\n"),
})

/** Whether the merge was made. If not, it is left pending, and is a cause for a turn. */
const takeSource = (context: Context, { branch, tip }: Source, squashes: ReadonlyArray<Squash>): Task<boolean> =>
  Effect.gen(function* () {
    const { story, checkout, env } = context
    const conflicts = yield* merge(checkout.worktree, {
      commit: tip,
      message: mergeMessage(context, branch),
      squashes,
      env,
    })
    if (conflicts.length > 0) {
      yield* saveWork(context, { tree: null, head: null }, addCause(story, conflictCause(tip, branch, conflicts)))
      return false
    }
    if (pendingMerge(checkout.worktree).length > 0)
      yield* concludeMerge(context, yield* local(checkout.worktree, ["write-tree"]))
    return true
  })

/** A child that was merged into its parent has nothing left to deliver if the parent took it to the base. */
const landedWithParent = ({ story, checkout, work }: Context, baseTip: string): Task<boolean> =>
  Effect.gen(function* () {
    const delivery = isMergedIntoParent(story, work)
      ? story.branches.find(({ branch }) => branch === work.branch)
      : undefined
    const landing = delivery && (yield* landingOf(checkout.repo, delivery.head, baseTip))
    if (!delivery || landing?._tag !== "Merged") return false
    return yield* Effect.as(write(finishBranchDelivery(story, delivery, "mesclada", landing.proof)), true)
  })

/** Merges in what the branch lacks: what others pushed to it, its open parents, and the base if need be. */
export const takeIn = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const { project, checkout, work, paths, forge } = context
    const { worktree, branch } = checkout
    yield* beginStep(context, "buscar")
    const tips = yield* fetchBranches(checkout, [branch, ...parentBranches(context)])
    const baseTip = tips.get(checkout.base) ?? baseRef(checkout)
    if (yield* landedWithParent(context, baseTip)) return

    const remoteTip = tips.get(branch)
    const open = yield* openParentTips(context, tips)
    const sources = [
      ...(remoteTip ? [{ branch: `${checkout.remote}/${branch}`, tip: remoteTip }] : []),
      ...open,
      ...((yield* needsBase(context, open)) ? [{ branch: checkout.base, tip: baseTip }] : []),
    ]
    const lacking = yield* Effect.filter(sources, ({ tip }) => contains(worktree, "HEAD", tip), { negate: true })
    if (lacking.length > 0) {
      yield* beginStep(context, "mesclar")
      // What `preparar` changed would be in the merge's way, and may be out of date after it.
      if (work.toolChanges && work.tree) yield* restoreFiles(worktree, work.tree, paths.tmpFolder)
      yield* saveWork(context, { toolChanges: null, prepared: false })
      const squashes = yield* findSquashes(context, open, baseTip)
      const merging = Effect.every(lacking, (source) =>
        // With nothing of ours to add, the branch is whatever others made of it, a rebase included.
        source.tip === remoteTip && work.head === work.pushedHead
          ? Effect.as(local(worktree, ["reset", "--quiet", "--keep", source.tip]), true)
          : takeSource(context, source, squashes),
      )
      if (!(yield* withSubmodules(worktree, context.env, merging))) return
    }

    const head = yield* resolveCommit(worktree)
    // An MR from a fork can only target a branch of the project that it goes to.
    const targets = open.map((parent) => (tips.has(parent.branch) && !forge?.fork ? parent.branch : undefined))
    yield* saveWork(context, {
      ...placeInStack(targets, work),
      parents: Object.fromEntries(open.map(({ key, tip }) => [key, tip])),
      // A branch that was deleted before it had a delivery has to be pushed again.
      pushedHead: remoteTip ?? (work.proposed && work.pushedHead),
      head: head.id,
      tree: head.tree,
      syncedWith: upstreamVersionOf(context, project, work),
    })
  })
