import { chmodSync, copyFileSync, existsSync } from "node:fs"
import { join } from "node:path"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Backup, fileStamp } from "../../domain/db/backup.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { ensureDirectory, onFile } from "../../system/files.ts"
import { backupFolder, copyDatabase, listBackups, takeBackup } from "./backups.ts"
import { connect, peek } from "./connection.ts"
import { databaseFile, holdInitLock, inspect, isPresent, moveIntoPlace, stagingFileFor } from "./file.ts"
import { checkAccess, isBehind } from "./migrate.ts"
import { readVersions, type Versions } from "./migration-tracks.ts"
import { executeScript, type Query, selectOne } from "./query.ts"

export interface Restoration {
  readonly schema: number
  /** Whether this orq will migrate it on opening. */
  readonly isOlder: boolean
  /** Where the replaced database is kept; null if there was none. */
  readonly replaced: string | null
}

const Health = Schema.Struct({ verdict: Schema.String, tables: Schema.Int })

const checkCentral = (source: string): Query<Versions> =>
  Effect.gen(function* () {
    const { verdict, tables } = yield* selectOne(Health)`
      SELECT (SELECT quick_check FROM pragma_quick_check LIMIT 1) AS verdict,
        (SELECT count(*) FROM sqlite_master WHERE name IN ('onda', 'us', 'evento')) AS tables`
    if (verdict !== "ok" || tables < 3)
      return yield* problem("banco_corrompido", `${source} não é um banco do orq inteiro`)
    return yield* Effect.tap(readVersions, (versions) => checkAccess(versions, "read"))
  })

/** Fails unless `source` could be restored. */
export const checkBackup = (source: string): Effect.Effect<Versions, OrqError> =>
  Effect.zipRight(inspect(source), peek(source, checkCentral(source))).pipe(
    Effect.mapError((error) =>
      error.code === "banco_corrompido"
        ? problem(error.code, error.message, "nada foi alterado; escolha outra cópia em `orq banco listar`")
        : error,
    ),
  )

/** SQLite cannot copy a damaged file, so its bytes are kept, for `sqlite3 .recover`. */
const keepDamaged = (stateDir: string): Effect.Effect<string, OrqError> =>
  Effect.gen(function* () {
    const kept = join(backupFolder(stateDir), `danificado-${fileStamp(yield* Clock.currentTimeMillis)}.db`)
    const path = databaseFile(stateDir)
    for (const suffix of ["", "-wal"].filter((each) => existsSync(path + each))) {
      yield* onFile(kept, () => {
        copyFileSync(path + suffix, kept + suffix)
        chmodSync(kept + suffix, 0o600)
      })
    }
    return kept
  })

const setAside = (stateDir: string): Effect.Effect<string, OrqError> =>
  takeBackup(stateDir, "anterior").pipe(
    // With the log folded into the file, a kill between removing one and replacing the other loses nothing.
    Effect.zipLeft(
      Effect.scoped(
        Effect.flatMap(connect(databaseFile(stateDir)), (session) =>
          session(executeScript("PRAGMA wal_checkpoint(TRUNCATE)")),
        ),
      ),
    ),
    Effect.map(({ file }) => file),
    Effect.catchIf(
      ({ code }) => code === "banco_corrompido",
      () => keepDamaged(stateDir),
    ),
  )

/**
 * Makes `source` the database, unmigrated, and keeps the one that it replaces. A process that has the old one open
 * fails its next transaction.
 */
export const restoreDatabase = (stateDir: string, source: string): Effect.Effect<Restoration, OrqError> =>
  Effect.gen(function* () {
    const path = databaseFile(stateDir)
    const versions = yield* checkBackup(source)
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    yield* holdInitLock(path, "exclusive")
    const staged = yield* stagingFileFor(path)
    yield* copyDatabase(source, staged)
    const replaced = (yield* isPresent(path)) ? yield* setAside(stateDir) : null
    yield* moveIntoPlace(staged, path)
    return { schema: versions.central.version, isOlder: isBehind(versions), replaced }
  }).pipe(Effect.scoped)

const lastEvent: Query<number> = Effect.map(
  selectOne(Schema.Struct({ id: Schema.Int }))`SELECT coalesce(max(id), 0) AS id FROM evento`,
  ({ id }) => id,
)

const isSameWork = (stateDir: string, { file }: Backup): Effect.Effect<boolean, OrqError> =>
  Effect.zipWith(peek(file, lastEvent), peek(databaseFile(stateDir), lastEvent), (then, now) => then === now)

/**
 * Gives the way to take back any migration that happens from now on, so that the previous daemon can write again if
 * the new one fails to start. A migration stays once anyone has recorded work after it.
 */
export const prepareRollback = (stateDir: string): Effect.Effect<Effect.Effect<void>> =>
  Effect.gen(function* () {
    const known = new Set((yield* listBackups(stateDir)).map(({ name }) => name))
    const rollBack = Effect.gen(function* () {
      const backups = yield* listBackups(stateDir)
      const before = backups.findLast(({ name, reason }) => reason === "migracao" && !known.has(name))
      if (before && (yield* isSameWork(stateDir, before))) yield* restoreDatabase(stateDir, before.file)
    })
    // The failure to start is the one to report.
    return Effect.ignore(rollBack)
  }).pipe(Effect.orElseSucceed(() => Effect.void))
