import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Git } from "../../adapters/git/git.ts"
import { gitDirOf } from "../../adapters/git/git-dir.ts"
import { onlyInReflog, privateRefTargets } from "../../adapters/git/reachability.ts"
import type { BranchRemoval, Removal, WorktreeRemoval } from "../../domain/cleanup/planned-item.ts"
import {
  hasFiles,
  type Rescue,
  type RescueContent,
  type RescueRef,
  refsOf,
  rescueName,
} from "../../domain/cleanup/rescue.ts"
import { problem } from "../../domain/errors.ts"
import { currentTimestamp } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { removeManifest, rescueFolder, rescueGitFolder, writeManifest } from "../../store/cleanup/rescue-files.ts"
import { forgetRescue, listRescues, setHeldAt, startRescue } from "../../store/cleanup/rescues.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { copyTree, listTree, nodesAt, removeTree, type TreeNode } from "../../system/file-tree.ts"
import { ensureDirectory } from "../../system/files.ts"
import type { Cleaning } from "./services.ts"

interface Files {
  readonly root: string
  readonly nodes: ReadonlyArray<TreeNode>
}

interface Original {
  readonly content: RescueContent
  readonly files?: Files
  readonly gitFiles?: Files
}

/** What ties a git directory to its worktree, or lasts only as long as a command. A new worktree gets its own. */
const isTransient = ({ path }: TreeNode): boolean => /^(HEAD|gitdir|commondir|locked|[^/]*\.lock)$/.test(path)

const unlessEmpty = (objects: ReadonlyArray<string>): ReadonlyArray<string> | undefined =>
  objects.length > 0 ? [...new Set(objects)] : undefined

const ofWorktree = ({ checkout, path, tip, merged, changed, unseen, held }: WorktreeRemoval): Cleaning<Original> =>
  Effect.gen(function* () {
    const index = changed.length === 0 ? null : yield* (yield* Git).output(path, ["write-tree"])
    const { commits, takenBack } = yield* onlyInReflog(path, "HEAD")
    const objects = unlessEmpty([...commits, ...(yield* privateRefTargets(path))])
    const history = { tip, merged, objects, takenBack: unlessEmpty(takenBack) }
    const gitDir = gitDirOf(path)
    return {
      content: { kind: "worktree", checkout, ...history, index, changed: [...changed, ...unseen] },
      files: { root: path, nodes: yield* nodesAt(path, held) },
      gitFiles: { root: gitDir, nodes: yield* listTree(gitDir, isTransient) },
    }
  })

const ofLocalBranch = (removal: BranchRemoval): Cleaning<Original> =>
  Effect.map(
    onlyInReflog(removal.checkout.repo, `refs/heads/${removal.checkout.branch}`),
    ({ commits, takenBack }) => ({
      content: { ...removal, objects: unlessEmpty(commits), takenBack: unlessEmpty(takenBack) },
    }),
  )

/** Undefined for what cannot be brought back, or has nothing to bring. */
const originalOf = (removal: Removal): Cleaning<Original | undefined> =>
  Effect.gen(function* () {
    switch (removal.kind) {
      case "worktree":
        return yield* ofWorktree(removal)
      case "branch_local":
        return yield* ofLocalBranch(removal)
      case "branch_remota":
        return { content: removal }
      case "pasta_tmp":
      case "pasta_trabalho": {
        const { kind, path, held } = removal
        return held.length === 0
          ? undefined
          : { content: { kind, path }, files: { root: path, nodes: yield* nodesAt(path, held) } }
      }
      default:
        return undefined
    }
  })

const fingerprintOf = ({ content, files, gitFiles }: Original): string => {
  const versions = [files, gitFiles].map((each) =>
    each?.nodes.map(({ path, stats }) => (stats.isDirectory() ? path : [path, stats.size, stats.ctimeMs])),
  )
  return createHash("sha256")
    .update(JSON.stringify([content, versions]))
    .digest("hex")
}

