import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { Git } from "../../adapters/git/git.ts"
import { gitDirOf } from "../../adapters/git/git-dir.ts"
import { listWorktrees, records } from "../../adapters/git/worktree-state.ts"
import {
  type Rescue,
  type RescueContent,
  type Restored,
  refOf,
  restoringLock,
  targetOf,
} from "../../domain/cleanup/rescue.ts"
import type { Checkout } from "../../domain/cleanup/resources.ts"
import { excerpt } from "../../domain/text.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { rescueFolder, rescueGitFolder } from "../../store/cleanup/rescue-files.ts"
import { copyTree, isEmptyDirectory, listTree, removeTree, stateOf } from "../../system/file-tree.ts"
import { ensureDirectory } from "../../system/files.ts"
import { ensurePrivateRoot } from "../../system/roots.ts"
import { worktreePath } from "./observe-checkout.ts"

// Nothing here needs the database.

type Result = Pick<Restored, "state" | "reason">
type Restoring<A = Result> = Effect.Effect<A, ReconcileError, Git>
type WorktreeContent = Extract<RescueContent, { readonly kind: "worktree" }>

const restored: Result = { state: "restaurado" }
const present: Result = { state: "presente" }
const kept = (reason: string): Result => ({ state: "mantido", reason })

/** Nothing is pushed: a remote branch comes back as the local one, if that is missing too. */
const restoreBranch = (rescue: Rescue, { repo, branch }: Checkout, tip: string): Restoring =>
  Effect.gen(function* () {
    const git = yield* Git
    const current = yield* git.commitOf(repo, `refs/heads/${branch}`)
    if (current === tip) return present
    if (current) return kept(`a branch ${branch} está em outro commit; o guardado é ${refOf(rescue)?.name}`)
    yield* git.output(repo, ["update-ref", `refs/heads/${branch}`, tip, ""])
    return restored
  })

const restoreFiles = (folder: string, into: string): Restoring =>
  Effect.gen(function* () {
    const nodes = yield* listTree(folder)
    yield* ensureDirectory(into)
    const { written, occupied } = yield* copyTree(folder, into, nodes)
    if (occupied.length > 0)
      return kept(`já há outra versão de ${excerpt(occupied.join(", "))}; a guardada está em ${folder}`)
    return written > 0 ? restored : present
  })

/** What git gave the new worktree, such as the main checkout's sparse patterns, makes way for what the old one had. */
const restoreGitFiles = (folder: string, worktree: string): Restoring<void> =>
  Effect.gen(function* () {
    const gitDir = gitDirOf(worktree)
    const held = (yield* listTree(folder, ({ path }) => path.includes("/"))).map(({ path }) => path)
    for (const name of new Set([...held, "config.worktree", "info"])) yield* removeTree(join(gitDir, name))
    yield* restoreFiles(folder, gitDir)
  })

/** Writes the index's files that are not there, except for `omitted`. */
const checkOutMissing = (worktree: string, omitted: ReadonlyArray<string>): Restoring<unknown> =>
  Effect.gen(function* () {
    const left = new Set(omitted)
    const missing = (yield* records(worktree, ["ls-files", "--deleted", "-z"])).filter((path) => !left.has(path))
    const options = { stdin: missing.map((path) => `${path}\0`).join(""), timeout: "30 minutes" } as const
    return yield* (yield* Git).output(worktree, ["checkout-index", "--index", "-z", "--stdin"], options)
  })

