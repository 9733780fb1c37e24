import * as Schema from "effect/Schema"
import type { HerdrPane, HerdrSession } from "../../domain/herdr/session.ts"
import { maybe, orNull } from "../../domain/schema.ts"
import { AgentStatus } from "../../domain/sources/observation.ts"

const text = maybe(Schema.String)
const tokens = maybe(Schema.Record({ key: Schema.String, value: Schema.String }))

const PaneRecord = Schema.Struct({
  pane_id: Schema.String,
  terminal_id: text,
  workspace_id: text,
  tab_id: text,
  label: text,
  agent_status: Schema.optional(orNull(AgentStatus)),
  focused: maybe(Schema.Boolean),
  launch_pending: maybe(Schema.Boolean),
  state_change_seq: maybe(Schema.Number),
  agent: text,
  name: text,
  cwd: text,
  foreground_cwd: text,
  tokens,
})
type PaneRecord = typeof PaneRecord.Type

export const SnapshotResult = Schema.Struct({
  snapshot: Schema.Struct({
    panes: maybe(Schema.Array(PaneRecord)),
    agents: maybe(Schema.Array(PaneRecord)),
    tabs: maybe(Schema.Array(Schema.Struct({ tab_id: Schema.String, label: text }))),
    workspaces: maybe(Schema.Array(Schema.Struct({ workspace_id: Schema.String, label: text, tokens }))),
  }),
})

/** Labels exist only among the panes, and names only among the agents. */
const joined = (pane: PaneRecord, agent: PaneRecord | undefined, tabLabel: string | undefined): HerdrPane => ({
  id: pane.pane_id,
  terminalId: pane.terminal_id,
  workspaceId: pane.workspace_id ?? "",
  tabId: pane.tab_id,
  tabLabel,
  label: pane.label,
  focused: pane.focused,
  status: agent?.agent_status ?? pane.agent_status ?? "unknown",
  agent: agent?.agent || pane.agent || undefined,
  name: agent?.name || pane.name || undefined,
  launching: agent?.launch_pending,
  statusVersion: agent?.state_change_seq,
  cwd: pane.cwd ?? agent?.cwd,
  foregroundCwd: pane.foreground_cwd ?? agent?.foreground_cwd,
  tokens: pane.tokens ?? {},
})

export const sessionOf = ({ snapshot }: typeof SnapshotResult.Type): HerdrSession => {
  const byId = (records: ReadonlyArray<PaneRecord> = []): ReadonlyMap<string, PaneRecord> =>
    new Map(records.map((record) => [record.pane_id, record]))
  const panes = byId(snapshot.panes)
  const agents = byId(snapshot.agents)
  const tabLabels = new Map(snapshot.tabs?.map(({ tab_id, label }) => [tab_id, label]))
  const records = [...panes.values(), ...[...agents.values()].filter(({ pane_id }) => !panes.has(pane_id))]
  return {
    panes: new Map(
      records.map((record) => [
        record.pane_id,
        joined(record, agents.get(record.pane_id), tabLabels.get(record.tab_id ?? "")),
      ]),
    ),
    workspaces: new Map(
      snapshot.workspaces?.map(({ workspace_id: id, label, tokens = {} }) => [id, { id, label, tokens }]),
    ),
  }
}
