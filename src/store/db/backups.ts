import { existsSync, readdirSync, renameSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { type Backup, type BackupReason, backupName, displacedBy, readBackupName } from "../../domain/db/backup.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { timestamp } from "../../domain/time.ts"
import { ensureDirectory, onFile } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { patience, peek } from "./connection.ts"
import { databaseFile, emptied, inspect, moveIntoPlace, stagingFile } from "./file.ts"
import { readVersions } from "./migration-tracks.ts"
import { execute } from "./query.ts"

export const backupFolder = (stateDir: string): string => join(stateDir, "copias")

/** Newest first. The folder is the only record, so the list is there when the database is not. */
export const listBackups = (stateDir: string): Effect.Effect<ReadonlyArray<Backup>, OrqError> => {
  const folder = backupFolder(stateDir)
  return onFile(folder, () =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .sort()
      .reverse()
      .flatMap((name) => {
        const file = join(folder, name)
        const facts = readBackupName(name)
        const stats = facts && statSync(file, { throwIfNoEntry: false })
        return facts && stats ? [{ name, file, ...facts, bytes: stats.size }] : []
      }),
  )
}

/** Writes one instant of a database, log included, into an empty file. It reads every row, so damage fails it. */
export const copyDatabase = (source: string, target: string): Effect.Effect<void, OrqError> =>
  Effect.zipRight(
    inspect(source),
    peek(
      source,
      Effect.flatMap(readVersions, ({ central }) =>
        central.version === 0 ? emptied(source) : execute`VACUUM INTO ${target}`,
      ),
    ),
  )

/** Older copies go only once the new one is whole and on the disk. */
export const takeBackup = (stateDir: string, reason: BackupReason): Effect.Effect<Backup, OrqError> =>
  Effect.gen(function* () {
    const folder = backupFolder(stateDir)
    yield* ensureDirectory(folder, "estado_indisponivel")
    yield* holdLock(join(stateDir, "copias.lock"), {
      wait: patience,
      onBusy: () => problem("banco_ocupado", "outro processo está copiando o banco"),
    })
    const earlier = yield* listBackups(stateDir)
    const staged = yield* stagingFile(join(folder, ".copia.tmp"))
    yield* copyDatabase(databaseFile(stateDir), staged)

    const millis = yield* Clock.currentTimeMillis
    const name = backupName(millis, reason)
    const file = join(folder, name)
    yield* moveIntoPlace(staged, file)
    for (const old of displacedBy(reason, earlier)) yield* onFile(old.file, () => rmSync(old.file, { force: true }))
    return { name, file, reason, takenAt: timestamp(millis), bytes: yield* onFile(file, () => statSync(file).size) }
  }).pipe(Effect.scoped)

/** When a database is gone, its last copy must outlast the daily copies of the new one. */
export const keepLastBackup = (stateDir: string): Effect.Effect<void, OrqError> =>
  Effect.flatMap(listBackups(stateDir), ([last]) =>
    last && last.reason !== "manual"
      ? onFile(last.file, () => renameSync(last.file, last.file.replace(/\w+\.db$/, "anterior.db")))
      : Effect.void,
  )
