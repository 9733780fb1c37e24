import Sqlite from "better-sqlite3"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../../domain/errors.ts"
import { currentTimestamp } from "../../domain/time.ts"
import { databaseProblem } from "./failures.ts"
import { execute, type Fragment, type Query, type Revision, Transaction } from "./query.ts"

/** How long to wait for another process that has the database. */
export const patience = Duration.seconds(15)

export interface Session {
  /** Lends the one connection to a query. Others wait their turn, so calls must not nest. */
  <A, E, R>(query: Effect.Effect<A, E, R>, revision?: Revision): Effect.Effect<A, E, Exclude<R, Transaction>>
  /** The rows of a statement that only reads, if they can be had at once and outside any transaction. */
  readonly peekNow: (statement: Fragment) => ReadonlyArray<unknown> | undefined
}

export const connect = (path: string, readonly = false): Effect.Effect<Session, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const attempt = <A>(act: () => A): Either.Either<A, OrqError> =>
      Either.try({ try: act, catch: (thrown) => databaseProblem(path, thrown) })
    const sqlite = yield* Effect.acquireRelease(
      Effect.suspend(() => attempt(() => new Sqlite(path, { readonly }))),
      (opened) => Effect.sync(() => opened.close()),
    )
    // Values are never part of a statement's text, so there are only as many as the program has.
    const prepared = new Map<string, Sqlite.Statement>()
    const run = ({ text, values }: Fragment): Either.Either<ReadonlyArray<unknown>, OrqError> =>
      attempt(() => {
        const statement = prepared.get(text) ?? sqlite.prepare(text)
        prepared.set(text, statement)
        if (statement.reader) return statement.all(values)
        statement.run(values)
        return []
      })
    const turn = yield* Effect.makeSemaphore(1)
    const lend = <A, E, R>(
      query: Effect.Effect<A, E, R>,
      revision: Revision = () => undefined,
    ): Effect.Effect<A, E, Exclude<R, Transaction>> =>
      turn.withPermits(1)(
        Effect.flatMap(currentTimestamp, (now) => Effect.provideService(query, Transaction, { run, now, revision })),
      )
    const peekNow: Session["peekNow"] = (statement) =>
      sqlite.inTransaction ? undefined : Either.getOrUndefined(run(statement))
    return Object.assign(lend, { peekNow })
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
