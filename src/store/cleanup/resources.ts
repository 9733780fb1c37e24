import { existsSync, fstatSync, rmSync, statSync } from "node:fs"
import { dirname, join, resolve } from "node:path"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import {
  type Additions,
  formatResources,
  noResources,
  parseAs,
  parseResources,
  Resources,
  type ResourcesDocument,
  withAdditions,
} from "../../domain/cleanup/resources.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { type StoryRef, shortId, storyKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import {
  decodeText,
  ensureDirectory,
  onFile,
  readBytesIfExists,
  readTextIfExists,
  writeAtomically,
} from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { ensurePrivateRoot, exposureOf } from "../../system/roots.ts"
import { Settings } from "../../system/settings.ts"
import { Database } from "../db/database.ts"
import type { Query } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { markAsUsed } from "./folder-users.ts"
import { resourcesFile, storyFolder } from "./work-folders.ts"

/** Derived from the roots and the story's key. A file never supplies a path. */
export interface StoryPaths {
  readonly workRoot: string
  readonly tmpRoot: string
  readonly workFolder: string
  readonly tmpFolder: string
  readonly file: string
}

/** The default temporary root of release 1.0.0, which all users and Centrals shared. */
export const formerTmpRoot = "/tmp/orq"

/** A story that was given a folder there keeps it until it is cleaned. */
const keepsFormerTmpRoot = (workRoot: string, story: StoryRef): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    const folder = storyFolder(formerTmpRoot, story)
    if (!existsSync(folder) || (yield* exposureOf(formerTmpRoot))) return false
    return (yield* readTextIfExists(resourcesFile(workRoot, story)))?.includes(JSON.stringify(folder)) === true
  }).pipe(Effect.orElseSucceed(() => false))

export const storyPaths = (story: StoryRef): Effect.Effect<StoryPaths, OrqError, Settings> =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const workRoot = yield* settings.workRoot
    const isFormer = settings.origin("ORQ_TMP_DIR") === "padrão" && (yield* keepsFormerTmpRoot(workRoot, story))
    const tmpRoot = isFormer ? formerTmpRoot : yield* settings.tmpRoot
    return {
      workRoot,
      tmpRoot,
      workFolder: storyFolder(workRoot, story),
      tmpFolder: storyFolder(tmpRoot, story),
      file: resourcesFile(workRoot, story),
    }
  })

/**
 * Excludes cleaning, restoring and recording from one another. The lock lies beside the folder that it guards, and is
 * deleted by a holder that leaves no such folder.
 */
export const holdStoryLock = (
  story: StoryRef,
  wait: Duration.DurationInput = "2 minutes",
): Effect.Effect<void, OrqError, Settings | Scope.Scope> =>
  Effect.gen(function* () {
    const { workFolder } = yield* storyPaths(story)
    const file = join(dirname(workFolder), `.${shortId(story)}.lock`)
    yield* ensureDirectory(dirname(file))
    const descriptor = yield* holdLock(file, {
      wait,
      onBusy: () => problem("limpeza_em_andamento", `outro processo está mexendo nos recursos de ${storyKey(story)}`),
    })
    // A file that was deleted while we waited for it excludes nobody.
    if ((yield* onFile(file, () => fstatSync(descriptor))).nlink === 0) return yield* holdStoryLock(story, wait)
    yield* Effect.addFinalizer(() => Effect.ignore(onFile(file, () => existsSync(workFolder) || rmSync(file))))
  })

export interface StoredResources extends ResourcesDocument {
  readonly content: string
}

const maxFileBytes = 1024 * 1024

/** Undefined if the story has no `recursos.json`. */
export const readResources = (story: StoryRef): Effect.Effect<StoredResources | undefined, OrqError, Settings> =>
  Effect.gen(function* () {
    const { file } = yield* storyPaths(story)
    const size = yield* onFile(file, () => statSync(file, { throwIfNoEntry: false })?.size ?? 0)
    if (size > maxFileBytes) return yield* problem("recursos_invalido", `${file}: passa do limite de 1 MiB`)
    const bytes = yield* readBytesIfExists(file)
    if (bytes === undefined) return undefined
    const content = decodeText(bytes)
    return { ...(yield* parseResources(content, story, file)), content }
  })

export interface RecordedResources extends StoryPaths {
  readonly resources: Resources
}

/** For the holder of the story's lock. The file is written last in the transaction, so a failure leaves no event. */
export const saveResources = (
  next: Resources,
  before: StoredResources | undefined,
  tell: (saved: RecordedResources) => Query<void>,
): Effect.Effect<RecordedResources, OrqError, Settings | Database> =>
  Effect.gen(function* () {
    const paths = yield* storyPaths(next)
    const { workFolder, tmpFolder, file } = paths
    const saved = {
      ...paths,
      resources: yield* parseAs(Schema.typeSchema(Resources))({ ...next, workFolder, tmpFolder }),
    }
    yield* Effect.forEach([paths.workRoot, paths.tmpRoot], ensurePrivateRoot)
    yield* Effect.forEach([workFolder, tmpFolder], (folder) =>
      Effect.zipRight(ensureDirectory(folder), markAsUsed(folder)),
    )
    const onDisk = writeAtomically(file, formatResources(saved.resources, before?.written))
    yield* (yield* Database).write(Effect.zipRight(tell(saved), onDisk))
    return saved
  })

/**
 * Adds to the story's `recursos.json`, creating it and the story's two folders if need be. Safe to repeat.
 * It waits up to two minutes for a cleanup under way. `alongside` shares its transaction.
 */
export const recordResources = (
  story: Pick<Story, "project" | "ref" | "waveId">,
  additions: Additions,
  alongside: Query<unknown> = Effect.void,
): Effect.Effect<RecordedResources & { readonly previous: Resources | undefined }, OrqError, Settings | Database> =>
  Effect.gen(function* () {
    yield* (yield* Database).ensureWritable
    yield* holdStoryLock(story)
    const before = yield* readResources(story)
    const { checkout } = additions
    const next = withAdditions(before?.resources ?? noResources(story), {
      ...additions,
      checkout: checkout && { ...checkout, repo: resolve(checkout.repo), worktree: resolve(checkout.worktree) },
    })
    const saved = yield* saveResources(next, before, ({ file, resources }) =>
      record("recursos.gravar", story, {
        arquivo: file,
        repos: resources.checkouts.length,
        panes: resources.panes.length,
        aprovados: Object.keys(resources.approved ?? {}).length,
      }).pipe(Effect.zipLeft(alongside)),
    )
    return { ...saved, previous: before?.resources }
  }).pipe(Effect.scoped)
