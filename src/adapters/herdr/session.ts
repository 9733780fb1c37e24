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
    workspaces: maybe(Schema.Array(Schema.Struct({ workspace_id: Schema.String, label: text, tokens }))),
  }),
})

/** Labels exist only among the panes, and names only among the agents. */
const joined = (pane: PaneRecord, agent: PaneRecord | undefined): HerdrPane => ({
  id: pane.pane_id,
  terminalId: pane.terminal_id,
  workspaceId: pane.workspace_id ?? "",
  tabId: pane.tab_id,
  label: pane.label,
  status: agent?.agent_status ?? pane.agent_status ?? "unknown",
  agent: agent?.agent || pane.agent || undefined,
  name: agent?.name || pane.name || undefined,
  cwd: pane.cwd ?? agent?.cwd,
  foregroundCwd: pane.foreground_cwd ?? agent?.foreground_cwd,
  tokens: pane.tokens ?? {},
})

export const sessionOf = ({ snapshot }: typeof SnapshotResult.Type): HerdrSession => {
  const byId = (records: ReadonlyArray<PaneRecord> = []): ReadonlyMap<string, PaneRecord> =>
    new Map(records.map((record) => [record.pane_id, record]))
  const panes = byId(snapshot.panes)
  const agents = byId(snapshot.agents)
  const records = [...panes.values(), ...[...agents.values()].filter(({ pane_id }) => !panes.has(pane_id))]
  return {
    panes: new Map(records.map((record) => [record.pane_id, joined(record, agents.get(record.pane_id))])),
    workspaces: new Map(
      snapshot.workspaces?.map(({ workspace_id: id, label, tokens = {} }) => [id, { id, label, tokens }]),
    ),
  }
}