/** Fills a worktree that was added empty. Safe to repeat. */
const fillWorktree = (
  stateDir: string,
  rescue: Rescue,
  { checkout, tip, index, changed }: WorktreeContent,
): Restoring =>
  Effect.gen(function* () {
    const git = yield* Git
    const path = worktreePath(checkout)
    const [folder, gitFolder] = [rescueFolder(stateDir, rescue), rescueGitFolder(stateDir, rescue)]
    // A rescue by release 1.0.0 has no copy of the git directory.
    const hasGitFiles = existsSync(gitFolder)
    if (hasGitFiles) yield* restoreGitFiles(gitFolder, path)
    if ((yield* git.commitOf(path, "HEAD")) !== tip) {
      yield* git.output(path, ["read-tree", "HEAD"])
      yield* checkOutMissing(path, [])
      yield* restoreFiles(folder, path)
      return kept(`a branch ${checkout.branch} já não está em ${tip}; os arquivos estão em ${folder}`)
    }
    if (!hasGitFiles) yield* git.output(path, ["read-tree", index ?? tip])
    const files = yield* restoreFiles(folder, path)
    yield* checkOutMissing(path, changed)
    return files.state === "mantido" ? files : restored
  })

const restoreWorktree = (stateDir: string, rescue: Rescue, content: WorktreeContent): Restoring =>
  Effect.gen(function* () {
    const git = yield* Git
    const { checkout, tip } = content
    const { repo, branch } = checkout
    const path = worktreePath(checkout)
    const folder = rescueFolder(stateDir, rescue)
    const holder = (yield* listWorktrees(repo)).find((each) => each.branch === branch)
    if ((yield* stateOf(path)) !== "missing" && !(yield* isEmptyDirectory(path))) {
      if (holder?.path !== path) return kept(`há outra coisa nesse caminho; os arquivos estão em ${folder}`)
      if (holder.lock !== restoringLock) return yield* restoreFiles(folder, path)
    } else {
      if (holder && holder.path !== path)
        return kept(`a branch ${branch} está em uso em ${holder.path}; os arquivos estão em ${folder}`)
      yield* restoreBranch(rescue, checkout, tip)
      // With no checkout, no hook runs. The lock comes with the worktree, and tells the next run that it is unfinished.
      const add = ["worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", restoringLock]
      // Git still lists a worktree whose folder was deleted by hand.
      yield* git.output(repo, [...add, ...(holder ? ["--force", "--force"] : []), "--", path, branch])
    }
    const result = yield* fillWorktree(stateDir, rescue, content)
    return yield* Effect.as(git.output(repo, ["worktree", "unlock", "--", path]), result)
  })

const restoreOne = (stateDir: string, rescue: Rescue): Restoring => {
  const { content } = rescue
  switch (content.kind) {
    case "pasta_tmp":
    case "pasta_trabalho":
      return Effect.zipRight(
        ensurePrivateRoot(dirname(dirname(content.path))),
        restoreFiles(rescueFolder(stateDir, rescue), content.path),
      )
    case "worktree":
      return restoreWorktree(stateDir, rescue, content)
    case "branch_local":
      return restoreBranch(rescue, content.checkout, content.tip)
    case "branch_remota":
      return Effect.map(restoreBranch(rescue, content.checkout, content.tip), (result) => ({
        reason: "só como branch local: nada é enviado ao remoto",
        ...result,
      }))
  }
}

const order: ReadonlyArray<RescueContent["kind"]> = [
  "branch_local",
  "branch_remota",
  "pasta_trabalho",
  "pasta_tmp",
  "worktree",
]

/** Brings back rescues that come newest first, overwriting nothing. Safe to repeat. For the holder of the story's lock. */
export const bringBack = (
  stateDir: string,
  rescues: ReadonlyArray<Rescue>,
): Effect.Effect<ReadonlyArray<Restored>, never, Git> =>
  Effect.forEach(
    rescues.toSorted((a, b) => order.indexOf(a.content.kind) - order.indexOf(b.content.kind)),
    (rescue) =>
      restoreOne(stateDir, rescue).pipe(
        Effect.catchAll(({ message }) => Effect.succeed<Result>({ state: "falhou", reason: message })),
        Effect.map((result) => ({ kind: rescue.content.kind, target: targetOf(rescue.content), ...result })),
      ),
  )
