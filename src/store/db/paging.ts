import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Fragment, fragment, type Query, selectOne } from "./query.ts"

/** A list that is too long to be read whole. */
export interface Listing<A> {
  /** A table and a condition: what follows `FROM` to count its rows. */
  readonly source: Fragment
  /** `window` ends the statement. */
  readonly rows: (window: Fragment) => Query<ReadonlyArray<A>>
}

/** Pages count from 1, and one out of range gives the nearest. */
export const pageOf = <A>(
  { source, rows }: Listing<A>,
  wanted: number,
  size: number,
): Query<{ readonly items: ReadonlyArray<A>; readonly page: number; readonly pages: number }> =>
  Effect.gen(function* () {
    const { total } = yield* selectOne(Schema.Struct({ total: Schema.Int }))`SELECT count(*) AS total FROM ${source}`
    const pages = Math.max(1, Math.ceil(total / size))
    const page = Math.min(Math.max(1, wanted), pages)
    return { items: yield* rows(fragment`LIMIT ${size} OFFSET ${(page - 1) * size}`), page, pages }
  })
