import { basename } from "node:path"
import { isObject, refuse } from "../../protocol.ts"
import { AgentScreen } from "../../stand-ins/agent-screen.mjs"
import type { Agent, Place } from "../model.ts"
import { count, listOf, oneOf, type Params, text } from "../params.ts"
import type { Session } from "../session.ts"
import { AGENT_KINDS, ENTER, expireLaunch, observeAgent, typeInto } from "../terminal.ts"
import { agentView, agentViews, paneView } from "../views.ts"
import { type Methods, OK } from "./method.ts"

const NAME = /^[a-z][a-z0-9_-]{0,31}$/

/** A target is an agent's name or its pane's current id: neither a shell pane nor the alias of a moved one. */
function targeted(session: Session, params: Params): Place & { agent: Agent } {
  const target = params.required("target", text)
  for (const place of session.places()) {
    const { agent } = place.pane.terminal
    if (agent && (agent.name === target || place.pane.id === target)) return { ...place, agent }
  }
  return refuse("agent_not_found", `agent target ${target} not found`)
}

function checkName(session: Session, name: string, owner?: Agent) {
  if (!NAME.test(name)) refuse("invalid_agent_name")
  const agents = session.places().map(({ pane }) => pane.terminal.agent)
  if (agents.some((agent) => agent !== owner && agent?.name === name)) refuse("agent_name_taken")
}

const agentInfo = (session: Session, place: Place) => ({ type: "agent_info", agent: agentView(session, place) })

export const agentMethods: Methods = {
  "agent.list": (session) => ({ type: "agent_list", agents: agentViews(session) }),

  "agent.get"(session, params) {
    expireLaunch(session, targeted(session, params))
    return agentInfo(session, targeted(session, params))
  },

  "agent.focus"(session, params) {
    const place = targeted(session, params)
    session.focus(place)
    return agentInfo(session, place)
  },

  "agent.rename"(session, params) {
    const name = params.optional("name", text)
    const { agent, ...place } = targeted(session, params)
    if (name !== undefined) checkName(session, name, agent)
    if (agent.launch) refuse("agent_launch_pending")
    agent.name = name
    if (name === undefined) agent.interactiveReady = undefined
    session.emit("pane_updated", { pane: paneView(session, place) })
    return agentInfo(session, place)
  },

  "agent.start"(session, params) {
    const name = params.required("name", text)
    const kind = params.required("kind", text)
    const paneId = params.required("pane_id", text)
    const args = params.optional("args", listOf(text)) ?? []
    const timeoutMs = params.optional("timeout_ms", count) ?? 30_000
    checkName(session, name)
    if (!AGENT_KINDS.has(kind)) refuse("unsupported_agent_kind")
    if (args.some((arg) => /\p{Cc}/u.test(arg))) refuse("invalid_agent_argument")
    const place = session.places().find(({ pane }) => pane.id === paneId) ?? refuse("agent_pane_not_found")
    const { terminal } = place.pane
    if (terminal.agent || terminal.foreground) refuse("agent_pane_busy")
    if (timeoutMs <= 3_000 || timeoutMs > 300_000) refuse("invalid_agent_timeout")

    const argv = [kind, ...args]
    const now = session.options.now()
    const launch = { kind, readyAt: now + session.options.launchMs, deadline: now + timeoutMs }
    terminal.output.push(`$ ${argv.join(" ")}`)
    if (session.uninstalled.has(kind)) terminal.output.push(`sh: ${kind}: command not found`)
    else terminal.foreground = { pid: session.nextPid(), argv, screen: new AgentScreen() }
    terminal.agent = { name, status: "unknown", stateChangeSeq: 0, launch }
    return { type: "agent_started", agent: agentView(session, place), argv }
  },

  "agent.prompt"(session, params) {
    const prompt = params.required("text", text)
    if (prompt === "") refuse("empty_agent_prompt")
    const { agent, ...place } = targeted(session, params)
    if (agent.status === "blocked") refuse("agent_blocked")
    // A reported agent is not enough: its own program must be the one that would read the keys.
    const program = basename(place.pane.terminal.foreground?.argv[0] ?? "")
    if (agent.launch || program !== agent.kind || !AGENT_KINDS.has(program)) refuse("agent_not_ready")
    session.prompts.push({ paneId: place.pane.id, target: params.required("target", text), text: prompt })
    const before = agent.stateChangeSeq
    typeInto(session, place, prompt + ENTER)
    // A real server says so after five seconds.
    const stalled = agent.status !== "working" && agent.stateChangeSeq === before
    if (stalled && params.optional("wait", isObject)) refuse("agent_prompt_stalled")
    return { type: "agent_prompted", agent: agentView(session, place) }
  },

  "pane.report_agent"(session, params) {
    params.required("source", text)
    const kind = params.required("agent", text).trim()
    const state = params.required("state", oneOf("idle", "working", "blocked", "unknown"))
    const place = session.pane(params.required("pane_id", text))
    if (kind === "") refuse("invalid_agent")
    observeAgent(session, place, kind, state)
    return OK
  },
}
