import * as Schema from "effect/Schema"
import { NullableString } from "../../domain/schema.ts"
import { type Query, remembered, selectOne } from "../db/query.ts"

const Pulse = Schema.Struct({
  /** When each source was last asked. The daemon writes that on every pass, whether or not anything happened. */
  beat: Schema.String,
  /** Differs after each of orq's other writes that a screen would show. */
  news: Schema.String,
  /** When each source last answered. */
  herdr: NullableString,
  mr: NullableString,
  taiga: NullableString,
})
export type Pulse = typeof Pulse.Type

/** The same object for as long as nobody writes. */
export const readPulse: Query<Pulse> = remembered(selectOne(Pulse)`
  WITH aberta AS (SELECT projeto, ref FROM us WHERE onda_id IN (SELECT id FROM onda WHERE encerrada_em IS NULL)),
    visto AS (
      SELECT valor, erro_mensagem FROM cache WHERE fonte = 'herdr'
      UNION ALL SELECT valor, erro_mensagem FROM aberta CROSS JOIN cache ON fonte = 'taiga' AND chave = projeto || '/' || ref
      UNION ALL SELECT valor, erro_mensagem FROM aberta CROSS JOIN mr USING (projeto, ref)
        CROSS JOIN cache ON fonte = 'mr' AND chave = url)
  SELECT json_array(
      (SELECT consultado_em FROM cache WHERE fonte = 'herdr'),
      (SELECT group_concat(consultado_em) FROM ext_fonte)) AS beat,
    json_array(
      (SELECT max(id) FROM evento),
      (SELECT group_concat(concat(valor, erro_mensagem)) FROM visto),
      (SELECT group_concat(chave || motivo || mensagem) FROM ext_condicao),
      (SELECT concat(execucao, falha) FROM ext_motor),
      (SELECT group_concat(concat(passo, acao)) FROM ext_reivindicacao)) AS news,
    (SELECT valor_em FROM cache WHERE fonte = 'herdr') AS herdr,
    (SELECT valor_em FROM ext_fonte WHERE fonte = 'mr') AS mr,
    (SELECT valor_em FROM ext_fonte WHERE fonte = 'taiga') AS taiga`)

/** A write that moved no beat is news, whatever it touched: it may be another program's. */
export const isOnlyABeat = (before: Pulse, after: Pulse): boolean =>
  after === before || (after.beat !== before.beat && after.news === before.news)
