import { refuse } from "../../protocol.ts"
import { panesOf, type Tab, type TabPlace } from "../model.ts"
import { flag, listOf, number, oneOf, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"
import { clampRatio, splitAt } from "../tree.ts"
import { layoutView, treeView } from "../views.ts"
import { checkEnv, type Methods } from "./method.ts"
import { announceTab } from "./workspaces.ts"

function findLayout(session: Session, params: Params): TabPlace | undefined {
  const tabId = params.optional("tab_id", text)
  const paneId = params.optional("pane_id", text)
  if (tabId === undefined) return paneId === undefined ? session.focused() : session.findPane(paneId)
  return paneId === undefined ? session.findTab(tabId) : undefined
}

const named = (session: Session, params: Params) => findLayout(session, params) ?? refuse("layout_not_found")

function whyZoomStays(tab: Tab, wanted: boolean) {
  if (panesOf(tab).length === 1) return "single_pane"
  if (tab.zoomed === wanted) return wanted ? "already_zoomed" : "already_unzoomed"
  return undefined
}

export const layoutMethods: Methods = {
  "pane.layout": (session, params) => ({
    type: "pane_layout",
    layout: layoutView(session.pane(params.optional("pane_id", text))),
  }),

  "layout.export": (session, params) => ({ type: "layout_export", layout: treeView(named(session, params)) }),

  /** Only a tree of one shell, in a new tab. */
  "layout.apply"(session, params) {
    const root = params.nested("root")
    root.required("type", oneOf("pane"))
    checkEnv(root)
    const workspace = session.workspace(params.required("workspace_id", text))
    const pane = session.newPane(root.optional("cwd", text) ?? workspace.activeTab.focused.cwd)
    pane.label = root.optional("label", text)
    const place = session.addTab(workspace, pane, params.optional("tab_label", text))
    if (params.optional("focus", flag)) session.focus(place)
    announceTab(session, place)
    return { type: "layout_apply", layout: treeView(place) }
  },

  "layout.set_split_ratio"(session, params) {
    const path = params.required("path", listOf(flag))
    const ratio = params.required("ratio", number)
    const where = named(session, params)
    const split = splitAt(where.tab.root, path) ?? refuse("split_not_found")
    split.ratio = clampRatio(ratio)
    session.emit("layout_updated", { layout: layoutView(where) })
    return { type: "layout_split_ratio_set", layout: treeView(where) }
  },

  /** Takes the focus even when the zoom stays as it was. */
  "pane.zoom"(session, params) {
    const mode = params.optional("mode", oneOf("on", "off", "toggle")) ?? "toggle"
    const place = session.pane(params.optional("pane_id", text))
    const { tab, pane } = place
    const wanted = mode === "toggle" ? !tab.zoomed : mode === "on"
    const reason = whyZoomStays(tab, wanted)
    const focusChanged = session.focused()?.pane !== pane
    if (focusChanged) session.focus(place)
    if (!reason) tab.zoomed = wanted

    const changed = focusChanged || !reason
    const layout = layoutView(place)
    if (changed) session.emit("layout_updated", { layout })
    return {
      type: "pane_zoom",
      zoom: {
        changed,
        zoom_changed: !reason,
        focus_changed: focusChanged,
        reason,
        pane_id: pane.id,
        focused_pane_id: pane.id,
        zoomed: tab.zoomed,
        layout,
      },
    }
  },
}
