import { copyFileSync, existsSync, openSync, readSync, type Stats, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { onFile } from "../../system/files.ts"
import { resolveLinks } from "../../system/links.ts"
import { holdInitLock, moveIntoPlace, stagingFileFor } from "./file.ts"

/** The byte of SQLite's header that is 2 in WAL mode. */
const writeVersionOffset = 18

const statIfSame = (path: string, { ino, dev }: Stats): Stats | undefined => {
  const now = statSync(path, { throwIfNoEntry: false })
  return now?.ino === ino && now.dev === dev ? now : undefined
}

/** Waits until whoever writes the file seems to have finished. Undefined if `path` names another file by then. */
const onceWritten = (path: string, opened: Stats): Effect.Effect<Stats | undefined, OrqError> =>
  Effect.gen(function* () {
    const look = onFile(path, () => statIfSame(path, opened))
    const before = yield* look
    if (before === undefined) return undefined
    // Real time: it is another program that is being waited for.
    yield* Effect.promise(() => new Promise((resume) => setTimeout(resume, 200)))
    const after = yield* look
    return after?.mtimeMs === before.mtimeMs ? after : yield* onceWritten(path, opened)
  })

/**
 * Moves what was written over the opened file to a file of its own, with no log. Otherwise closing the connection
 * would write the old database's last pages into it.
 */
const detachOverwritten = (path: string, opened: Stats): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    yield* holdInitLock(path, "exclusive")
    if (!(yield* onceWritten(path, opened))?.size) return
    const staged = yield* stagingFileFor(path)
    yield* onFile(path, () => copyFileSync(path, staged))
    yield* moveIntoPlace(staged, path)
  }).pipe(Effect.scoped)

export interface OpenedFile {
  /** Whether its path still names it, and it is still the same database. */
  readonly isCurrent: Effect.Effect<boolean, OrqError>
  /** For before the connection closes, if it is not. */
  readonly detach: Effect.Effect<void, OrqError>
}

/** `cp` keeps a file's inode, so it is told by the moment at which the file is empty, or by a header that has no log. */
export const trackFile = (path: string, opened: Stats): OpenedFile => {
  let { mtimeMs } = opened
  let wasOverwritten = false
  // Never closed, as that would drop this process's SQLite locks on the file.
  let descriptor: number | undefined

  const disownsLog = (): boolean => {
    const version = Buffer.alloc(1)
    descriptor ??= openSync(path, "r")
    readSync(descriptor, version, 0, 1, writeVersionOffset)
    return version[0] !== 2 && existsSync(`${resolveLinks(path)}-wal`)
  }
  const check = (): boolean => {
    const now = statIfSame(path, opened)
    if (now === undefined) return false
    // Only a checkpoint writes to the file itself, so the header is seldom read.
    wasOverwritten ||= now.size === 0 || (now.mtimeMs !== mtimeMs && disownsLog())
    mtimeMs = now.mtimeMs
    return !wasOverwritten
  }
  return {
    isCurrent: onFile(path, check, "estado_indisponivel"),
    detach: Effect.suspend(() => (wasOverwritten ? detachOverwritten(path, opened) : Effect.void)),
  }
}
