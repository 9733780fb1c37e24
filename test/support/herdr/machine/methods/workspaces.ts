import { isObject, refuse } from "../../protocol.ts"
import type { Place, Workspace } from "../model.ts"
import { flag, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"
import { layoutView, paneView, tabView, workspaceView } from "../views.ts"
import { checkEnv, type Methods, OK } from "./method.ts"

function readCreation(params: Params) {
  checkEnv(params)
  return {
    cwd: params.optional("cwd", text),
    label: params.optional("label", text),
    focus: params.optional("focus", flag),
  }
}

export function announceTab(session: Session, place: Place) {
  const created = { tab: tabView(session, place), root_pane: paneView(session, place) }
  session.emit("tab_created", { tab: created.tab })
  session.emit("pane_created", { pane: created.root_pane })
  session.emit("layout_updated", { layout: layoutView(place) })
  return created
}

/** `lastSeen` is the workspace as it was before its last tab or pane was taken out. */
export function closeWorkspace(session: Session, workspace: Workspace, lastSeen = workspaceView(session, workspace)) {
  session.removeWorkspace(workspace)
  session.emit("workspace_closed", { workspace_id: workspace.id, workspace: lastSeen })
}

const named = (session: Session, params: Params) => session.workspace(params.required("workspace_id", text))

export const workspaceMethods: Methods = {
  "workspace.create"(session, params) {
    const { cwd, label, focus } = readCreation(params)
    const place = session.addWorkspace(session.newPane(cwd ?? session.focused()?.pane.cwd), label)
    if (focus) session.focus(place)
    const workspace = workspaceView(session, place.workspace)
    session.emit("workspace_created", { workspace })
    return { type: "workspace_created", workspace, ...announceTab(session, place) }
  },

  "workspace.list": (session) => ({
    type: "workspace_list",
    workspaces: session.workspaces.map((workspace) => workspaceView(session, workspace)),
  }),

  "workspace.get": (session, params) => ({
    type: "workspace_info",
    workspace: workspaceView(session, named(session, params)),
  }),

  "workspace.rename"(session, params) {
    const workspace = named(session, params)
    workspace.label = params.required("label", text)
    session.emit("workspace_renamed", { workspace_id: workspace.id, label: workspace.label })
    return { type: "workspace_info", workspace: workspaceView(session, workspace) }
  },

  "workspace.focus"(session, params) {
    const workspace = named(session, params)
    session.focus({ workspace, tab: workspace.activeTab, pane: workspace.activeTab.focused })
    return { type: "workspace_info", workspace: workspaceView(session, workspace) }
  },

  "workspace.close"(session, params) {
    closeWorkspace(session, named(session, params))
    return OK
  },

  "tab.create"(session, params) {
    const workspaceId = params.optional("workspace_id", text)
    const workspace = workspaceId === undefined ? session.active : session.workspace(workspaceId)
    if (!workspace) refuse("workspace_not_found", "no active workspace")
    const { cwd, label, focus } = readCreation(params)
    const place = session.addTab(workspace, session.newPane(cwd ?? workspace.activeTab.focused.cwd), label)
    place.pane.terminal.env = params.optional("env", isObject)
    if (focus) session.focus(place)
    return { type: "tab_created", ...announceTab(session, place) }
  },

  "tab.list": (session, params) => ({
    type: "tab_list",
    tabs: session.tabs(session.scope(params.optional("workspace_id", text))).map((where) => tabView(session, where)),
  }),

  "tab.rename"(session, params) {
    const where = session.tab(params.required("tab_id", text))
    where.tab.label = params.required("label", text)
    return { type: "tab_info", tab: tabView(session, where) }
  },

  "tab.focus"(session, params) {
    const where = session.tab(params.required("tab_id", text))
    session.focus({ ...where, pane: where.tab.focused })
    return { type: "tab_info", tab: tabView(session, where) }
  },

  "tab.close"(session, params) {
    const { workspace, tab } = session.tab(params.required("tab_id", text))
    session.emit("tab_closed", { tab_id: tab.id, workspace_id: workspace.id })
    if (workspace.tabs.length === 1) closeWorkspace(session, workspace)
    else session.removeTab({ workspace, tab })
    return OK
  },
}
