import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Item, ItemKind } from "../../domain/cleanup/report.ts"
import type { EventDetail } from "../../domain/waves/journal.ts"
import { allOf, execute, fragment, type Query, select, selectFirst } from "../db/query.ts"
import { type EventScope, record } from "../waves/journal.ts"

const LastEvent = Schema.Struct({ type: Schema.String, reason: Schema.NullOr(Schema.String) })

/** Compares with the journal's latest event, so that not even a restart records the same one twice. */
const wasLastSaid = (
  { project, ref, waveId }: EventScope,
  type: string,
  reason?: string,
  item?: Item,
): Query<boolean> =>
  Effect.map(
    selectFirst(LastEvent)`
      SELECT tipo AS type, detalhe ->> 'motivo' AS reason FROM evento
      WHERE tipo LIKE 'limpar.%' AND ${allOf(
        project !== undefined && ref !== undefined
          ? fragment`projeto = ${project} AND ref = ${ref}`
          : fragment`onda_id = ${waveId ?? null} AND ref IS NULL`,
        item && fragment`detalhe ->> 'tipo' = ${item.kind} AND detalhe ->> 'alvo' = ${item.target}`,
      )}
      ORDER BY id DESC LIMIT 1`,
    (last) => last?.type === type && last.reason === (reason ?? null),
  )

const Started = Schema.Struct({ key: Schema.String, kind: ItemKind, target: Schema.String })

/** The removals whose result has not reached the journal, with the key of their story or wave. */
export const startedRemovals: Query<ReadonlyArray<typeof Started.Type>> = select(Started)`
  SELECT chave AS key, tipo AS kind, alvo AS target FROM ext_remocao ORDER BY rowid`

type Named = Pick<Item, "kind" | "target">

export interface CleanupJournal {
  readonly refusal: (reason: string) => Query<void>
  /** To be written before each removal. */
  readonly starting: (item: Named) => Query<void>
  /** The result of a removal that was started. */
  readonly ended: (item: Item) => Query<void>
  /** The result of an item that was not touched. */
  readonly untouched: (item: Item) => Query<void>
  /** Tells of the removals that a killed run carried out, which are those that it started and `isGone` confirms. */
  readonly catchUp: (isGone: (item: Named) => boolean) => Query<void>
}

/** A person's run is always told of; the daemon's retries only when they end differently. */
export const cleanupJournal = (
  key: string,
  scope: EventScope,
  { onlyChanges }: { readonly onlyChanges: boolean },
): CleanupJournal => {
  const tell = (type: string, detail: EventDetail, repeated: Query<boolean>): Query<void> =>
    Effect.asVoid(Effect.unlessEffect(record(type, scope, detail), onlyChanges ? repeated : Effect.succeed(false)))

  const tellItem = (item: Item): Query<void> => {
    const type = `limpar.${item.state}`
    const detail = { tipo: item.kind, alvo: item.target, motivo: item.reason }
    if (item.state === "ausente") return Effect.void
    return item.state === "removido"
      ? record(type, scope, detail)
      : tell(type, detail, wasLastSaid(scope, type, item.reason, item))
  }

  const ended = (item: Item): Query<void> =>
    Effect.zipRight(
      execute`DELETE FROM ext_remocao WHERE chave = ${key} AND tipo = ${item.kind} AND alvo = ${item.target}`,
      tellItem(item),
    )

  return {
    refusal: (motivo) => tell("limpar.recusada", { motivo }, wasLastSaid(scope, "limpar.recusada", motivo)),
    starting: ({ kind, target }) =>
      execute`INSERT OR IGNORE INTO ext_remocao (chave, tipo, alvo) VALUES (${key}, ${kind}, ${target})`,
    ended,
    untouched: tellItem,
    catchUp: (isGone) =>
      Effect.gen(function* () {
        for (const started of yield* startedRemovals) {
          if (started.key === key && isGone(started)) yield* ended({ ...started, state: "removido" })
        }
      }),
  }
}
