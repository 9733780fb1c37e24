import { createHash } from "node:crypto"
import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { Git } from "../../adapters/git/git.ts"
import type { Removal } from "../../domain/cleanup/planned-item.ts"
import {
  hasFiles,
  maxRescueBytes,
  type Rescue,
  type RescueContent,
  refOf,
  rescueName,
} from "../../domain/cleanup/rescue.ts"
import { problem } from "../../domain/errors.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { forgetRescue, listRescues, markHeld, markPartial, startRescue } from "../../store/cleanup/rescues.ts"
import { Database, read } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { copyTree, listTree, removeTree, stateOf, type TreeListing } from "../../system/file-tree.ts"
import { ensureDirectory } from "../../system/files.ts"
import type { Cleaning } from "./services.ts"

export const rescueFolder = (stateDir: string, rescue: Rescue): string => join(stateDir, "resgates", rescueName(rescue))

interface Original {
  readonly content: RescueContent
  readonly files?: TreeListing & { readonly root: string }
}

const filesOf = (
  root: string,
  entries: ReadonlyArray<string>,
  except?: ReadonlyArray<string>,
): Cleaning<Original["files"]> =>
  Effect.flatMap(listTree(root, entries, { maxBytes: maxRescueBytes, except }), (listing) =>
    listing.bytes > maxRescueBytes
      ? problem("limpeza_falhou", `há mais de 1 GiB a guardar em ${root}; tire de lá o que for grande`)
      : Effect.succeed({ ...listing, root }),
  )

/** Undefined for what cannot be brought back, or is meant to be thrown away. */
const originalOf = (removal: Removal): Cleaning<Original | undefined> =>
  Effect.gen(function* () {
    switch (removal.kind) {
      case "branch_local":
      case "branch_remota":
        return { content: removal }
      case "pasta_trabalho": {
        const { path, worktrees } = removal
        return { content: { kind: "pasta_trabalho", path }, files: yield* filesOf(path, ["."], worktrees) } as const
      }
      case "worktree": {
        const { checkout, path, tip, changed, ignored } = removal
        const index = changed.length === 0 ? null : yield* (yield* Git).output(path, ["write-tree"])
        const present = yield* Effect.filter(changed, (each) =>
          Effect.map(stateOf(join(path, each)), (state) => state !== "missing"),
        )
        const content: RescueContent = { kind: "worktree", checkout, tip, index, changed }
        return { content, files: yield* filesOf(path, [...present, ...ignored]) }
      }
      default:
        return undefined
    }
  })

const fingerprintOf = ({ content, files }: Original): string => {
  const versions = files?.nodes.map(({ path, stats }) =>
    stats.isDirectory() ? path : [path, stats.size, stats.ctimeMs],
  )
  return createHash("sha256")
    .update(JSON.stringify([content, versions]))
    .digest("hex")
}

/** Whether someone has left its ref and its folder alone. */
const isIntact = (rescue: Rescue): Cleaning<boolean> =>
  Effect.gen(function* () {
    if (hasFiles(rescue.content) && !existsSync(rescueFolder((yield* Database).stateDir, rescue))) return false
    const ref = refOf(rescue)
    if (ref === undefined) return true
    return (yield* (yield* Git).run(ref.repo, ["rev-parse", "--verify", "-q", ref.name])).stdout.trim() === ref.object
  })

/** `tell` shares the transaction that forgets it. */
export const dropRescue = (rescue: Rescue, tell: Query<void> = Effect.void): Cleaning<void> =>
  Effect.gen(function* () {
    const database = yield* Database
    // From here on it is no longer something to restore from.
    yield* database.writeQuietly(markPartial(rescue))
    const ref = refOf(rescue)
    const git = yield* Git
    const inRepository = ref && (yield* git.run(ref.repo, ["rev-parse", "--verify", "-q", ref.name])).exitCode === 0
    if (inRepository) yield* git.output(ref.repo, ["update-ref", "-d", ref.name])
    yield* removeTree(rescueFolder(database.stateDir, rescue))
    yield* database.writeQuietly(Effect.zipRight(forgetRescue(rescue), tell))
  })

const copy = (rescue: Rescue, files: Original["files"]): Cleaning<void> =>
  Effect.gen(function* () {
    const ref = refOf(rescue)
    // The empty old value makes git refuse to replace a ref.
    if (ref) yield* (yield* Git).output(ref.repo, ["update-ref", ref.name, ref.object, ""])
    if (files === undefined) return
    const folder = rescueFolder((yield* Database).stateDir, rescue)
    yield* ensureDirectory(folder)
    const [lost] = (yield* copyTree(files.root, folder, files.nodes)).occupied
    if (lost !== undefined) return yield* problem("limpeza_falhou", `${join(files.root, lost)} não pôde ser copiado`)
  })

/**
 * Makes sure that what the removal would take is held as it is now. Whatever has changed since an earlier rescue gets
 * a new one beside it; nothing held is ever replaced. For the holder of the story's lock.
 */
export const holdRescue = (story: StoryRef, removal: Removal): Cleaning<void> =>
  Effect.gen(function* () {
    const original = yield* originalOf(removal)
    if (original === undefined) return
    const { writeQuietly } = yield* Database
    const fingerprint = fingerprintOf(original)
    const earlier = yield* read(listRescues(story))
    for (const rescue of earlier) if (rescue.heldAt === null) yield* dropRescue(rescue)
    const same = earlier.find((each) => each.heldAt !== null && each.fingerprint === fingerprint)
    if (same && (yield* isIntact(same))) return yield* writeQuietly(markHeld(same))

    const rescue = yield* writeQuietly(startRescue(story, original.content, fingerprint))
    yield* copy(rescue, original.files).pipe(
      Effect.tapError(() => Effect.ignore(dropRescue(rescue))),
      // Each attempt has a name of its own, which would make the same failure look new.
      Effect.mapError(({ message }) => problem("limpeza_falhou", message.replaceAll(rescueName(rescue), "…"))),
    )
    yield* writeQuietly(markHeld(rescue))
  })
