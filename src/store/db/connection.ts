import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../../domain/errors.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { databaseProblem } from "./failures.ts"
import { execute, type Query, Transaction } from "./query.ts"

/** How long to wait for another process that has the database. */
export const patience = Duration.seconds(15)

/** Lends the one connection to a query. Others wait their turn, so calls must not nest. */
export type Session = <A, E, R>(query: Effect.Effect<A, E, R>) => Effect.Effect<A, E, Exclude<R, Transaction>>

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

/** Runs one query on a read-only connection of its own, whatever the file's version. */
export const peek = <A>(path: string, query: Query<A>): Effect.Effect<A, OrqError> =>
  Effect.scoped(Effect.flatMap(connect(path, true), (session) => session(query)))

/** A writer takes its lock at the start: upgrading a read lock would fail without waiting. */
export const atomically = <A, E, R>(
  mode: "read" | "write",
  body: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | OrqError, R | Transaction> =>
  Effect.acquireUseRelease(
    mode === "write" ? execute`BEGIN IMMEDIATE` : execute`BEGIN`,
    () => Effect.tap(body, () => execute`COMMIT`),
    (_, exit) => (exit._tag === "Success" ? Effect.void : Effect.ignore(execute`ROLLBACK`)),
  )
