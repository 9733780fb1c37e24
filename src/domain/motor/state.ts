import * as Schema from "effect/Schema"
import { key, NullableInt, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { StoryKey } from "../waves/refs.ts"
import { ClaimStep, ProcessId } from "./claim.ts"
import { Mode } from "./run-report.ts"
import { Spending } from "./spending.ts"
import { CauseKind } from "./turn.ts"

const runFields = {
  mode: key("modo", Mode),
  /** Mode A's wave, or else its list. */
  waveId: key("onda_id", NullableInt),
  list: key("lista", Schema.Array(StoryKey)),
  following: key("acompanhar", Schema.Boolean),
  startedAt: key("iniciada_em", Timestamp),
  /** Null while it runs, and if it was killed. */
  endedAt: key("encerrada_em", NullableTimestamp),
  /** The command that starts the same run again. */
  command: key("comando", Schema.String),
}

export const StoredRun = Schema.Struct({ ...runFields, process: key("processo", Schema.NullOr(ProcessId)) })
export type StoredRun = typeof StoredRun.Type

export const LastOutage = Schema.Struct({
  reason: key("classe", Schema.String),
  message: key("causa", Schema.String),
  at: key("em", Timestamp),
  /** When a running motor tries again. */
  pausedUntil: key("pausa_ate", NullableTimestamp),
  /** Work has gone on since, or a person has stopped the motor. */
  over: key("superada", Schema.Boolean),
})
export type LastOutage = typeof LastOutage.Type

/** A story that the motor has worked on. */
export const MotorStory = Schema.Struct({
  story: key("us", StoryKey),
  /** Null unless the motor is at work on it. */
  step: key("passo", Schema.NullOr(ClaimStep)),
  stepSince: key("passo_desde", NullableTimestamp),
  latestAction: key("ultima_acao", NullableString),
  /** Why its latest turn was run, and which turn in a row for that cause it was. */
  cause: key("causa", Schema.NullOr(CauseKind)),
  round: key("rodada", Schema.Int),
  /** The cause of a turn that has yet to run. */
  nextCause: key("proxima_causa", Schema.NullOr(CauseKind)),
  branch: Schema.String,
  /** The branch that its MR targets, if not the base. */
  target: key("alvo", NullableString),
  stackedOn: key("empilhada_sobre", Schema.Array(StoryKey)),
  delivered: key("entregue", Schema.Boolean),
  takenOver: key("assumida", Schema.Boolean),
  ...Spending.fields,
}).annotations({ identifier: "USDoMotor" })
export type MotorStory = typeof MotorStory.Type

export const MotorView = Schema.Struct({
  /** Mode B's switch. */
  enabled: key("ligado", Schema.Boolean),
  /** `interrompido` is a motor that was killed. */
  state: key("estado", Schema.Literal("parado", "rodando", "em_pausa", "interrompido")),
  run: key("execucao", Schema.NullOr(Schema.Struct({ ...runFields, pid: NullableInt }))),
  lastOutage: key("ultima_falha", Schema.NullOr(LastOutage)),
  stories: key("us", Schema.Array(MotorStory)),
  waves: key("ondas", Schema.Array(Schema.Struct({ waveId: key("onda_id", Schema.Int), ...Spending.fields }))),
}).annotations({ identifier: "Motor" })
export type MotorView = typeof MotorView.Type

/** The coordinator whose waves mode B works through. */
export const motorCoordinator = "motor"

/** The controller name of the motor's conditions, and the key of the one that tells of a pause. */
export const motorConditions = "motor"

export const isRunning = ({ state }: MotorView): boolean => state === "rodando" || state === "em_pausa"

/** Whether a running motor would act on a request for a turn on this story. */
export const willTake = (
  motor: MotorView,
  { key, waveId }: { readonly key: StoryKey; readonly waveId: number },
): boolean => {
  const { run, enabled } = motor
  if (run === null || !isRunning(motor)) return false
  return run.mode === "B" ? enabled : run.waveId === waveId || run.list.includes(key)
}
