import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { classOfCode, FailureClass, FailureCode } from "./source-failure.ts"

export const SourceName = Schema.Literal("herdr", "mr", "taiga")
export type SourceName = typeof SourceName.Type

/** Why the last query failed. It stands beside the last good value, never in its place. */
export const SourceError = Schema.Struct({
  code: key("codigo", FailureCode),
  message: key("mensagem", Schema.String),
  at: key("em", Timestamp),
  class: key("classe", FailureClass),
}).annotations({ identifier: "Erro" })
export type SourceError = typeof SourceError.Type

/** The Go orq stores no class, and a later version may store a code that we do not know. */
export const sourceErrorOf = (stored: Readonly<Record<"code" | "message" | "at", string>>): SourceError => {
  const code = FailureCode.literals.find((known) => known === stored.code) ?? "falha_comando"
  return { ...stored, code, class: classOfCode[code] }
}

/** The fields that end everything observed: when it was last known, and what went wrong since. */
export const freshness = {
  updatedAt: key("atualizado_em", NullableTimestamp),
  error: key("erro", Schema.NullOr(SourceError)),
}

export const SourceHealth = Schema.Struct({
  queriedAt: key("consultado_em", NullableTimestamp),
  ...freshness,
}).annotations({ identifier: "Fonte" })
export type SourceHealth = typeof SourceHealth.Type

/** A forge or a tracker that is not being called, because it refused the credentials or hit a rate limit. */
export const SuspendedSource = Schema.Struct({
  source: key("fonte", Schema.Literal("mr", "taiga")),
  tool: key("ferramenta", Schema.String),
  /** Null when the whole tool is suspended. */
  host: NullableString,
  error: key("erro", SourceError),
}).annotations({ identifier: "Suspensao" })
export type SuspendedSource = typeof SuspendedSource.Type

export const AgentStatus = Schema.Literal("idle", "working", "blocked", "done", "unknown")
export type AgentStatus = typeof AgentStatus.Type

export const PaneView = Schema.Struct({
  /** Null until Herdr first answers; `ausente` when its last answer lacked the pane. */
  status: Schema.NullOr(Schema.Literal(...AgentStatus.literals, "ausente")),
  agent: key("agente", NullableString),
  name: key("nome", NullableString),
  workspaceId: key("workspace_id", NullableString),
  ...freshness,
  /** When orq first saw this status. */
  since: key("desde", NullableTimestamp),
  /** The pane's present id, if it was moved to another workspace. */
  movedTo: key("movido_para", NullableString),
  /** `loja/revisor (w1:p3)`: its workspace's name and its own; null if it has neither, or is gone. */
  reference: key("referencia", NullableString),
}).annotations({ identifier: "Herdr" })
export type PaneView = typeof PaneView.Type

/** How text names a story's or a coordinator's pane. */
export const paneName = (holder: { readonly paneId: string | null; readonly pane: PaneView | null }): string | null =>
  holder.pane?.reference ?? holder.paneId

export const Epic = Schema.Struct({ ref: Schema.Int, title: key("titulo", Schema.String), url: Schema.String })
export type Epic = typeof Epic.Type

export const TrackerView = Schema.Struct({
  title: key("titulo", NullableString),
  status: NullableString,
  url: NullableString,
  ...freshness,
  epics: key("epicos", Schema.Array(Epic)),
}).annotations({ identifier: "Taiga" })
export type TrackerView = typeof TrackerView.Type
