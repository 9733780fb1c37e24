import * as Effect from "effect/Effect"
import { finishedNights, NightEnd } from "../../domain/motor/night.ts"
import { type Query, remembered, select } from "../db/query.ts"

/** Among the latest runs, oldest first. */
export const readFinishedNights: Query<ReadonlyArray<NightEnd>> = remembered(
  Effect.map(
    select(NightEnd)`
      SELECT id, ts, tipo, coalesce(detalhe -> 'entregues', '[]') AS entregues, coalesce(detalhe -> 'falhas', '[]') AS falhas
      FROM evento WHERE onda_id IS NULL AND tipo IN ('motor.fim', 'motor.ocioso') ORDER BY id DESC LIMIT 200`,
    (newestFirst) => finishedNights(newestFirst.toReversed()),
  ),
)
