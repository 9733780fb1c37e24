import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import * as Scope from "effect/Scope"
import { type OrqError, problem } from "../../domain/errors.ts"
import { ensureDirectory } from "../../system/files.ts"
import { keepLastBackup, listBackups, takeBackup } from "./backups.ts"
import { atomically, connect, patience, type Session } from "./connection.ts"
import {
  databaseFile,
  emptied,
  holdInitLock,
  inspect,
  isPresent,
  makePrivate,
  moveIntoPlace,
  stagingFileFor,
} from "./file.ts"
import {
  AfterDatabaseLoss,
  announceMigrations,
  checkAccess,
  isBehind,
  migrate,
  shadowMissingTables,
} from "./migrate.ts"
import { readVersions } from "./migration-tracks.ts"
import { executeScript, type Query, selectOne } from "./query.ts"
import { trackFile } from "./replacement.ts"

export interface OpenDatabase {
  readonly session: Session
  /** Fails once the file has been deleted, emptied or replaced, as nobody else would see what we wrote. */
  readonly ensureCurrent: Effect.Effect<void, OrqError>
}

const useWal = executeScript("PRAGMA journal_mode = WAL")

/** A new database takes its name only when it is whole, so an empty file there is always a loss. */
const create = (stateDir: string): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const path = databaseFile(stateDir)
    yield* holdInitLock(path, "exclusive")
    if (yield* isPresent(path)) return
    yield* keepLastBackup(stateDir)
    const staged = yield* stagingFileFor(path)
    const build = Effect.all([executeScript("PRAGMA synchronous = OFF"), atomically("write", migrate), useWal])
    yield* Effect.scoped(Effect.flatMap(connect(staged), (session) => session(build)))
    yield* moveIntoPlace(staged, path)
    if ((yield* listBackups(stateDir)).length > 0) yield* (yield* AfterDatabaseLoss)()
  }).pipe(Effect.scoped)

const JournalMode = Schema.Struct({ journal_mode: Schema.String })

/** Whether the file is as nearly every open finds it: in WAL mode, with nothing to migrate or shadow. */
const isReady = (path: string): Query<boolean> =>
  Effect.gen(function* () {
    yield* executeScript(`PRAGMA busy_timeout = ${Duration.toMillis(patience)}`)
    const versions = yield* readVersions
    if (versions.central.version === 0) return yield* emptied(path)
    yield* checkAccess(versions, "read")
    return !isBehind(versions) && (yield* selectOne(JournalMode)`PRAGMA journal_mode`).journal_mode === "wal"
  })

const makeReady = (stateDir: string): Query<void> =>
  Effect.gen(function* () {
    const versions = yield* readVersions
    yield* checkAccess(versions, "read")
    yield* useWal
    if (Either.isLeft(checkAccess(versions, "write"))) {
      yield* shadowMissingTables(versions)
    } else if (isBehind(versions)) {
      yield* announceMigrations(versions)
      // Under the write lock, so that no write falls between the copy and the migration.
      yield* atomically("write", Effect.zipRight(takeBackup(stateDir, "migracao"), migrate))
    }
  })

/** SQLite's own wait would freeze the event loop, so from here on we wait between attempts instead. */
const tune: Query<void> = Effect.zipRight(
  executeScript("PRAGMA synchronous = NORMAL"),
  executeScript("PRAGMA busy_timeout = 0"),
)

/** Connects to `central.db`, creating or migrating it if need be. */
export const openDatabase = (stateDir: string): Effect.Effect<OpenDatabase, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const path = databaseFile(stateDir)
    const lifetime = yield* Effect.scope
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    if (!(yield* isPresent(path))) yield* create(stateDir)

    // Those who only look share the lock, so that a crowd of commands does not queue to open.
    const { session, opened, ready } = yield* Effect.gen(function* () {
      yield* holdInitLock(path, "shared")
      const opened = yield* inspect(path)
      yield* makePrivate(path, opened)
      const session = yield* Scope.extend(connect(path), lifetime)
      return { session, opened, ready: yield* session(isReady(path)) }
    }).pipe(Effect.scoped)

    const file = trackFile(path, opened)
    const ensureCurrent = Effect.flatMap(file.isCurrent, (isCurrent) =>
      isCurrent ? Effect.void : problem("banco_substituido", `${path} foi apagado, esvaziado ou substituído`),
    )
    if (!ready) {
      yield* Effect.scoped(Effect.all([holdInitLock(path, "exclusive"), ensureCurrent, session(makeReady(stateDir))]))
    }
    yield* session(tune)
    // SQLite leaves the log of a file that was moved away, and would replay it over the next file of that name.
    const emptyLog = Effect.ignore(session(executeScript("PRAGMA wal_checkpoint(TRUNCATE)")))
    yield* Effect.addFinalizer(() =>
      Effect.catchAll(ensureCurrent, () => Effect.zipRight(Effect.ignore(file.detach), emptyLog)),
    )
    return { session, ensureCurrent }
  })
