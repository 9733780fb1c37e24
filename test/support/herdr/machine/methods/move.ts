import { refuse } from "../../protocol.ts"
import type { Pane, Place, TabPlace, Workspace } from "../model.ts"
import { flag, number, oneOf, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"
import { layoutView, paneView, tabView, workspaceView } from "../views.ts"
import type { Methods } from "./method.ts"

/** A move that Herdr declines is still a success, with `changed: false`. */
type Declined = { reason: "same_tab" | "zoomed_tab"; target: TabPlace }

/** `workspace` is absent when the move will create one. */
type Destination = { workspace?: Workspace; createsTab: boolean; receive: (pane: Pane) => Place }

function existingTab(session: Session, source: Place, params: Params): Destination | Declined {
  const direction = params.required("split", oneOf("right", "down"))
  const ratio = params.optional("ratio", number)
  const target = session.tab(params.required("tab_id", text))
  if (target.tab === source.tab) return { reason: "same_tab", target }
  if (target.tab.zoomed) return { reason: "zoomed_tab", target }
  const beside = session.findPane(params.optional("target_pane_id", text) ?? target.tab.focused.id)
  if (beside?.tab !== target.tab) refuse("target_pane_not_found")
  return {
    workspace: target.workspace,
    createsTab: false,
    receive: (pane) => session.addBeside(beside, pane, direction, ratio),
  }
}

function resolve(session: Session, source: Place, params: Params): Destination | Declined {
  const type = params.required("type", oneOf("tab", "new_tab", "new_workspace"))
  if (source.tab.zoomed) return { reason: "zoomed_tab", target: source }
  if (type === "tab") return existingTab(session, source, params)
  const label = params.optional("label", text)
  if (type === "new_workspace") {
    const tabLabel = params.optional("tab_label", text)
    return { createsTab: true, receive: (pane) => session.addWorkspace(pane, label, tabLabel) }
  }
  const workspace = session.workspace(params.optional("workspace_id", text) ?? source.workspace.id)
  return { workspace, createsTab: true, receive: (pane) => session.addTab(workspace, pane, label) }
}

const originOf = ({ workspace, tab, pane }: Place) => ({
  previous_pane_id: pane.id,
  previous_workspace_id: workspace.id,
  previous_tab_id: tab.id,
})

const layoutsOf = (source: TabPlace | undefined, target: TabPlace) => ({
  source_layout: source && layoutView(source),
  target_layout: layoutView(target),
  focused_pane_id: target.tab.focused.id,
})

const decline = (session: Session, source: Place, { reason, target }: Declined) => ({
  changed: false,
  reason,
  ...originOf(source),
  pane: paneView(session, source),
  ...layoutsOf(source, target),
})

function move(session: Session, source: Place, destination: Destination, focus: boolean) {
  const origin = originOf(source)
  const { tabRemains } = session.removePane(source)
  const closesWorkspace = source.workspace.tabs.length === 0 && destination.workspace !== source.workspace
  if (closesWorkspace) session.removeWorkspace(source.workspace)
  const place = destination.receive(source.pane)
  if (focus) session.focus(place)

  const moved = {
    ...origin,
    pane: paneView(session, place),
    created_workspace: destination.workspace ? undefined : workspaceView(session, place.workspace),
    created_tab: destination.createsTab ? tabView(session, place) : undefined,
    closed_workspace_id: closesWorkspace ? source.workspace.id : undefined,
    closed_tab_id: tabRemains ? undefined : source.tab.id,
  }
  const layouts = layoutsOf(tabRemains ? source : undefined, place)
  if (!tabRemains) session.emit("tab_closed", { tab_id: source.tab.id, workspace_id: source.workspace.id })
  if (closesWorkspace) session.emit("workspace_closed", { workspace_id: source.workspace.id })
  if (moved.created_workspace) session.emit("workspace_created", { workspace: moved.created_workspace })
  if (moved.created_tab) session.emit("tab_created", { tab: moved.created_tab })
  session.emit("pane_moved", moved)
  if (tabRemains) session.emit("layout_updated", { layout: layouts.source_layout })
  session.emit("layout_updated", { layout: layouts.target_layout })
  return { changed: true, ...moved, ...layouts }
}

export const moveMethods: Methods = {
  "pane.move"(session, params) {
    const focus = params.optional("focus", flag) ?? false
    const source = session.pane(params.required("pane_id", text))
    const outcome = resolve(session, source, params.nested("destination"))
    return {
      type: "pane_move",
      move_result: "reason" in outcome ? decline(session, source, outcome) : move(session, source, outcome, focus),
    }
  },
}
