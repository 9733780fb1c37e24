import { basename } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { refuse } from "../../protocol.ts"
import type { Place } from "../model.ts"
import { flag, listOf, number, oneOf, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"
import { ENTER, INTERRUPT, screenOf, typeInto } from "../terminal.ts"
import { trim } from "../tokens.ts"
import { layoutView, paneView, workspaceView } from "../views.ts"
import { checkEnv, type Methods, OK } from "./method.ts"
import { closeWorkspace } from "./workspaces.ts"

const SHELL = ["/bin/sh"]
const KERNEL_NAME_BYTES = 15
const KEY_WITHOUT_EFFECT = /^((ctrl|alt|shift)\+)*(.|tab|space|backspace|enter|up|down|left|right|f\d{1,2})$/i

function inputFor(key: string): string {
  if (/^(enter|return)$/i.test(key)) return ENTER
  if (/^(ctrl\+|control\+|c-)c$/i.test(key)) return INTERRUPT
  if (/^esc(ape)?$/i.test(key)) return "\x1b"
  if ([...key].length === 1) return key
  return KEY_WITHOUT_EFFECT.test(key) ? "" : refuse("invalid_key", `unsupported key ${key}`)
}

const named = (session: Session, params: Params) => session.pane(params.required("pane_id", text))

const paneInfo = (session: Session, place: Place) => ({ type: "pane_info", pane: paneView(session, place) })

function splitTarget(session: Session, params: Params): Place {
  const paneId = params.optional("target_pane_id", text)
  const workspaceId = params.optional("workspace_id", text)
  if (paneId !== undefined || workspaceId === undefined) return session.pane(paneId)
  const workspace = session.workspaces.find(({ id }) => id === workspaceId)
  return (workspace && session.focused(workspace)) ?? refuse("pane_not_found")
}

export const paneMethods: Methods = {
  "pane.list": (session, params) => ({
    type: "pane_list",
    panes: session.places(session.scope(params.optional("workspace_id", text))).map((each) => paneView(session, each)),
  }),

  "pane.get": (session, params) => paneInfo(session, named(session, params)),

  "pane.split"(session, params) {
    const direction = params.required("direction", oneOf("right", "down"))
    const ratio = params.optional("ratio", number)
    const focus = params.optional("focus", flag)
    const target = splitTarget(session, params)
    checkEnv(params)
    const pane = session.newPane(params.optional("cwd", text) ?? target.pane.cwd)
    const place = session.addBeside(target, pane, direction, ratio)
    if (focus) session.focus(place)
    session.emit("pane_created", { pane: paneView(session, place) })
    session.emit("layout_updated", { layout: layoutView(place) })
    return paneInfo(session, place)
  },

  "pane.rename"(session, params) {
    const place = named(session, params)
    place.pane.label = trim(params.optional("label", text) ?? "") || undefined
    return paneInfo(session, place)
  },

  "pane.focus"(session, params) {
    const place = named(session, params)
    session.focus(place)
    return paneInfo(session, place)
  },

  "pane.close"(session, params) {
    const place = named(session, params)
    const { workspace, pane } = place
    const lastSeen = workspaceView(session, workspace)
    session.emit("pane_closed", { pane_id: pane.id, workspace_id: workspace.id })
    if (session.removePane(place).tabRemains) session.emit("layout_updated", { layout: layoutView(place) })
    if (workspace.tabs.length === 0) closeWorkspace(session, workspace, lastSeen)
    return OK
  },

  "pane.send_input"(session, params) {
    const place = named(session, params)
    const keys = params.optional("keys", listOf(text)) ?? []
    typeInto(session, place, (params.optional("text", text) ?? "") + keys.map(inputFor).join(""))
    return OK
  },

  "pane.read"(session, params) {
    const source = params.required("source", oneOf("visible", "recent", "recent_unwrapped"))
    const format = params.optional("format", oneOf("text", "ansi")) ?? "text"
    const place = named(session, params)
    const screen = format === "ansi" ? screenOf(place) : stripVTControlCharacters(screenOf(place)).replaceAll("\r", "")
    return { type: "pane_read", read: { pane_id: place.pane.id, source, format, text: screen } }
  },

  "pane.process_info"(session, params) {
    const { id, cwd, terminal } = session.pane(params.optional("pane_id", text)).pane
    const { pid, argv } = terminal.foreground ?? { pid: terminal.shellPid, argv: SHELL }
    const name = basename(argv[0] ?? "").slice(0, KERNEL_NAME_BYTES)
    return {
      type: "pane_process_info",
      process_info: {
        pane_id: id,
        shell_pid: terminal.shellPid,
        foreground_process_group_id: pid,
        foreground_processes: [{ pid, name, argv, cmdline: argv.join(" "), cwd }],
      },
    }
  },
}
