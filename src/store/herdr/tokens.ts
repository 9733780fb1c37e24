import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { PaneMoves } from "../../domain/herdr/pane-moves.ts"
import { HolderKind, type Slot, slotKey, type TokenClaim } from "../../domain/herdr/token-ownership.ts"
import { NullableString } from "../../domain/schema.ts"
import { execute, now, type Query, select } from "../db/query.ts"

const Row = Schema.Struct({
  kind: HolderKind,
  id: Schema.String,
  name: Schema.String,
  published: NullableString,
  intended: NullableString,
})

/** By slot key. */
export const readTokenClaims: Query<ReadonlyMap<string, TokenClaim>> = Effect.map(
  select(Row)`
    SELECT alvo AS kind, alvo_id AS id, nome AS name, p.valor AS published, i.valor AS intended
    FROM token_publicado p FULL JOIN ext_token_intencao i USING (alvo, alvo_id, nome)`,
  (claims) => new Map(claims.map((claim) => [slotKey(claim), claim])),
)

const dropIntent = ({ kind, id, name }: Slot): Query<void> =>
  execute`DELETE FROM ext_token_intencao WHERE alvo = ${kind} AND alvo_id = ${id} AND nome = ${name}`

export const recordPublished = (slot: Slot, value: string): Query<void> =>
  Effect.gen(function* () {
    yield* execute`
      INSERT OR REPLACE INTO token_publicado (alvo, alvo_id, nome, valor, publicado_em)
      VALUES (${slot.kind}, ${slot.id}, ${slot.name}, ${value}, ${yield* now})`
    yield* dropIntent(slot)
  })

/** `shown` is ours, but perhaps only by an earlier intent, which this one replaces, so it is recorded first. */
export const recordIntent = (slot: Slot, value: string, shown: string | undefined): Query<void> =>
  Effect.gen(function* () {
    if (shown !== undefined) yield* recordPublished(slot, shown)
    yield* execute`
      INSERT OR REPLACE INTO ext_token_intencao (alvo, alvo_id, nome, valor)
      VALUES (${slot.kind}, ${slot.id}, ${slot.name}, ${value})`
  })

/** A token goes along with a moved pane, and so must our claim to it. */
export const moveTokenClaims = (moves: PaneMoves): Query<void> =>
  Effect.forEach(
    moves,
    ([former, id]) =>
      Effect.zipRight(
        execute`UPDATE OR REPLACE token_publicado SET alvo_id = ${id} WHERE alvo = 'pane' AND alvo_id = ${former}`,
        execute`UPDATE OR REPLACE ext_token_intencao SET alvo_id = ${id} WHERE alvo = 'pane' AND alvo_id = ${former}`,
      ),
    { discard: true },
  )

export const forgetToken = (slot: Slot): Query<void> =>
  Effect.zipRight(
    execute`DELETE FROM token_publicado WHERE alvo = ${slot.kind} AND alvo_id = ${slot.id} AND nome = ${slot.name}`,
    dropIntent(slot),
  )
