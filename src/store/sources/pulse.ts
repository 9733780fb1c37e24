import * as Schema from "effect/Schema"
import { NullableString } from "../../domain/schema.ts"
import { type Query, remembered, selectOne } from "../db/query.ts"

const Pulse = Schema.Struct({
  /** When Herdr was last read. The daemon writes that on every tick, whether or not anything happened. */
  beat: NullableString,
  /** Differs after each of orq's other writes that a screen would show. */
  news: Schema.String,
})
export type Pulse = typeof Pulse.Type

/** The same object for as long as nobody writes. */
export const readPulse: Query<Pulse> = remembered(selectOne(Pulse)`
  SELECT (SELECT consultado_em FROM cache WHERE fonte = 'herdr') AS beat, json_array(
    (SELECT max(id) FROM evento),
    (SELECT json_array(valor, erro_mensagem) FROM cache WHERE fonte = 'herdr'),
    (SELECT group_concat(consultado_em) FROM ext_fonte WHERE fonte <> 'herdr'),
    (SELECT group_concat(chave || motivo || mensagem) FROM ext_condicao)) AS news`)

/** A write that moved no beat is news, whatever it touched: it may be another program's. */
export const isOnlyABeat = (before: Pulse, after: Pulse): boolean =>
  after === before || (after.beat !== before.beat && after.news === before.news)
