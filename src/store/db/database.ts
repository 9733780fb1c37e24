import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import { OrqError } from "../../domain/errors.ts"
import { patiently } from "../../system/flock.ts"
import { Settings } from "../../system/settings.ts"
import { atomically, patience } from "./connection.ts"
import { databaseFile } from "./file.ts"
import { checkAccess } from "./migrate.ts"
import {
  dataVersionPragma,
  isUnchangedSince,
  readDataVersion,
  readVersions,
  type Versions,
} from "./migration-tracks.ts"
import { openDatabase } from "./open.ts"
import { type Query, remembered, type Transaction } from "./query.ts"

const open = Effect.gen(function* () {
  const stateDir = yield* (yield* Settings).stateDir
  const path = databaseFile(stateDir)
  const { session, ensureCurrent } = yield* openDatabase(stateDir)

  /** Replaced whenever the data changes, so its identity tells whether an earlier read still holds. */
  let revision: Versions | undefined
  const listeners = new Set<Effect.Effect<void>>()

  const transact = <A, E, R>(
    mode: "read" | "write",
    body: Effect.Effect<A, E, R>,
  ): Effect.Effect<A, E | OrqError, Exclude<R, Transaction>> => {
    const checked = Effect.gen(function* () {
      yield* ensureCurrent
      // Another process may have migrated the file since the last transaction.
      if (revision === undefined || (yield* readDataVersion) !== revision.data) revision = yield* readVersions
      yield* checkAccess(revision, mode)
      return yield* body
    })
    const isBusy = (error: unknown): boolean => error instanceof OrqError && error.code === "banco_ocupado"
    const attempt = session(atomically(mode, checked), mode === "read" ? () => revision : undefined)
    // Starting a schedule costs more than most transactions, and few need one.
    return Effect.catchIf(attempt, isBusy, () =>
      Effect.retry(attempt, { while: isBusy, schedule: patiently(patience) }),
    )
  }

  /** Runs a query against one instant of the data. Most reads of an idle process are remembered, and need no transaction. */
  const read = <A, E>(query: Query<A, E>): Effect.Effect<A, E | OrqError> =>
    Effect.suspend(() => {
      const known = revision && query.recall?.(revision)
      return revision && known && isUnchangedSince(revision, session.peekNow(dataVersionPragma))
        ? Effect.as(ensureCurrent, known)
        : transact("read", query)
    })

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
    dataVersion: Effect.zipRight(ensureCurrent, session(readDataVersion)),
    /** To be asked before acting on the outside world, since the act would have to be recorded. */
    ensureWritable: Effect.flatMap(read(remembered(readVersions)), (versions) => checkAccess(versions, "write")),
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
