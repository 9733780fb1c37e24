import type { Connection } from "@effect/sql/SqlConnection"
import * as Statement from "@effect/sql/Statement"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type OrqError, problem } from "../../domain/errors.ts"
import { excerpt } from "../../domain/text.ts"
import { databaseProblem } from "./failures.ts"

export class Transaction extends Context.Tag("Transaction")<
  Transaction,
  {
    readonly path: string
    readonly sql: Statement.Constructor
    readonly connection: Connection
    /** One instant for everything that the transaction writes. */
    readonly now: string
    /** The same object for as long as the data does not change; undefined while writing. */
    readonly revision: object | undefined
  }
>() {}

/** Work on the database. It runs only through `Database.read` or `Database.write`, so always in a transaction. */
export type Query<A, E = OrqError> = Effect.Effect<A, E, Transaction>

export type Fragment = Statement.Fragment
type Value = string | number | null
type Template<A> = (strings: TemplateStringsArray, ...values: ReadonlyArray<Value | Fragment>) => A

export const now: Query<string, never> = Effect.map(Transaction, (transaction) => transaction.now)

/** A piece of a statement, with its values bound as parameters. */
export const fragment: Template<Fragment> = (strings, ...values) =>
  Statement.join(
    "",
    false,
  )(
    strings.flatMap((text, index) => {
      const value = values[index]
      if (value === undefined) return [text]
      return [text, Statement.isFragment(value) ? value : Statement.unsafeFragment("?", [value])]
    }),
  )

/** The conjunction of the conditions that are present. */
export const allOf = (...conditions: ReadonlyArray<Fragment | false | undefined>): Fragment =>
  Statement.and(conditions.flatMap((condition) => condition || []))

/** The right side of `IN`. One parameter holds the list, so its length has no limit. */
export const listOf = (values: ReadonlyArray<Value>): Fragment =>
  fragment`(SELECT value FROM json_each(${JSON.stringify(values)}))`

const rows: Template<Query<ReadonlyArray<unknown>>> = (strings, ...values) =>
  Effect.flatMap(Transaction, ({ path, sql, connection }) =>
    Effect.mapError(connection.execute(...sql(strings, ...values).compile(), undefined), ({ cause }) =>
      databaseProblem(path, cause),
    ),
  )

export const execute: Template<Query<void>> = (strings, ...values) => Effect.asVoid(rows(strings, ...values))

/** Rows are decoded, because other programs write to the same file. */
export const select =
  <A, I>(row: Schema.Schema<A, I>): Template<Query<ReadonlyArray<A>>> =>
  (strings, ...values) =>
    Effect.flatMap(rows(strings, ...values), (found) =>
      Either.mapLeft(Either.all(found.map((each) => Schema.decodeUnknownEither(row)(each))), ({ message }) =>
        problem("banco_corrompido", `o banco tem um valor que o orq não entende: ${excerpt(message, 600)}`),
      ),
    )

export const selectFirst =
  <A, I>(row: Schema.Schema<A, I>): Template<Query<A | undefined>> =>
  (strings, ...values) =>
    Effect.map(select(row)(strings, ...values), ([first]) => first)

/** For a statement that always gives a row, such as an aggregate or an insert with `RETURNING`. */
export const selectOne =
  <A, I>(row: Schema.Schema<A, I>): Template<Query<A>> =>
  (strings, ...values) =>
    Effect.flatMap(selectFirst(row)(strings, ...values), (first) =>
      first === undefined ? Effect.dieMessage(`no row from ${strings.join("?")}`) : Effect.succeed(first),
    )

/** Runs text that takes no parameters: pragmas and schema changes. */
export const executeScript = (statement: string): Query<void> =>
  Effect.flatMap(Transaction, ({ path, connection }) =>
    Effect.suspend(() => connection.executeUnprepared(statement, [], undefined)).pipe(
      Effect.mapError(({ cause }) => databaseProblem(path, cause)),
      // The driver throws what goes wrong while preparing.
      Effect.catchAllDefect((thrown) => databaseProblem(path, thrown)),
      Effect.asVoid,
    ),
  )

/** Reuses a query's result until the data changes, so that many controllers can share one read. */
export const remembered = <A extends object>(query: Query<A>): Query<A> => {
  const results = new WeakMap<object, A>()
  return Effect.flatMap(Transaction, ({ revision }) => {
    const known = revision && results.get(revision)
    return known ? Effect.succeed(known) : Effect.tap(query, (result) => revision && results.set(revision, result))
  })
}
