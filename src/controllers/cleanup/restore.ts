import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Git } from "../../adapters/git/git.ts"
import { listWorktrees } from "../../adapters/git/worktree-state.ts"
import { type Rescue, type RescueContent, type Restored, refOf, targetOf } from "../../domain/cleanup/rescue.ts"
import { noResources, withAdditions } from "../../domain/cleanup/resources.ts"
import { problem } from "../../domain/errors.ts"
import { excerpt } from "../../domain/text.ts"
import type { Story } from "../../domain/waves/story.ts"
import { dropCleanupCondition, setRestored } from "../../store/cleanup/cleanup.ts"
import { listRescues } from "../../store/cleanup/rescues.ts"
import { holdStoryLock, readResources, saveResources } from "../../store/cleanup/resources.ts"
import { Database, read, write } from "../../store/db/database.ts"
import { hasLiveClaim } from "../../store/motor/claims.ts"
import { record } from "../../store/waves/journal.ts"
import { copyTree, isEmptyDirectory, listTree, removeTree, stateOf } from "../../system/file-tree.ts"
import { ensureDirectory } from "../../system/files.ts"
import { worktreePath } from "./observe-checkout.ts"
import { rescueFolder } from "./rescue.ts"
import type { Cleaning } from "./services.ts"

type Result = Pick<Restored, "state" | "reason">
type PieceOf<Kind> = Extract<RescueContent, { readonly kind: Kind }>

const restored: Result = { state: "restaurado" }
const present: Result = { state: "presente" }
const kept = (reason: string): Result => ({ state: "mantido", reason })

/** Nothing is pushed: a remote branch comes back as the local one, if that is missing too. */
const restoreBranch = (
  rescue: Rescue,
  { checkout, tip }: Exclude<RescueContent, PieceOf<"pasta_trabalho">>,
): Cleaning<Result> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { repo, branch } = checkout
    const standing = yield* git.commitOf(repo, `refs/heads/${branch}`)
    if (standing === tip) return present
    if (standing) return kept(`a branch ${branch} está em outro commit; o guardado é ${refOf(rescue)?.name}`)
    yield* git.output(repo, ["update-ref", `refs/heads/${branch}`, tip, ""])
    return restored
  })

const restoreFiles = (rescue: Rescue, into: string): Cleaning<Result> =>
  Effect.gen(function* () {
    const folder = rescueFolder((yield* Database).stateDir, rescue)
    yield* ensureDirectory(into)
    const { written, occupied } = yield* copyTree(folder, into, (yield* listTree(folder, ["."])).nodes)
    if (occupied.length > 0)
      return kept(`já há outra versão de ${excerpt(occupied.join(", "))}; a guardada está em ${folder}`)
    return written > 0 ? restored : present
  })

const restoreWorktree = (rescue: Rescue, content: PieceOf<"worktree">): Cleaning<Result> =>
  Effect.gen(function* () {
    const git = yield* Git
    const { checkout, tip, index, changed } = content
    const { repo, branch } = checkout
    const path = worktreePath(checkout)
    const whereabouts = `os arquivos estão em ${rescueFolder((yield* Database).stateDir, rescue)}`
    const holder = (yield* listWorktrees(repo)).find((each) => each.branch === branch)
    if ((yield* stateOf(path)) !== "missing" && !(yield* isEmptyDirectory(path))) {
      return holder?.path === path
        ? yield* restoreFiles(rescue, path)
        : kept(`há outra coisa nesse caminho; ${whereabouts}`)
    }
    if (holder && holder.path !== path) return kept(`a branch ${branch} está em uso em ${holder.path}; ${whereabouts}`)

    const branchIsAsItWas = (yield* restoreBranch(rescue, content)).state !== "mantido"
    // A checkout hook may fail for want of what is not back yet, or write its own `.env` where the rescued one goes.
    const add = ["-c", "core.hooksPath=/dev/null", "worktree", "add", "--quiet"]
    // Git still lists a worktree whose folder was deleted by hand.
    yield* git.output(repo, [...add, ...(holder ? ["--force"] : []), "--", path, branch], { timeout: "30 minutes" })
    if (index !== null && branchIsAsItWas) {
      // Only files that git has just checked out make way for their uncommitted versions.
      for (const each of changed.toSorted()) {
        if ((yield* stateOf(join(path, each))) !== "missing") yield* removeTree(join(path, each))
      }
      yield* git.output(path, ["read-tree", index])
    }
    const files = yield* restoreFiles(rescue, path)
    if (files.state === "mantido") return files
    return branchIsAsItWas ? restored : kept(`a branch ${branch} já não está em ${tip}; ${whereabouts}`)
  })

