import * as Schema from "effect/Schema"
import { key, NullableString, Strings } from "../schema.ts"
import type { Setback } from "./failures.ts"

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

export const emptyReport = (mode: Mode): RunReport => ({
  mode,
  delivered: [],
  failures: [],
  skipped: [],
  aborted: false,
  cause: null,
  whySkipped: [],
  resume: null,
})

export type CycleResult = Setback | { readonly _tag: "Delivered"; readonly where: string }

export const withSkipped = (report: RunReport, story: string, reason: string): RunReport => ({
  ...report,
  skipped: [...report.skipped, story],
  whySkipped: [...report.whySkipped, { story, reason }],
})

export const withResult = (report: RunReport, story: string, result: CycleResult): RunReport => {
  switch (result._tag) {
    case "Delivered":
      return { ...report, delivered: [...report.delivered, story] }
    case "StoryFailure":
      return { ...report, failures: [...report.failures, { story, reason: result.message }] }
    case "Withdrawn":
      return withSkipped(report, story, result.message)
    case "Outage":
      return withSkipped(report, story, "falha sistêmica")
  }
}
