import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Item } from "../../domain/cleanup/report.ts"
import type { EventDetail } from "../../domain/waves/journal.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { dropConditions } from "../attention/conditions.ts"
import { allOf, execute, fragment, type Query, select, selectFirst } from "../db/query.ts"
import { type EventScope, record } from "../waves/journal.ts"

/** The names under which conditions are kept. */
export const cleanupController = "limpeza"
export const closingController = "encerramento"

/** For a write that changes what the last cleanup saw. */
export const dropCleanupCondition = ({ key }: { readonly key: string }): Query<void> =>
  dropConditions(cleanupController, [key])

export const restoredStories: Query<ReadonlySet<string>> = Effect.map(
  select(Schema.Struct({ key: Schema.String }))`SELECT projeto || '/' || ref AS key FROM ext_restaurada`,
  (rows) => new Set(rows.map(({ key }) => key)),
)

export const setRestored = ({ project, ref }: StoryRef, restored: boolean): Query<void> =>
  restored
    ? execute`INSERT OR IGNORE INTO ext_restaurada (projeto, ref) VALUES (${project}, ${ref})`
    : execute`DELETE FROM ext_restaurada WHERE projeto = ${project} AND ref = ${ref}`

const Told = Schema.Struct({ type: Schema.String, reason: Schema.NullOr(Schema.String) })

/** The journal is its own memory of what was last said, so a restart repeats nothing either. */
const wasLastSaid = (
  { project, ref, waveId }: EventScope,
  type: string,
  reason?: string,
  item?: Item,
): Query<boolean> =>
  Effect.map(
    selectFirst(Told)`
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

/** A person's run is always told of; the daemon's retries only when they end differently. */
export const cleanupJournal = (
  scope: EventScope,
  { onlyChanges }: { readonly onlyChanges: boolean },
): { readonly refusal: (reason: string) => Query<void>; readonly item: (item: Item) => Query<void> } => {
  const tell = (type: string, detail: EventDetail, repeated: Query<boolean>): Query<void> =>
    Effect.asVoid(Effect.unlessEffect(record(type, scope, detail), onlyChanges ? repeated : Effect.succeed(false)))
  return {
    refusal: (motivo) => tell("limpar.recusada", { motivo }, wasLastSaid(scope, "limpar.recusada", motivo)),
    item: (item) => {
      const type = `limpar.${item.state}`
      const detail = { tipo: item.kind, alvo: item.target, motivo: item.reason }
      if (item.state === "ausente") return Effect.void
      return item.state === "removido"
        ? record(type, scope, detail)
        : tell(type, detail, wasLastSaid(scope, type, item.reason, item))
    },
  }
}
