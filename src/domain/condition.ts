import * as Schema from "effect/Schema"
import { key, NullableString } from "./schema.ts"
import { NullableTimestamp, Timestamp } from "./time.ts"

/** Why a controller is waiting, refusing or failing for one key. A key that is settled has none. */
export const Condition = Schema.Struct({
  controller: key("controlador", Schema.String),
  /** A story's full key, `onda <id>`, or whatever else the controller names its work by. */
  key: key("chave", Schema.String),
  /** A stable code. */
  reason: key("motivo", Schema.String),
  message: key("mensagem", Schema.String),
  recovery: key("recuperacao", NullableString),
  since: key("desde", Timestamp),
  nextAttempt: key("proxima_tentativa", NullableTimestamp),
}).annotations({ identifier: "Condicao" })
export type Condition = typeof Condition.Type

/** What a controller says; the store adds whose it is, and since when. */
export type ConditionReport = Pick<Condition, "reason" | "message" | "recovery" | "nextAttempt">
