import { refuse } from "../../protocol.ts"
import type { Place, Workspace } from "../model.ts"
import { count, mapOf, type Params, text, textOrNull } from "../params.ts"
import type { Session } from "../session.ts"
import type { TokenReport } from "../tokens.ts"
import { paneView, workspaceView } from "../views.ts"
import { type Methods, OK } from "./method.ts"

const readReport = (params: Params, tokens: TokenReport["tokens"]): TokenReport => ({
  source: params.required("source", text),
  seq: params.optional("seq", count),
  ttlMs: params.optional("ttl_ms", count),
  tokens,
})

const isEmpty = (report: TokenReport) => Object.keys(report.tokens).length === 0

function announcePane(session: Session, place: Place) {
  place.pane.terminal.revision++
  session.emit("pane_updated", { pane: paneView(session, place) })
}

function announceWorkspace(session: Session, workspace: Workspace) {
  session.emit("workspace_metadata_updated", { workspace: workspaceView(session, workspace) })
}

export function expireTokens(session: Session) {
  const now = session.options.now()
  for (const place of session.places()) if (place.pane.terminal.tokens.expire(now)) announcePane(session, place)
  for (const workspace of session.workspaces) if (workspace.tokens.expire(now)) announceWorkspace(session, workspace)
}

export const metadataMethods: Methods = {
  "pane.report_metadata"(session, params) {
    const report = readReport(params, params.optional("tokens", mapOf(textOrNull)) ?? {})
    const place = session.pane(params.required("pane_id", text))
    if (isEmpty(report)) refuse("invalid_metadata_request")
    if (place.pane.terminal.tokens.apply(report, session.options.now())) announcePane(session, place)
    return OK
  },

  "workspace.report_metadata"(session, params) {
    const report = readReport(params, params.required("tokens", mapOf(textOrNull)))
    const workspace = session.workspace(params.required("workspace_id", text))
    if (isEmpty(report)) refuse("invalid_metadata_token")
    if (workspace.tokens.apply(report, session.options.now())) announceWorkspace(session, workspace)
    return OK
  },
}
