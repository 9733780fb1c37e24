import { refuse } from "../../protocol.ts"
import { oneOf, text } from "../params.ts"
import { firstCodePoints } from "../tokens.ts"
import { RELEASE, snapshotView } from "../views.ts"
import type { Methods } from "./method.ts"

const oneLine = (value: string, limit: number) => firstCodePoints(value.replace(/\s+/g, " ").trim(), limit).trim()

export const serverMethods: Methods = {
  ping: () => ({ type: "pong", ...RELEASE, capabilities: { live_handoff: true, detached_server_daemon: true } }),

  "session.snapshot": (session) => ({ type: "session_snapshot", snapshot: snapshotView(session) }),

  "server.reload_config": () => ({ type: "config_reload", status: "applied", diagnostics: [] }),

  "notification.show"(session, params) {
    const title = oneLine(params.required("title", text), 80)
    const body = oneLine(params.optional("body", text) ?? "", 240)
    params.optional("sound", oneOf("none", "done", "request"))
    params.optional("position", oneOf("top-left", "top-right", "bottom-left", "bottom-right"))
    if (title === "") refuse("invalid_params", "notification title is empty")
    session.notifications.push(body === "" ? { title } : { title, body })
    // Toasts are off in a stock Herdr, which still calls this a success.
    return { type: "notification_show", shown: false, reason: "disabled" }
  },
}
