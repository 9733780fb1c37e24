import { chmodSync, closeSync, fsyncSync, lstatSync, openSync, renameSync, rmSync, type Stats, statSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { type OrqError, problem } from "../../domain/errors.ts"
import { onFile } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { resolveLinks } from "../../system/links.ts"
import { patience } from "./connection.ts"

// Nothing here opens a database in use: closing any descriptor of a file drops the process's SQLite locks on it.

export const databaseFile = (stateDir: string): string => join(stateDir, "central.db")

const logsOf = (path: string): ReadonlyArray<string> => [`${path}-wal`, `${path}-shm`, `${path}-journal`]

/** Shared while opening the file, and exclusive while creating, migrating or replacing it. */
export const holdInitLock = (path: string, mode: "shared" | "exclusive"): Effect.Effect<void, OrqError, Scope.Scope> =>
  holdLock(`${path}.init.lock`, {
    shared: mode === "shared",
    wait: patience,
    unavailable: "estado_indisponivel",
    onBusy: () => problem("banco_ocupado", `outro processo segura a abertura de ${path}`),
  })

/** A link to nowhere counts as there: its target may be a disk that is not mounted. */
export const isPresent = (path: string): Effect.Effect<boolean, OrqError> =>
  onFile(path, () => lstatSync(path, { throwIfNoEntry: false }) !== undefined, "estado_indisponivel")

export const emptied = (path: string): OrqError => problem("banco_corrompido", `${path} está vazio`)

/** To be called before connecting, as SQLite would take an empty file for a new database and delete its log. */
export const inspect = (path: string): Effect.Effect<Stats, OrqError> =>
  Effect.filterOrFail(
    onFile(path, () => statSync(path), "estado_indisponivel"),
    (stats) => stats.size > 0 || !stats.isFile(),
    () => emptied(path),
  )

/** For a file that another program made. SQLite gives later logs the database's own mode. */
export const makePrivate = (path: string, stats: Stats): Effect.Effect<void> =>
  stats.isFile() && (stats.mode & 0o077) !== 0
    ? Effect.forEach(
        [path, ...logsOf(resolveLinks(path))],
        // A log may not exist, and only a file's owner may change its mode.
        (file) => Effect.ignore(Effect.try(() => chmodSync(file, stats.mode & 0o700))),
        { discard: true },
      )
    : Effect.void

const removeAll = (files: ReadonlyArray<string>): void => {
  for (const file of files) rmSync(file, { force: true })
}

/** An empty private file in which to build a database, gone when the scope closes. The caller's lock guards its name. */
export const stagingFile = (path: string): Effect.Effect<string, OrqError, Scope.Scope> => {
  const clear = (): void => removeAll([path, ...logsOf(path)])
  const create = (): string => {
    clear()
    closeSync(openSync(path, "wx", 0o600))
    return path
  }
  return Effect.acquireRelease(onFile(path, create, "estado_indisponivel"), () => Effect.ignore(Effect.try(clear)))
}

/** Beside the real file, so that a rename can reach it. */
export const stagingFileFor = (path: string): Effect.Effect<string, OrqError, Scope.Scope> =>
  stagingFile(`${resolveLinks(path)}.tmp`)

const flush = (path: string): void => {
  const descriptor = openSync(path, "r")
  try {
    fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

/** Puts a whole, closed database at `path`. An earlier one's log goes first: SQLite would replay it over the new file. */
export const moveIntoPlace = (staged: string, path: string): Effect.Effect<void, OrqError> =>
  onFile(
    path,
    () => {
      const target = resolveLinks(path)
      flush(staged)
      removeAll(logsOf(target))
      renameSync(staged, target)
      flush(dirname(target))
    },
    "estado_indisponivel",
  )
