import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"

/** Why something waits, is refused or has failed. `StoredCondition` and `ShownCondition` are its two JSON forms. */
export interface Condition<Reason extends string = string> {
  /** A stable code. */
  readonly reason: Reason
  readonly message: string
  /** What a person can run, or do, about it. */
  readonly recovery?: string | null | undefined
  readonly nextAttempt?: string | null | undefined
}

/** What every JSON form of a `Condition` has. */
export const conditionFields = {
  reason: key("motivo", Schema.String),
  message: key("mensagem", Schema.String),
  since: key("desde", Timestamp),
}

/** A controller's condition for one key. A key that is settled has none. */
export const StoredCondition = Schema.Struct({
  controller: key("controlador", Schema.String),
  /** A story's full key, `onda <id>`, or whatever else the controller names its work by. */
  key: key("chave", Schema.String),
  ...conditionFields,
  recovery: key("recuperacao", NullableString),
  nextAttempt: key("proxima_tentativa", NullableTimestamp),
}).annotations({ identifier: "Condicao" })
export type StoredCondition = typeof StoredCondition.Type
