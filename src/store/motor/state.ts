import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { LastOutage, StoredRun } from "../../domain/motor/state.ts"
import { Flag } from "../../domain/schema.ts"
import { execute, type Query, selectFirst } from "../db/query.ts"
import { record } from "../waves/journal.ts"

const Run = Schema.parseJson(StoredRun)
const Outage = Schema.parseJson(LastOutage)

const MotorState = Schema.Struct({
  /** This installation's name in tracker comments. */
  id: Schema.String,
  enabled: Flag,
  run: Schema.NullOr(Run),
  outage: Schema.NullOr(Outage),
})
export type MotorState = typeof MotorState.Type

/** The row is missing only in a database that we may not write. */
export const readMotorState: Query<MotorState> = Effect.map(
  selectFirst(MotorState)`SELECT id, ligado AS enabled, execucao AS run, falha AS outage FROM ext_motor`,
  (state) => state ?? { id: "", enabled: false, run: null, outage: null },
)

/** Whether the kill switch moved. */
export const switchMotor = (enabled: boolean): Query<boolean> =>
  Effect.gen(function* () {
    if ((yield* readMotorState).enabled === enabled) return false
    yield* execute`UPDATE ext_motor SET ligado = ${Number(enabled)}`
    yield* record(enabled ? "motor.ligar" : "motor.desligar", {})
    return true
  })

export const saveRun = (run: StoredRun): Query<void> =>
  execute`UPDATE ext_motor SET execucao = ${Schema.encodeSync(Run)(run)}`

export const amendRun = (change: Partial<StoredRun>): Query<void> =>
  Effect.flatMap(readMotorState, ({ run }) => (run ? saveRun({ ...run, ...change }) : Effect.void))

export const saveOutage = (outage: LastOutage): Query<void> =>
  execute`UPDATE ext_motor SET falha = ${Schema.encodeSync(Outage)(outage)}`

/** The outage stays on record, but no longer asks for anyone's attention. */
export const endOutage: Query<void> = Effect.flatMap(readMotorState, ({ outage }) =>
  outage && !outage.over ? saveOutage({ ...outage, pausedUntil: null, over: true }) : Effect.void,
)
