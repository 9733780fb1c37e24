import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { OrqError } from "../../domain/errors.ts"
import { SourceFailure } from "../../domain/sources/source-failure.ts"
import {
  authenticationPause,
  type CallScope,
  covers,
  refusalOf,
  type Suspension,
  suspendedUntil,
} from "../../domain/sources/suspension.ts"
import { timestamp } from "../../domain/time.ts"
import { Database } from "../db/database.ts"
import { execute, now, type Query, select } from "../db/query.ts"
import { storedMessage } from "./cache.ts"

const Row = Schema.Struct({
  tool: Schema.String,
  host: Schema.String,
  class: Schema.Literal("autenticacao", "limite_de_taxa"),
  message: Schema.String,
  since: Schema.String,
  until: Schema.NullOr(Schema.String),
})

/** The Go orq's rows, which cover a whole tool and stay until a call succeeds, and those of ours that are in force. */
export const readSuspensions: Query<ReadonlyArray<Suspension>> = Effect.gen(function* () {
  const at = yield* now
  const rows = yield* select(Row)`
    SELECT ferramenta AS tool, '' AS host, 'autenticacao' AS class, mensagem AS message, desde AS since, NULL AS until
    FROM suspensao
    UNION ALL
    SELECT ferramenta, host, classe, mensagem, desde, ate FROM ext_suspensao WHERE ate > ${at}
    ORDER BY tool, host`
  return rows.map((row) => ({
    ...row,
    // A start that cannot be read counts as just now.
    until: row.until ? Date.parse(row.until) : (Date.parse(row.since) || Date.parse(at)) + authenticationPause,
  }))
})

const sharedWithGo = ["glab", "gh", "taiga"]

const suspend = ({ tool, host = "" }: CallScope, failure: SourceFailure, until: number): Query<void> =>
  Effect.flatMap(now, (at) =>
    failure.class === "autenticacao" && host === "" && sharedWithGo.includes(tool)
      ? execute`
          INSERT OR REPLACE INTO suspensao (ferramenta, codigo, mensagem, desde)
          VALUES (${tool}, 'autenticacao', ${storedMessage(failure.message)}, ${at})`
      : execute`
          INSERT OR REPLACE INTO ext_suspensao (ferramenta, host, classe, mensagem, desde, ate)
          VALUES (${tool}, ${host}, ${failure.class}, ${storedMessage(failure.message)}, ${at}, ${timestamp(until + 999)})`,
  )

const lift = ({ tool, host, since }: Suspension): Query<void> =>
  Effect.zipRight(
    execute`DELETE FROM suspensao WHERE ferramenta = ${tool} AND desde = ${since}`,
    execute`DELETE FROM ext_suspensao WHERE ferramenta = ${tool} AND host = ${host} AND desde = ${since}`,
  )

export interface GuardOptions {
  /** Calls despite an authentication refusal from before this process, as when someone has just logged in. */
  readonly force?: boolean | undefined
}

/** Stops every process from calling a source that has refused one of them. */
export class Suspensions extends Effect.Service<Suspensions>()("Suspensions", {
  effect: Effect.map(Database, (database) => {
    const refusedHere = new Set<string>()

    /** Makes the call unless its scope is suspended, and suspends the scope if the call is refused. */
    const guard =
      (scope: CallScope, { force = false }: GuardOptions = {}) =>
      <A, R>(call: Effect.Effect<A, SourceFailure, R>): Effect.Effect<A, SourceFailure | OrqError, R> =>
        Effect.gen(function* () {
          const id = `${scope.tool} ${scope.host}`
          const start = yield* Clock.currentTimeMillis
          const standing = (yield* database.read(readSuspensions)).filter((each) => covers(each, scope))
          const overridden = ({ class: kind }: Suspension): boolean =>
            force && kind === "autenticacao" && !refusedHere.has(id)
          const inForce = standing.find((each) => each.until > start && !overridden(each))
          if (inForce) return yield* refusalOf(inForce)

          const result = yield* Effect.either(call)
          if (result._tag === "Right") {
            if (standing.length > 0) yield* database.write(Effect.forEach(standing, lift))
            return result.right
          }
          const { class: kind, code, message, reason } = result.left
          const retryAt = suspendedUntil(result.left, yield* Clock.currentTimeMillis)
          if (retryAt === undefined) return yield* result.left
          refusedHere.add(id)
          yield* database.write(suspend(scope, result.left, retryAt))
          return yield* new SourceFailure({ class: kind, code, message, reason, retryAt })
        })

    return { guard }
  }),
  dependencies: [Database.Default],
}) {}
