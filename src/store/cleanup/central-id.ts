import { linkSync, rmSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { type StoryLabels, storyLabels } from "../../domain/cleanup/labels.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { Story } from "../../domain/waves/story.ts"
import { codeOf, ensureDirectory, onFile, readTextIfExists, writeAtomically } from "../../system/files.ts"
import { Settings } from "../../system/settings.ts"

const idFile = (stateDir: string): string => join(stateDir, "central.id")

/** Undefined if that state directory has never needed one. */
export const readCentralId = (stateDir: string): Effect.Effect<string | undefined, OrqError> =>
  Effect.map(readTextIfExists(idFile(stateDir)), (text) => text?.trim())

/**
 * Tells this Central from the others that share a Docker engine or a folder. It is made on first use, and kept beside
 * the database so that it outlives a lost one.
 */
export const centralId: Effect.Effect<string, OrqError, Settings> = Effect.gen(function* () {
  const stateDir = yield* (yield* Settings).stateDir
  const known = yield* readCentralId(stateDir)
  if (known !== undefined) return known
  const id = crypto.randomUUID().slice(-12)
  const file = idFile(stateDir)
  const draft = `${file}.${id}`
  yield* ensureDirectory(stateDir)
  yield* writeAtomically(draft, `${id}\n`)
  // Unlike a rename, a link fails if another process came first.
  yield* onFile(file, () => {
    try {
      linkSync(draft, file)
    } catch (thrown) {
      if (codeOf(thrown) !== "EEXIST") throw thrown
    } finally {
      rmSync(draft)
    }
  })
  return (yield* readCentralId(stateDir)) ?? id
})

/** The labels that a story's worker puts on what it creates in Docker. */
export const dockerLabels = (story: Pick<Story, "key" | "waveId">): Effect.Effect<StoryLabels, OrqError, Settings> =>
  Effect.map(centralId, (id) => storyLabels(story, id))
