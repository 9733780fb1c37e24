import { existsSync, rmSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type { OtherCentral } from "../../domain/cleanup/facts.ts"
import type { OrqError } from "../../domain/errors.ts"
import { onFile, readTextIfExists, writeAtomically } from "../../system/files.ts"
import { Settings } from "../../system/settings.ts"
import { centralId, readCentralId } from "./central-id.ts"
import { entriesOf } from "./work-folders.ts"

// Two Centrals with one root derive one folder for their stories of the same number. Each leaves a marker beside it.

const markerPrefix = (folder: string): string => join(dirname(folder), `.${basename(folder)}.central-`)

export const markAsUsed = (folder: string): Effect.Effect<void, OrqError, Settings> =>
  Effect.gen(function* () {
    const marker = markerPrefix(folder) + (yield* centralId)
    if (!existsSync(marker)) yield* writeAtomically(marker, yield* (yield* Settings).stateDir)
  })

const markersOf = (folder: string): ReadonlyArray<string> =>
  entriesOf(dirname(folder))
    .map((name) => join(dirname(folder), name))
    .filter((path) => path.startsWith(markerPrefix(folder)))

export const dropMarkers = (folder: string): Effect.Effect<void, OrqError> =>
  onFile(dirname(folder), () => {
    for (const marker of markersOf(folder)) rmSync(marker, { force: true })
  })

/** The marker of a Central that no longer exists does not count. */
export const otherCentralUsing = (folder: string): Effect.Effect<OtherCentral | undefined, OrqError, Settings> =>
  Effect.gen(function* () {
    const own = yield* centralId
    for (const marker of markersOf(folder)) {
      const id = marker.slice(markerPrefix(folder).length)
      const stateDir = id === own ? undefined : yield* readTextIfExists(marker)
      if (stateDir && (yield* Effect.orElseSucceed(readCentralId(stateDir), () => id)) === id)
        return { stateDir, marker }
    }
    return undefined
  })
