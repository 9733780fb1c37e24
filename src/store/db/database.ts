import { join } from "node:path"
import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import type * as Scope from "effect/Scope"
import { OrqError, problem } from "../../domain/errors.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { ensureDirectory } from "../../system/files.ts"
import { holdLock, patiently } from "../../system/flock.ts"
import { Settings } from "../../system/settings.ts"
import { databaseProblem } from "./failures.ts"
import { announceMigrations, checkAccess, isBehind, migrate, shadowMissingTables } from "./migrate.ts"
import { execute, executeScript, type Query, remembered, selectOne, Transaction } from "./query.ts"
import { readDataVersion, readVersions, type Versions } from "./tracks.ts"

const patience = Duration.seconds(15)

export const databaseFile = (stateDir: string): string => join(stateDir, "central.db")

/** Lends the one connection to a query. Others wait their turn, so calls must not nest. */
type Session = <A, E, R>(query: Effect.Effect<A, E, R>) => Effect.Effect<A, E, Exclude<R, Transaction>>

export const connect = (path: string, readonly = false): Effect.Effect<Session, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const sql = yield* SqliteClient.make({
      filename: path,
      readonly,
      // WAL is switched on later, under the init lock.
      disableWAL: true,
      prepareCacheTTL: Duration.infinity,
    }).pipe(
      Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
      Effect.catchAllDefect((thrown) => databaseProblem(path, thrown)),
    )
    const connection = yield* Effect.orDie(sql.reserve)
    const turn = yield* Effect.makeSemaphore(1)
    const lend = Effect.map(currentTimestamp, (now) => ({ path, sql, connection, now, revision: undefined }))
    return (query) => turn.withPermits(1)(Effect.provideServiceEffect(query, Transaction, lend))
  })

/** A writer takes its lock at the start: upgrading a read lock would fail without waiting. */
const atomically = <A, E, R>(
  mode: "read" | "write",
  body: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | OrqError, R | Transaction> =>
  Effect.acquireUseRelease(
    mode === "write" ? execute`BEGIN IMMEDIATE` : execute`BEGIN`,
    () => Effect.tap(body, () => execute`COMMIT`),
    (_, exit) => (exit._tag === "Success" ? Effect.void : Effect.ignore(execute`ROLLBACK`)),
  )

const JournalMode = Schema.Struct({ journal_mode: Schema.String })

/** Whether the file is as every open but the first finds it: in WAL mode, with nothing to migrate or shadow. */
const isReady: Query<boolean> = Effect.gen(function* () {
  yield* executeScript(`PRAGMA busy_timeout = ${Duration.toMillis(patience)}`)
  const versions = yield* readVersions
  yield* checkAccess(versions, "read")
  return !isBehind(versions) && (yield* selectOne(JournalMode)`PRAGMA journal_mode`).journal_mode === "wal"
})

const initialise: Query<void> = Effect.gen(function* () {
  const versions = yield* readVersions
  yield* checkAccess(versions, "read")
  yield* executeScript("PRAGMA journal_mode = WAL")
  if (Either.isLeft(checkAccess(versions, "write"))) {
    yield* shadowMissingTables(versions)
  } else if (isBehind(versions)) {
    yield* announceMigrations(versions)
    yield* atomically("write", migrate)
  }
})

/** SQLite's own wait would freeze the event loop, so from here on we wait between attempts instead. */
const tune: Query<void> = Effect.zipRight(
  executeScript("PRAGMA synchronous = NORMAL"),
  executeScript("PRAGMA busy_timeout = 0"),
)

const open = Effect.gen(function* () {
  const stateDir = yield* (yield* Settings).stateDir
  const path = databaseFile(stateDir)
  yield* ensureDirectory(stateDir, "estado_indisponivel")
  const session = yield* connect(path)
  const underInitLock = <A>(shared: boolean, query: Query<A>): Effect.Effect<A, OrqError> =>
    holdLock(`${path}.init.lock`, {
      shared,
      wait: patience,
      unavailable: "estado_indisponivel",
      onBusy: () => problem("banco_ocupado", `outro processo segura a abertura de ${path}`),
    }).pipe(Effect.zipRight(session(query)), Effect.scoped)
  // Those who only look share the lock, so that a crowd of commands does not queue to open.
  if (!(yield* underInitLock(true, isReady))) yield* underInitLock(false, initialise)
  yield* session(tune)

  /** Replaced whenever the data changes, so its identity tells whether an earlier read still holds. */
  let revision: Versions | undefined
  const listeners = new Set<Effect.Effect<void>>()

  const transact = <A, E, R>(
    mode: "read" | "write",
    body: Effect.Effect<A, E, R>,
  ): Effect.Effect<A, E | OrqError, Exclude<R, Transaction>> => {
    const checked = Effect.gen(function* () {
      // Another process may have migrated the file since the last transaction.
      if (revision === undefined || (yield* readDataVersion) !== revision.data) revision = yield* readVersions
      yield* checkAccess(revision, mode)
      const current = mode === "read" ? revision : undefined
      return yield* Effect.updateService(body, Transaction, (transaction) => ({ ...transaction, revision: current }))
    })
    const isBusy = (error: unknown): boolean => error instanceof OrqError && error.code === "banco_ocupado"
    const attempt = session(atomically(mode, checked))
    // Starting a schedule costs more than most transactions, and few need one.
    return Effect.catchIf(attempt, isBusy, () =>
      Effect.retry(attempt, { while: isBusy, schedule: patiently(patience) }),
    )
  }

  /** Runs a query against one instant of the data. */
  const read = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError> => transact("read", query)

  const supersede = Effect.sync(() => {
    revision = revision && { ...revision }
  })
  const announce = Effect.suspend(() => Effect.all([...listeners], { discard: true }))

  /** Like `write`, for a controller's own bookkeeping, which should not wake the controllers again. */
  const writeQuietly = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError> =>
    transact("write", Effect.zipRight(supersede, query))

  /** Runs a query whole or not at all. Nothing in it may wait for the outside world. */
  const write = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError> =>
    Effect.zipLeft(writeQuietly(query), announce)

  /**
   * Like `write`, for an observation, whose query says whether it brought news. If it only moved timestamps, nobody
   * is woken and remembered reads stay, so an idle daemon rebuilds nothing.
   */
  const writeObserved = <E>(query: Query<boolean, E>): Effect.Effect<void, E | OrqError> =>
    transact(
      "write",
      Effect.tap(query, (news) => (news ? supersede : undefined)),
    ).pipe(Effect.flatMap((news) => (news ? announce : Effect.void)))

  return {
    path,
    stateDir,
    read,
    write,
    writeQuietly,
    writeObserved,
    /** Changes when another process commits. It takes no transaction, since it is asked so often. */
    dataVersion: session(readDataVersion),
    /** To be asked before acting on the outside world, since the act would have to be recorded. */
    ensureWritable: read(Effect.flatMap(remembered(readVersions), (versions) => checkAccess(versions, "write"))),
    /** Runs `listener` after each `write` of this process, until the scope closes. */
    onWrite: (listener: Effect.Effect<void>): Effect.Effect<void, never, Scope.Scope> =>
      Effect.acquireRelease(
        Effect.sync(() => void listeners.add(listener)),
        () => Effect.sync(() => listeners.delete(listener)),
      ),
  }
})

/** `central.db`, opened and migrated. */
export class Database extends Effect.Service<Database>()("Database", {
  scoped: open,
  dependencies: [Settings.Default],
}) {}

export const read = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError, Database> =>
  Effect.flatMap(Database, (database) => database.read(query))

export const write = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError, Database> =>
  Effect.flatMap(Database, (database) => database.write(query))
