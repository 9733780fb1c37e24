import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { EventDetail, JournalEvent } from "../../domain/waves/journal.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Listing } from "../db/paging.ts"
import { allOf, execute, type Fragment, fragment, now, type Query, select, selectOne } from "../db/query.ts"
import { currentCoordinator } from "./caller.ts"

export interface EventScope {
  /** Overrides the usual signer: the current coordinator, else the wave's owner. */
  readonly signer?: string | undefined
  readonly waveId?: number | undefined
  readonly project?: string | undefined
  readonly ref?: number | undefined
}

const withSortedKeys = (detail: EventDetail): EventDetail =>
  Object.fromEntries(Object.entries(detail).sort(([a], [b]) => (a < b ? -1 : 1)))

/** Adds an event, in the transaction of the write that it tells of. A `Story` is a scope as it is. */
export const record = (type: string, scope: EventScope, detail: EventDetail = {}): Query<void> =>
  Effect.gen(function* () {
    const { waveId = null, project = null, ref = null } = scope
    const signer = scope.signer ?? (yield* currentCoordinator)?.name ?? null
    yield* execute`
      INSERT INTO evento (ts, coordenador, onda_id, projeto, ref, tipo, detalhe)
      VALUES (${yield* now}, coalesce(${signer}, (SELECT coordenador FROM onda WHERE id = ${waveId})),
        ${waveId}, ${project}, ${ref}, ${type}, ${JSON.stringify(withSortedKeys(detail))})`
  })

export const lastEventId: Query<number> = Effect.map(
  selectOne(Schema.Struct({ id: Schema.Int }))`SELECT coalesce(max(id), 0) AS id FROM evento`,
  ({ id }) => id,
)

export interface JournalFilter {
  readonly story?: StoryRef | undefined
  readonly waveId?: number | undefined
  readonly signer?: string | undefined
  /** Only events from this time on. */
  readonly since?: string | undefined
  readonly afterId?: number | undefined
  /** Keeps the newest; zero or less keeps all. */
  readonly limit: number
}

const Row = Schema.Struct({
  ...JournalEvent.fields,
  detail: Schema.propertySignature(Schema.parseJson(EventDetail)),
})

const eventsWhere = (condition: Fragment, window: Fragment): Query<ReadonlyArray<JournalEvent>> => select(Row)`
  SELECT id, ts, coordenador, onda_id, projeto || '/' || ref AS us, tipo, detalhe AS detail
  FROM evento WHERE ${condition} ORDER BY id DESC ${window}`

/** Newest first. */
export const eventsOfWave = (waveId: number): Listing<JournalEvent> => ({
  source: fragment`evento WHERE onda_id = ${waveId}`,
  rows: (window) => eventsWhere(fragment`onda_id = ${waveId}`, window),
})

/** Oldest first. */
export const readJournal = (filter: JournalFilter): Query<ReadonlyArray<JournalEvent>> => {
  const { story, waveId, signer, since, afterId, limit } = filter
  const matches = allOf(
    story && fragment`projeto = ${story.project} AND ref = ${story.ref}`,
    waveId !== undefined && fragment`onda_id = ${waveId}`,
    signer !== undefined && fragment`coordenador = ${signer}`,
    since !== undefined && fragment`ts >= ${since}`,
    afterId !== undefined && fragment`id > ${afterId}`,
  )
  return Effect.map(eventsWhere(matches, fragment`LIMIT ${limit > 0 ? limit : -1}`), (newestFirst) =>
    newestFirst.toReversed(),
  )
}
