import * as Effect from "effect/Effect"
import { readDockerObject, removeDockerObject } from "../../adapters/docker.ts"
import { type Deletion, deleteLocalBranch, deleteRemoteBranch } from "../../adapters/git/branch-removal.ts"
import { Git } from "../../adapters/git/git.ts"
import { listWorktrees } from "../../adapters/git/worktree-state.ts"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { checkedOutIn, judgeWorktree, pushRefused } from "../../domain/cleanup/checkout.ts"
import { judgeDocker, type Ownership, storyOwnership } from "../../domain/cleanup/docker.ts"
import type { CleanupContext, DockerObject } from "../../domain/cleanup/facts.ts"
import { remoteBranchInUse } from "../../domain/cleanup/in-use.ts"
import { judgeFolder, judgePane } from "../../domain/cleanup/plan.ts"
import {
  absent,
  type BranchRemoval,
  type FolderRemoval,
  type ItemDecision,
  type ItemResult,
  leaveShared,
  type PaneRemoval,
  type Removal,
  removed,
  unchecked,
  type WorktreeRemoval,
} from "../../domain/cleanup/planned-item.ts"
import { remoteOf } from "../../domain/cleanup/resources.ts"
import { dropMarkers } from "../../store/cleanup/folder-users.ts"
import { removeTree, unlockTree } from "../../system/file-tree.ts"
import { observeFolder, observePanes } from "./observe.ts"
import { observeWorktree, seen } from "./observe-checkout.ts"
import { openRequestsAt } from "./open-requests.ts"
import { holdRescue } from "./rescue.ts"
import type { Cleaning } from "./services.ts"

// Each thing is looked at again and judged by the plan's own rule, and its rescue brought up to date, before it goes.

const ifStillSafe = <R>(verdict: ItemDecision<R>, act: (removal: R) => Cleaning<unknown>): Cleaning<ItemResult> =>
  "removal" in verdict ? Effect.as(act(verdict.removal), removed) : Effect.succeed(verdict)

const moved = unchecked("mudou de commit depois de conferido")

const closePane = (context: CleanupContext, { id, name }: PaneRemoval): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const pane = (yield* observePanes(context)).find((each) => each.id === id)
    if (pane === undefined) return removed
    if (pane.name !== name) return unchecked("o agente mudou de nome depois de conferido")
    const herdr = yield* Herdr
    return yield* ifStillSafe(judgePane(context, pane), () =>
      Effect.catchIf(
        herdr.closePane(id),
        (cause) => cause.class === "nao_encontrado",
        () => Effect.void,
      ),
    )
  })

const removeWorktree = (context: CleanupContext, { checkout, tip }: WorktreeRemoval): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const git = yield* Git
    const verdict = judgeWorktree(context, checkout, yield* observeWorktree(context, checkout))
    if ("removal" in verdict && verdict.removal.tip !== tip) return moved
    return yield* ifStillSafe(verdict, (removal) => {
      const force = removal.force ? ["--force"] : []
      const args = ["-c", "status.showUntrackedFiles=all", "worktree", "remove", ...force, "--", removal.path]
      // Stopped halfway, it would leave a worktree that looks edited, and so is never removed.
      const remove = Effect.uninterruptible(git.output(checkout.repo, args, { timeout: "30 minutes" }))
      // Git gives up at a read-only directory, and forgets the worktree all the same.
      return Effect.all([holdRescue(context.resources, removal), unlockTree(removal.path), remove])
    })
  })

const resultOf: Record<Deletion, ItemResult> = { deleted: removed, gone: absent, moved }

const removeLocalBranch = ({ checkout, tip }: BranchRemoval): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const { repo, branch } = checkout
    return checkedOutIn(yield* listWorktrees(repo), checkout) ?? resultOf[yield* deleteLocalBranch(repo, branch, tip)]
  })

const removeRemoteBranch = (context: CleanupContext, { checkout, tip }: BranchRemoval): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const inUse = remoteBranchInUse(context, checkout, yield* seen(openRequestsAt(context, checkout)))
    if (inUse) return inUse
    return yield* Effect.match(deleteRemoteBranch(checkout.repo, remoteOf(checkout), checkout.branch, tip), {
      onSuccess: (deletion) => resultOf[deletion],
      onFailure: ({ message }) => pushRefused(checkout, message),
    })
  })

const removeFolder = (context: CleanupContext, { kind, path }: FolderRemoval): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const folder = yield* observeFolder(context, kind)
    if (folder.realPath !== path) return unchecked("a raiz mudou de lugar depois de conferida")
    return yield* ifStillSafe(judgeFolder(kind, folder), (removal) =>
      // While recursos.json is there, a run that was cut short is taken up again.
      Effect.all([holdRescue(context.resources, removal), removeTree(path, "recursos.json"), dropMarkers(path)]),
    )
  })

export const removeFromDocker = (ownership: Ownership, { kind, id }: DockerObject): Cleaning<ItemResult> =>
  Effect.gen(function* () {
    const object = yield* readDockerObject(kind, id)
    const verdict = object ? judgeDocker(object, ownership) : absent
    if (!("removal" in verdict)) return verdict
    return (yield* removeDockerObject(verdict.removal)) ? removed : leaveShared("é a base de outra imagem")
  })

export const removeFromStory = (context: CleanupContext, removal: Removal): Cleaning<ItemResult> => {
  switch (removal.kind) {
    case "pane":
      return closePane(context, removal)
    case "worktree":
      return removeWorktree(context, removal)
    case "branch_local":
      return removeLocalBranch(removal)
    case "branch_remota":
      return removeRemoteBranch(context, removal)
    case "pasta_tmp":
    case "pasta_trabalho":
      return removeFolder(context, removal)
    default:
      return removeFromDocker(storyOwnership(context.resources, context.centralId), removal)
  }
}
