import * as Schema from "effect/Schema"
import { key, NullableString, Strings } from "../schema.ts"

export const Mode = Schema.Literal("A", "B")
export type Mode = typeof Mode.Type

const Reasons = Schema.Array(Schema.Struct({ story: key("us", Schema.String), reason: key("motivo", Schema.String) }))

export const RunReport = Schema.Struct({
  mode: key("modo", Mode),
  delivered: key("entregues", Strings),
  failures: key("falhas", Reasons),
  skipped: key("puladas", Strings),
  aborted: key("aborted_systemic", Schema.Boolean),
  cause: key("causa", NullableString),
  whySkipped: key("motivos_das_puladas", Reasons),
  /** The command that takes up what is left. */
  resume: key("retomar", NullableString),
})
export type RunReport = typeof RunReport.Type
