import { existsSync, rmSync, statSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Rescue, RescueContent, rescueName } from "../../domain/cleanup/rescue.ts"
import type { OrqError } from "../../domain/errors.ts"
import { timestamp } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { ensureDirectory, onFile, readTextIfExists, writeAtomically } from "../../system/files.ts"
import { entriesOf, storiesUnder, storyFolder } from "./work-folders.ts"

const rescuesRoot = (stateDir: string): string => join(stateDir, "resgates")

export const rescueFolder = (stateDir: string, rescue: Rescue): string =>
  join(rescuesRoot(stateDir), rescueName(rescue))

/** The copy of a worktree's own git directory. */
export const rescueGitFolder = (stateDir: string, rescue: Rescue): string => `${rescueFolder(stateDir, rescue)}.git`

/** Describes a whole rescue to whoever has lost the database. Its modification time is when the rescue was held. */
const manifestFile = (stateDir: string, rescue: Rescue): string => `${rescueFolder(stateDir, rescue)}.json`

const Manifest = Schema.parseJson(RescueContent, { space: 2 })

export const hasManifest = (stateDir: string, rescue: Rescue): boolean => existsSync(manifestFile(stateDir, rescue))

export const writeManifest = (stateDir: string, rescue: Rescue, heldAt: string): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const file = manifestFile(stateDir, rescue)
    yield* ensureDirectory(dirname(file))
    yield* writeAtomically(file, `${Schema.encodeSync(Manifest)(rescue.content)}\n`)
    yield* onFile(file, () => utimesSync(file, new Date(heldAt), new Date(heldAt)))
  })

export const removeManifest = (stateDir: string, rescue: Rescue): Effect.Effect<void, OrqError> => {
  const file = manifestFile(stateDir, rescue)
  return onFile(file, () => {
    if (existsSync(file)) rmSync(file)
  })
}

const manifestName = /^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)-(\d+)\.json$/

const readManifest = ({ project, ref }: StoryRef, folder: string, name: string): Effect.Effect<Rescue, unknown> =>
  Effect.gen(function* () {
    const file = join(folder, name)
    const content = yield* Schema.decodeUnknown(Manifest)(yield* readTextIfExists(file))
    return {
      project,
      ref,
      content,
      id: Number(name.replace(manifestName, "$6")),
      startedAt: name.replace(manifestName, "$1-$2-$3:$4:$5"),
      heldAt: timestamp(yield* onFile(file, () => statSync(file).mtimeMs)),
    }
  })

/** Those of one story, or of all. A manifest that cannot be read hides no other. */
export const rescuesOnDisk = (stateDir: string, story?: StoryRef): Effect.Effect<ReadonlyArray<Rescue>> =>
  Effect.forEach(story ? [story] : storiesUnder(rescuesRoot(stateDir)), (owner) => {
    const folder = storyFolder(rescuesRoot(stateDir), owner)
    const names = entriesOf(folder).filter((name) => manifestName.test(name))
    return Effect.allSuccesses(names.map((name) => readManifest(owner, folder, name)))
  }).pipe(Effect.map(Arr.flatten))
