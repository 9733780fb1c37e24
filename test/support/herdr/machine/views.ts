// The records that Herdr puts on the wire. Fields left `undefined` vanish when a reply is serialised.
import type { AgentStatus, Json } from "../protocol.ts"
import { type Pane, type Place, panesOf, statusOf, type TabPlace, type Workspace } from "./model.ts"
import type { Session } from "./session.ts"
import { printedRatio, type Tree, tile } from "./tree.ts"

export const RELEASE = { version: "0.9.3", protocol: 22 }

/** What the sidebar and the tab bar leave of a 120×40 screen. */
const AREA = { x: 26, y: 1, width: 94, height: 39 }

const BY_URGENCY: AgentStatus[] = ["blocked", "done", "working", "idle"]

const mostUrgent = (panes: Pane[]) => BY_URGENCY.find((status) => panes.map(statusOf).includes(status)) ?? "unknown"

export function workspaceView(session: Session, workspace: Workspace) {
  const panes = workspace.tabs.flatMap(panesOf)
  return {
    workspace_id: workspace.id,
    number: session.workspaces.indexOf(workspace) + 1,
    label: workspace.label,
    focused: session.active === workspace,
    pane_count: panes.length,
    tab_count: workspace.tabs.length,
    active_tab_id: workspace.activeTab.id,
    agent_status: mostUrgent(panes),
    tokens: workspace.tokens.view(),
  }
}

export const tabView = (session: Session, { workspace, tab }: TabPlace) => ({
  tab_id: tab.id,
  workspace_id: workspace.id,
  number: tab.number,
  label: tab.label ?? String(workspace.tabs.indexOf(tab) + 1),
  focused: session.focused()?.tab === tab,
  pane_count: panesOf(tab).length,
  agent_status: mostUrgent(panesOf(tab)),
})

const terminalView = (session: Session, { workspace, tab, pane }: Place) => ({
  pane_id: pane.id,
  terminal_id: pane.terminal.id,
  workspace_id: workspace.id,
  tab_id: tab.id,
  focused: session.focused()?.pane === pane,
  cwd: pane.cwd,
  foreground_cwd: pane.cwd,
  agent: pane.terminal.agent?.kind,
  agent_status: statusOf(pane),
  tokens: pane.terminal.tokens.view(),
  revision: pane.terminal.revision,
})

export const paneView = (session: Session, place: Place) => ({
  ...terminalView(session, place),
  label: place.pane.label,
})

export function agentView(session: Session, place: Place) {
  const { agent } = place.pane.terminal
  return {
    ...terminalView(session, place),
    name: agent?.name,
    launch_pending: agent?.launch ? true : undefined,
    interactive_ready: agent?.interactiveReady,
    state_change_seq: agent?.stateChangeSeq ?? 0,
  }
}

export const agentViews = (session: Session) =>
  session
    .places()
    .filter(({ pane }) => pane.terminal.agent)
    .map((place) => agentView(session, place))

const layoutHeader = ({ workspace, tab }: TabPlace) => ({
  workspace_id: workspace.id,
  tab_id: tab.id,
  zoomed: tab.zoomed,
  focused_pane_id: tab.focused.id,
})

export function layoutView(where: TabPlace) {
  const tiles = tile(where.tab.root, AREA)
  const panes = tiles.flatMap(({ node, rect }) =>
    "leaf" in node ? { pane_id: node.leaf.id, focused: node.leaf === where.tab.focused, rect } : [],
  )
  const splits = tiles
    .flatMap(({ node, rect, path }) => ("leaf" in node ? [] : { ...node, rect, path }))
    .map(({ direction, ratio, rect, path }, index) => ({
      id: `split_${index}_${path || "root"}`,
      direction,
      ratio: printedRatio(ratio),
      rect,
    }))
  return { ...layoutHeader(where), area: AREA, panes, splits }
}

const nodeView = (node: Tree<Pane>): Json =>
  "leaf" in node
    ? { type: "pane", pane_id: node.leaf.id, label: node.leaf.label, cwd: node.leaf.cwd }
    : {
        type: "split",
        direction: node.direction,
        ratio: printedRatio(node.ratio),
        first: nodeView(node.first),
        second: nodeView(node.second),
      }

export const treeView = (where: TabPlace) => ({ ...layoutHeader(where), root: nodeView(where.tab.root) })

export function snapshotView(session: Session) {
  const focused = session.focused()
  return {
    ...RELEASE,
    focused_workspace_id: focused?.workspace.id,
    focused_tab_id: focused?.tab.id,
    focused_pane_id: focused?.pane.id,
    workspaces: session.workspaces.map((workspace) => workspaceView(session, workspace)),
    tabs: session.tabs().map((where) => tabView(session, where)),
    panes: session.places().map((place) => paneView(session, place)),
    layouts: session.tabs().map(layoutView),
    agents: agentViews(session),
  }
}

export type Snapshot = ReturnType<typeof snapshotView>
