import * as Effect from "effect/Effect"
import type { Contents } from "../../adapters/forge/dialect.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { epicDocuments, fitsBeside, ownDocuments, type SpecFile } from "../../domain/specs/files.ts"
import { parentOf, type TreeEntry } from "../../domain/specs/folder.ts"

/** The documents of a spec at one commit, in the order in which pages show them; none if its folder has none. */
export const downloadSpec = (
  { list, read }: Contents,
  folder: string,
  sha: string,
): Effect.Effect<ReadonlyArray<SpecFile>, SourceFailure> =>
  Effect.gen(function* () {
    const files: Array<SpecFile> = []
    const add = (role: SpecFile["role"], { path, id, size: listed }: TreeEntry): Effect.Effect<void, SourceFailure> =>
      Effect.gen(function* () {
        const bytes = listed === undefined || fitsBeside(files, listed) ? yield* read(id) : undefined
        const size = bytes?.length ?? listed ?? 0
        const tooLarge = !fitsBeside(files, size)
        files.push({ path, role, size, tooLarge, content: tooLarge ? "" : new TextDecoder().decode(bytes) })
      })

    for (const entry of ownDocuments(yield* list(sha, folder, { recursive: false }))) yield* add("pasta", entry)
    const parent = parentOf(folder)
    if (files.length === 0 || parent === "") return files

    const { mentionedPaths } = yield* Effect.promise(() => import("../../domain/specs/mentions.ts"))
    const shared = epicDocuments(yield* list(sha, parent, { recursive: false }), mentionedPaths(files))
    for (const entry of shared) yield* add("epico", entry)
    return files
  })
