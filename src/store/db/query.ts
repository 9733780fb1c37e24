import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type OrqError, problem } from "../../domain/errors.ts"
import { excerpt } from "../../domain/text.ts"

type Value = string | number | null

/** A statement or a piece of one, with its values apart from its text. */
export class Fragment {
  constructor(
    readonly text: string,
    readonly values: ReadonlyArray<Value> = [],
  ) {}
}

/** Gives the same object for as long as the data does not change, and undefined while writing. */
export type Revision = () => object | undefined

export class Transaction extends Context.Tag("Transaction")<
  Transaction,
  {
    readonly run: (statement: Fragment) => Either.Either<ReadonlyArray<unknown>, OrqError>
    /** One instant for everything that the transaction writes. */
    readonly now: string
    readonly revision: Revision
  }
>() {}

/** Work on the database. It runs only through `Database.read` or `Database.write`, so always in a transaction. */
export type Query<A, E = OrqError> = Effect.Effect<A, E, Transaction> & {
  /** Of a remembered query: its result at that revision, if it was run then. */
  readonly recall?: (revision: object) => A | undefined
}

type Template<A> = (strings: TemplateStringsArray, ...values: ReadonlyArray<Value | Fragment>) => A

export const now: Query<string, never> = Effect.map(Transaction, (transaction) => transaction.now)

/** Values are bound as parameters, and other fragments are put in as they are. */
export const fragment: Template<Fragment> = (strings, ...values) =>
  new Fragment(
    String.raw({ raw: strings }, ...values.map((value) => (value instanceof Fragment ? value.text : "?"))),
    values.flatMap((value) => (value instanceof Fragment ? value.values : [value])),
  )

/** The conjunction of the conditions that are present. */
export const allOf = (...conditions: ReadonlyArray<Fragment | false | undefined>): Fragment =>
  conditions.reduce<Fragment>((all, each) => (each ? fragment`${all} AND (${each})` : all), fragment`true`)

/** The right side of `IN`. One parameter holds the list, so its length has no limit. */
export const listOf = (values: ReadonlyArray<Value>): Fragment =>
  fragment`(SELECT value FROM json_each(${JSON.stringify(values)}))`

const rowsOf = (statement: Fragment): Query<ReadonlyArray<unknown>> =>
  Effect.flatMap(Transaction, ({ run }) => run(statement))

export const execute: Template<Query<void>> = (strings, ...values) =>
  Effect.asVoid(rowsOf(fragment(strings, ...values)))

/** Rows are decoded, because other programs write to the same file. */
export const select =
  <A, I>(row: Schema.Schema<A, I>): Template<Query<ReadonlyArray<A>>> =>
  (strings, ...values) =>
    Effect.flatMap(rowsOf(fragment(strings, ...values)), (found) =>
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
export const executeScript = (statement: string): Query<void> => Effect.asVoid(rowsOf(new Fragment(statement)))

/** Reuses a query's result until the data changes, so that many controllers can share one read. */
export const remembered = <A extends object>(query: Query<A>): Query<A> => {
  const results = new WeakMap<object, A>()
  const reusing = Effect.flatMap(Transaction, (transaction) => {
    const revision = transaction.revision()
    const known = revision && results.get(revision)
    return known ? Effect.succeed(known) : Effect.tap(query, (result) => revision && results.set(revision, result))
  })
  return Object.assign(reusing, { recall: (revision: object) => results.get(revision) })
}
