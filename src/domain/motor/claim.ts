import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"

/** The controller name of the conditions that last as long as a claim does. */
export const claimConditions = "reivindicacao"

/** A pid alone may come to name another process; with its start it cannot. */
export const ProcessId = Schema.Struct({ pid: Schema.Int, start: key("inicio", NullableString) })
export type ProcessId = typeof ProcessId.Type

/** What a claim's holder is doing, for people to read. No decision depends on it. */
export const ClaimStep = Schema.Literal(
  "reivindicar",
  "buscar",
  "recursos",
  "worktree",
  "mesclar",
  "preparar",
  "agente",
  "verificar",
  "commit",
  "revisor",
  "push",
  "entregar",
  "avisar",
)
export type ClaimStep = typeof ClaimStep.Type

/** What a ticket looked like before the claim, so that a release can put it back. */
export const TicketBefore = Schema.Struct({
  stateId: key("estado", Schema.String),
  assigned: key("atribuida", Schema.Boolean),
})
export type TicketBefore = typeof TicketBefore.Type

export const Claim = Schema.Struct({
  project: key("projeto", Schema.String),
  ref: Schema.Int,
  /** `despacho` is a coordinator's, held only while `orq us despachar` runs. */
  owner: key("dono", Schema.Literal("motor", "despacho")),
  /** Null once its process has let go without being able to release it. */
  process: key("processo", Schema.NullOr(Schema.parseJson(ProcessId))),
  /** The leader of the process group that was last started in the worktree. */
  group: key("grupo", Schema.NullOr(Schema.parseJson(ProcessId))),
  step: key("passo", ClaimStep),
  stepSince: key("passo_desde", NullableString),
  latestAction: key("acao", NullableString),
  ticketBefore: key("tracker_antes", Schema.NullOr(Schema.parseJson(TicketBefore))),
  since: key("desde", Schema.String),
  lastSignAt: key("sinal_em", Schema.String),
  warnedAt: key("avisada_em", NullableString),
})
export type Claim = typeof Claim.Type