/** Those of its refs that are in the repository. */
const presentRefs = (rescue: Rescue): Cleaning<ReadonlyArray<RescueRef>> =>
  Effect.flatMap(Git, (git) =>
    Effect.filter(refsOf(rescue), ({ repo, name, object }) =>
      Effect.map(git.run(repo, ["rev-parse", "--verify", "-q", name]), ({ stdout }) => stdout.trim() === object),
    ),
  )

/** Whether someone has left its refs and its folder alone. */
const isIntact = (rescue: Rescue): Cleaning<boolean> =>
  Effect.gen(function* () {
    if (hasFiles(rescue.content) && !existsSync(rescueFolder((yield* Database).stateDir, rescue))) return false
    return (yield* presentRefs(rescue)).length === refsOf(rescue).length
  })

/** `tell` shares the transaction that forgets it. */
export const dropRescue = (rescue: Rescue, tell: Query<void> = Effect.void): Cleaning<void> =>
  Effect.gen(function* () {
    const { stateDir, writeQuietly } = yield* Database
    // From here on it is no longer something to restore from.
    yield* removeManifest(stateDir, rescue)
    yield* writeQuietly(setHeldAt(rescue, null))
    for (const { repo, name } of yield* presentRefs(rescue))
      yield* (yield* Git).output(repo, ["update-ref", "-d", name])
    yield* removeTree(rescueFolder(stateDir, rescue))
    yield* removeTree(rescueGitFolder(stateDir, rescue))
    yield* writeQuietly(Effect.zipRight(forgetRescue(rescue), tell))
  })

const copyFiles = (files: Files | undefined, folder: string): Cleaning<void> =>
  Effect.gen(function* () {
    if (files === undefined) return
    yield* ensureDirectory(folder)
    const [lost] = (yield* copyTree(files.root, folder, files.nodes)).occupied
    if (lost !== undefined) return yield* problem("limpeza_falhou", `${join(files.root, lost)} não pôde ser copiado`)
  })

const copy = (rescue: Rescue, { files, gitFiles }: Original): Cleaning<void> =>
  Effect.gen(function* () {
    const { stateDir } = yield* Database
    // The empty old value makes git refuse to replace a ref.
    for (const { repo, name, object } of refsOf(rescue))
      yield* (yield* Git).output(repo, ["update-ref", name, object, ""])
    yield* copyFiles(files, rescueFolder(stateDir, rescue))
    yield* copyFiles(gitFiles, rescueGitFolder(stateDir, rescue))
  })

/** The rescue is whole, and its days count from now. */
const markHeld = (rescue: Rescue): Cleaning<void> =>
  Effect.gen(function* () {
    const { stateDir, writeQuietly } = yield* Database
    const now = yield* currentTimestamp
    yield* writeManifest(stateDir, rescue, now)
    yield* writeQuietly(setHeldAt(rescue, now))
  })

/**
 * Makes sure that what the removal would take is held as it is now. Whatever has changed since an earlier rescue gets
 * a new one beside it; nothing held is ever replaced. For the holder of the story's lock.
 */
export const holdRescue = (story: StoryRef, removal: Removal): Cleaning<void> =>
  Effect.gen(function* () {
    const original = yield* originalOf(removal)
    if (original === undefined) return
    const fingerprint = fingerprintOf(original)
    const earlier = yield* listRescues(story)
    for (const rescue of earlier) if (rescue.heldAt === null) yield* dropRescue(rescue)
    const same = earlier.find((each) => each.heldAt !== null && each.fingerprint === fingerprint)
    if (same && (yield* isIntact(same))) return yield* markHeld(same)

    const rescue = yield* (yield* Database).writeQuietly(startRescue(story, original.content, fingerprint))
    yield* Effect.zipRight(copy(rescue, original), markHeld(rescue)).pipe(
      Effect.tapError(() => Effect.ignore(dropRescue(rescue))),
      // Each attempt has a name of its own, which would make the same failure look new.
      Effect.mapError(({ message }) => problem("limpeza_falhou", message.replaceAll(rescueName(rescue), "…"))),
    )
  })
