import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { NullableInt, NullableString, orNull } from "../../domain/schema.ts"
import { type SourceError, type SourceName, sourceErrorOf } from "../../domain/sources/observation.ts"
import { FailureClass, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { execute, listOf, now, type Query, select, selectOne } from "../db/query.ts"

/** What one source last said about one key. */
export interface Cached<A> {
  /** The last good answer; undefined if there never was one. */
  readonly value: A | undefined
  readonly updatedAt: string | null
  /** The last attempt, good or bad. */
  readonly queriedAt: string
  readonly error: SourceError | null
}

export interface Cache<A> {
  readonly read: (keys: ReadonlyArray<string>) => Query<ReadonlyMap<string, Cached<A>>>
  /** These keys, less those that were answered well after `since`. Most are, and this reads none of their values. */
  readonly withoutRecent: (keys: ReadonlyArray<string>, since: string) => Query<ReadonlyArray<string>>
  readonly put: (key: string, value: A) => Query<void>
  /** Keeps the last good value beside the failure. */
  readonly fail: (keys: ReadonlyArray<string>, failure: SourceFailure) => Query<void>
  /** Runs writes about these keys, and tells whether they changed more than timestamps. */
  readonly observing: (keys: ReadonlyArray<string>, writes: Query<unknown>) => Query<boolean>
}

const maxMessageBytes = 500

/** A message as the tables keep it: trimmed, and cut at a character boundary. */
export const storedMessage = (message: string): string => {
  const text = message.trim()
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxMessageBytes)).read)
}

const Row = Schema.Struct({
  key: Schema.String,
  json: NullableString,
  updatedAt: NullableString,
  queriedAt: Schema.String,
  code: NullableString,
  message: NullableString,
  failedAt: NullableString,
  class: orNull(FailureClass),
})

const Key = Schema.Struct({ value: Schema.String })
const Substance = Schema.Struct({ rows: Schema.String, lastEvent: NullableInt })

const errorOf = (row: typeof Row.Type): SourceError | null => {
  if (row.code === null) return null
  const error = sourceErrorOf({ code: row.code, message: row.message ?? "", at: row.failedAt ?? row.queriedAt })
  return { ...error, class: row.class ?? error.class }
}

const Latest = Schema.Struct({ queriedAt: NullableString, updatedAt: NullableString })

/** When a source was last asked, and last answered. The rows of `keys` are read too, as the Go orq may have written them. */
export const latestOf = (source: SourceName, keys: ReadonlyArray<string>): Query<typeof Latest.Type> =>
  selectOne(Latest)`
    SELECT max(consultado_em) AS queriedAt, max(valor_em) AS updatedAt FROM (
      SELECT consultado_em, valor_em FROM ext_fonte WHERE fonte = ${source}
      UNION ALL SELECT consultado_em, valor_em FROM cache WHERE fonte = ${source} AND chave IN ${listOf(keys)}
      UNION ALL SELECT consultado_em, valor_em FROM cache
        WHERE fonte = (SELECT ${source} EXCEPT SELECT fonte FROM ext_fonte))`

const maxRememberedLength = 2_000_000

/** A process that stays up meets the same values on every read, and decoding them is most of a snapshot's cost. */
const remembering = <A>(decode: (text: string) => A | undefined): ((text: string) => A | undefined) => {
  const known = new Map<string, A | undefined>()
  let length = 0
  return (text) => {
    if (known.has(text)) return known.get(text)
    length += text.length
    if (length > maxRememberedLength) {
      known.clear()
      length = text.length
    }
    return known.set(text, decode(text)).get(text)
  }
}

/** One source's rows of the `cache` table. A value that cannot be read counts as no value. */
export const cacheOf = <A, I>(source: SourceName, schema: Schema.Schema<A, I>): Cache<A> => {
  const json = Schema.parseJson(schema)
  const decode = remembering((text) => Option.getOrUndefined(Schema.decodeUnknownOption(json)(text)))
  const substance = (keys: ReadonlyArray<string>): Query<typeof Substance.Type> => selectOne(Substance)`
    SELECT json_group_array(json_array(valor, erro_codigo, erro_mensagem) ORDER BY chave) AS rows,
      (SELECT max(id) FROM evento) AS lastEvent
    FROM cache WHERE fonte = ${source} AND chave IN ${listOf(keys)}`

  return {
    observing: (keys, writes) =>
      Effect.gen(function* () {
        const before = yield* substance(keys)
        yield* writes
        const after = yield* substance(keys)
        const { queriedAt, updatedAt } = yield* latestOf(source, keys)
        yield* execute`
          INSERT OR REPLACE INTO ext_fonte (fonte, consultado_em, valor_em) VALUES (${source}, ${queriedAt}, ${updatedAt})`
        return before.rows !== after.rows || before.lastEvent !== after.lastEvent
      }),

    read: (keys) =>
      Effect.map(
        select(Row)`
          SELECT c.chave AS key, valor AS json, valor_em AS updatedAt, consultado_em AS queriedAt,
            erro_codigo AS code, erro_mensagem AS message, c.erro_em AS failedAt, classe AS class
          FROM cache c LEFT JOIN ext_falha USING (fonte, chave, erro_em)
          WHERE c.fonte = ${source} AND c.chave IN ${listOf(keys)}`,
        (rows) =>
          new Map(
            rows.map((row) => {
              const value = row.json === null ? undefined : decode(row.json)
              return [row.key, { value, updatedAt: row.updatedAt, queriedAt: row.queriedAt, error: errorOf(row) }]
            }),
          ),
      ),

    withoutRecent: (keys, since) =>
      Effect.gen(function* () {
        const rows = yield* select(Key)`
          SELECT value FROM ${listOf(keys)} WHERE NOT EXISTS (
            SELECT 1 FROM cache WHERE fonte = ${source} AND chave = value AND erro_codigo IS NULL
              AND consultado_em > ${since} AND consultado_em <= ${yield* now})`
        return rows.map(({ value }) => value)
      }),

    put: (key, value) =>
      Effect.flatMap(
        now,
        (at) => execute`
          INSERT OR REPLACE INTO cache (fonte, chave, valor, valor_em, consultado_em)
          VALUES (${source}, ${key}, ${Schema.encodeSync(json)(value)}, ${at}, ${at})`,
      ),

    fail: (keys, failure) =>
      Effect.gen(function* () {
        const at = yield* now
        yield* execute`
          INSERT INTO cache (fonte, chave, consultado_em, erro_codigo, erro_mensagem, erro_em)
          SELECT ${source}, value, ${at}, ${failure.code}, ${storedMessage(failure.message)}, ${at}
          FROM ${listOf(keys)} WHERE true
          ON CONFLICT (fonte, chave) DO UPDATE SET consultado_em = excluded.consultado_em,
            erro_codigo = excluded.erro_codigo, erro_mensagem = excluded.erro_mensagem, erro_em = excluded.erro_em`
        yield* execute`
          INSERT OR REPLACE INTO ext_falha (fonte, chave, classe, erro_em)
          SELECT ${source}, value, ${failure.class}, ${at} FROM ${listOf(keys)}`
      }),
  }
}
