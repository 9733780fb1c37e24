import * as Effect from "effect/Effect"
import { changesBetween, commitsBeyond } from "../../../adapters/git/changes.ts"
import { droppedEdits } from "../../../adapters/git/dropped-edits.ts"
import {
  contains,
  isRebasing,
  type OwnHistory,
  ownHistory,
  pendingMerge,
  resolveCommit,
  uncommit,
} from "../../../adapters/git/history.ts"
import { leftoverMarker } from "../../../adapters/git/merges.ts"
import { local } from "../../../adapters/git/run-in-checkout.ts"
import { mergedPart, readFiles, restoreFiles } from "../../../adapters/git/trees.ts"
import { type StoryFailure, storyFailure, unclassified } from "../../../domain/motor/failures.ts"
import { isFeedback, nextTurn, type Turn, undelivered } from "../../../domain/motor/turn.ts"
import { ofTurnFor } from "../../../domain/motor/turn-failure.ts"
import { describeRefusals } from "../../../domain/secrets/refusal.ts"
import { addCause, markCollected, rejectTurn } from "../../../store/motor/turns.ts"
import type { Task } from "../services.ts"
import {
  type Context,
  knownCommits,
  refuse,
  requiredCommits,
  saveWork,
  toolDifference,
  writeProgress,
} from "./context.ts"
import { requireOwnBranch } from "./open-workspace.ts"
import { concludeMerge, conflictCause } from "./take-in.ts"

/** The turn said that it concluded, and left nothing that can be used. */
const reject = ({ story }: Context, turn: Turn, failure: StoryFailure): Task<never> =>
  Effect.zipRight(writeProgress(rejectTurn(story, turn.id)), ofTurnFor(turn.cause, failure))

/** The next turn starts from the branch as it was before, and the files of the half-done rebase are set aside. */
const abortRebase = (context: Context, turn: Turn): Task<never> =>
  Effect.gen(function* () {
    const { checkout, paths } = context
    yield* restoreFiles(checkout.worktree, (yield* resolveCommit(checkout.worktree)).tree, paths.tmpFolder)
    yield* local(checkout.worktree, ["rebase", "--abort"])
    const message = `ficou um rebase pela metade, que foi desfeito; os arquivos dele estão em ${paths.tmpFolder}`
    return yield* reject(context, turn, storyFailure("recusada", message))
  })

/** An amend or a rebase left out a commit that the branch must have, or a commit holds what a tool changed. */
const needsNewCommits = (context: Context, history: OwnHistory, head: string): Task<boolean> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    const seen = history.forks.map(({ id }) => id)
    for (const anchor of requiredCommits(work).filter((id) => !seen.includes(id))) {
      if (!(yield* contains(checkout.worktree, head, anchor)) && !pendingMerge(checkout.worktree).includes(anchor))
        return true
    }
    const tools = toolDifference(work)
    if (tools === undefined || history.commits === 0) return false
    const left = new Set((yield* changesBetween(checkout.worktree, tools.without, tools.with)).map(({ path }) => path))
    const commits = yield* commitsBeyond(checkout.worktree, "HEAD", knownCommits(context))
    return commits.some(({ changes }) => changes.some(({ path }) => left.has(path)))
  })

/** Whether these files are those of a commit that was there before the agent came. */
const changesNothing = (context: Context, tree: string, history: OwnHistory, headTree: string): Task<boolean> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    if (history.commits === 0 && tree === headTree) return true
    const before = work.pushedHead ?? work.start
    if (work.pushedHead === null && history.forks.some((fork) => fork.tree === tree)) return true
    return before !== null && !history.forks.some(({ id }) => id === before)
      ? (yield* resolveCommit(checkout.worktree, before)).tree === tree
      : history.forks.some((fork) => fork.id === before && fork.tree === tree)
  })

/** Whether a commit of the worktree would be whole and sound. If not, a turn or a person has been asked to mend it. */
const isFitToCommit = (context: Context, turn: Turn | undefined): Task<boolean> =>
  Effect.gen(function* () {
    const { story, checkout, work } = context
    const marker = yield* leftoverMarker(checkout.worktree)
    if (marker && turn)
      return yield* reject(context, turn, storyFailure("recusada", `ficou um conflito por resolver em ${marker}`))
    if (marker) {
      yield* writeProgress(
        addCause(story, conflictCause(pendingMerge(checkout.worktree).join(), "outra branch", [marker])),
      )
      return false
    }
    const dropped = (yield* droppedEdits(checkout.worktree)).filter(
      ({ path }) => !work.toolChanges?.outsideTrees.includes(path),
    )
    if (dropped.length === 0) return true
    if (turn) yield* writeProgress(markCollected(turn.id, true))
    yield* refuse(context, "recusada", `a entrega deixaria mudanças de fora: ${describeRefusals(dropped, " ")}`)
    return false
  })

/** Feedback may need no change, and an agent that resolved a conflict may have done the story in that same turn. */
const mustChange = ({ turns }: Context, turn: Turn): boolean =>
  !isFeedback(turn.cause) && undelivered(turns).every(({ cause }) => cause !== "conflito")

/**
 * What the turn changed beside the merge is left for an ordinary commit, which the hooks do see. Before another turn it
 * is not: the branch must be clean to take in whatever else that turn builds on.
 */
const concludeResolvedMerge = (context: Context, tree: string): Task<void> =>
  Effect.gen(function* () {
    const { worktree } = context.checkout
    const merging = pendingMerge(worktree)
    if (merging.length === 0) return
    yield* concludeMerge(context, nextTurn(context.causes) ? tree : yield* mergedPart(worktree, tree, merging))
  })

const readDelivery = (context: Context, turn: Turn | undefined): Task<void> =>
  Effect.gen(function* () {
    const { checkout, work } = context
    const { worktree } = checkout
    const { kept: tree } = yield* readFiles(worktree, toolDifference(work))
    if (turn?.cause === "conflito") yield* concludeResolvedMerge(context, tree)
    let head = yield* resolveCommit(worktree)
    const history = yield* ownHistory(worktree, knownCommits(context))
    const isEmpty = turn && mustChange(context, turn) && (yield* changesNothing(context, tree, history, head.tree))
    if (yield* needsNewCommits(context, history, head.id)) {
      yield* uncommit(worktree, knownCommits(context), requiredCommits(work))
      head = yield* resolveCommit(worktree)
    }
    if (isEmpty)
      return yield* reject(
        context,
        turn,
        unclassified("o agente terminou sem mudar nada", "sem_mudanca", "sem_mudanca"),
      )

    const isCommitted = tree === head.tree && pendingMerge(worktree).length === 0
    yield* saveWork(context, { tree, head: isCommitted ? head.id : null }, turn && markCollected(turn.id, true))
    if (history.hasRoot) {
      const message = `a branch não tinha história em comum com ${checkout.base}; a próxima tentativa refaz os commits dela`
      return yield* storyFailure("recusada", message)
    }
  })

/** Checks what a turn has left in the worktree, and reads what it would deliver. */
export const collect = (context: Context): Task<void> =>
  Effect.gen(function* () {
    const turn = undelivered(context.turns).findLast(({ collected }) => !collected)
    if (turn && isRebasing(context.checkout.worktree)) return yield* abortRebase(context, turn)
    yield* requireOwnBranch(context)
    // While a turn is still to come, whatever is wrong is for that turn to mend.
    const isUnfinished = turn === undefined && nextTurn(context.causes) !== undefined
    if (isUnfinished || (yield* isFitToCommit(context, turn))) yield* readDelivery(context, turn)
  })