const bringBack = (rescue: Rescue): Cleaning<Result> => {
  const { content } = rescue
  switch (content.kind) {
    case "pasta_trabalho":
      return restoreFiles(rescue, content.path)
    case "worktree":
      return restoreWorktree(rescue, content)
    case "branch_local":
      return restoreBranch(rescue, content)
    case "branch_remota":
      return Effect.map(restoreBranch(rescue, content), (result) => ({
        reason: "só como branch local: nada é enviado ao remoto",
        ...result,
      }))
  }
}

const restorePiece = (rescue: Rescue): Cleaning<Restored, never> =>
  bringBack(rescue).pipe(
    Effect.catchAll(({ message }) => Effect.succeed<Result>({ state: "falhou", reason: message })),
    Effect.map((result) => ({ kind: rescue.content.kind, target: targetOf(rescue.content), ...result })),
  )

/** A checkout of an earlier generation is missing from the newest file, and no cleanup would find it. */
const recordCheckouts = (story: Story, pieces: ReadonlyArray<RescueContent>): Cleaning<void> =>
  Effect.gen(function* () {
    const before = yield* readResources(story)
    const known = before?.resources ?? noResources(story)
    const next = pieces
      .flatMap((content) => (content.kind === "pasta_trabalho" ? [] : [content.checkout]))
      .reduce(
        (resources, checkout) =>
          resources.checkouts.some(({ worktree }) => worktree === checkout.worktree)
            ? resources
            : withAdditions(resources, { checkout }),
        known,
      )
    if (next !== known) yield* saveResources(next, before, () => Effect.void)
  })

const order: ReadonlyArray<RescueContent["kind"]> = ["branch_local", "branch_remota", "pasta_trabalho", "worktree"]

/** Brings back all that is held for the story, newest first, overwriting nothing. Safe to repeat. */
export const restoreStory = (story: Story): Cleaning<ReadonlyArray<Restored>> =>
  Effect.gen(function* () {
    yield* (yield* Database).ensureWritable
    yield* holdStoryLock(story)
    const held = (yield* read(listRescues(story))).filter(({ heldAt }) => heldAt !== null)
    if (held.length === 0)
      return yield* problem("nao_encontrado", `não há resgate de ${story.key}`, "veja `orq restaurar --list`")
    if (yield* read(hasLiveClaim(story))) {
      return yield* problem(
        "restauracao_recusada",
        `${story.key} tem uma reivindicação viva do motor`,
        "veja `orq motor status`",
      )
    }
    // Before recursos.json is back, or a daemon would clean the story again after a crash in between.
    const intent = [
      setRestored(story, true),
      dropCleanupCondition(story),
      record("resgate.restaurar", story, { itens: held.length }),
    ]
    yield* write(Effect.all(intent))
    const rescues = held.toSorted((a, b) => order.indexOf(a.content.kind) - order.indexOf(b.content.kind))
    const items = yield* Effect.forEach(rescues, restorePiece)
    yield* recordCheckouts(
      story,
      held.map(({ content }) => content),
    )
    return items
  }).pipe(Effect.scoped)
