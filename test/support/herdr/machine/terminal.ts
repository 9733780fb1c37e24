// What happens inside a pane: keys reach the shell or its foreground program, and agents come and go.
import { basename } from "node:path"
import type { AgentStatus } from "../protocol.ts"
import { AgentScreen } from "../stand-ins/agent-screen.mjs"
import type { Place } from "./model.ts"
import type { Session } from "./session.ts"
import { commandOf } from "./shell.ts"
import { layoutView, paneView } from "./views.ts"

export const AGENT_KINDS = new Set(
  `agy amp claude cline codex copilot cursor devin droid gemini grok hermes kilo kimi kiro letta maki mastracode muse
   omp opencode pi qodercli qwen`.split(/\s+/),
)

export const ENTER = "\r"
export const INTERRUPT = "\x03"

const idsOf = ({ workspace, pane }: Place) => ({ pane_id: pane.id, workspace_id: workspace.id })

export function typeInto(session: Session, place: Place, input: string) {
  const { terminal } = place.pane
  if (terminal.foreground) {
    if (input === "q" || input === `q${ENTER}` || input.includes(INTERRUPT)) returnToShell(session, place)
    else if (terminal.foreground.screen?.type(input)) setToWork(session, place)
    return
  }
  terminal.typed = (terminal.typed + input).split(INTERRUPT).at(-1) ?? ""
  if (!/[\r\n]$/.test(terminal.typed)) return
  const argv = commandOf(terminal.typed.replaceAll(ENTER, "\n").trimStart())
  terminal.typed = ""
  run(session, place, argv)
}

function run(session: Session, place: Place, argv: string[]) {
  const [program] = argv
  if (program === undefined) return
  if (program === "exit") return endShell(session, place)
  const isAgent = AGENT_KINDS.has(basename(program))
  place.pane.terminal.foreground = { pid: session.nextPid(), argv, screen: isAgent ? new AgentScreen() : undefined }
  if (isAgent) observeAgent(session, place, basename(program), "idle")
}

function setToWork(session: Session, place: Place) {
  const kind = place.pane.terminal.agent?.kind
  if (kind) observeAgent(session, place, kind, "working")
}

export function screenOf({ pane: { terminal } }: Place): string {
  const shell = terminal.foreground ? terminal.output : [...terminal.output, `$ ${terminal.typed}`]
  return (terminal.foreground?.screen?.lines() ?? shell).join("\r\n")
}

/** An agent that exits takes its name with it. */
function returnToShell(session: Session, place: Place) {
  const { terminal } = place.pane
  const { agent } = terminal
  terminal.foreground = undefined
  terminal.agent = undefined
  if (agent?.name) session.emit("pane_updated", { pane: paneView(session, place) })
  if (agent?.kind) session.emit("pane_agent_detected", { ...idsOf(place), agent: agent.kind, released: true })
}

/** The pane goes with its shell, and `pane_exited` is all that tells of it, of its tab or of its workspace. */
function endShell(session: Session, place: Place) {
  session.emit("pane_exited", idsOf(place))
  if (session.removePane(place).tabRemains) session.emit("layout_updated", { layout: layoutView(place) })
  if (place.workspace.tabs.length === 0) session.removeWorkspace(place.workspace)
}

export function observeAgent(session: Session, place: Place, kind: string, state: Exclude<AgentStatus, "done">) {
  const { terminal } = place.pane
  terminal.agent ??= { status: "unknown", stateChangeSeq: 0 }
  const { agent } = terminal
  const previousState = agent.status === "done" ? "idle" : agent.status
  const isNew = agent.kind !== kind
  agent.kind = kind
  if (isNew) session.emit("pane_agent_detected", { ...idsOf(place), agent: kind })
  if (state === previousState) return

  const finished = state === "idle" && !agent.launch && !(isNew && previousState === "unknown")
  agent.status = finished && session.focused()?.tab !== place.tab ? "done" : state
  agent.stateChangeSeq = ++session.lastStateChange
}

/** A launch ends, with no event, only once the agent is idle: one that opens with a question stays pending. */
export function finishLaunchIfDue(session: Session, place: Place) {
  const { agent, foreground } = place.pane.terminal
  if (!agent?.launch || agent.launch.readyAt > session.options.now()) return
  if (!agent.kind && foreground) {
    observeAgent(session, place, agent.launch.kind, foreground.argv.includes("--busy") ? "working" : "idle")
  }
  if (agent.status !== "idle") return
  agent.launch = undefined
  agent.interactiveReady = true
}

/** Past its deadline, a launch that is not blocked loses its name, even if the agent is at work. */
export function expireLaunch(session: Session, { pane: { terminal } }: Place) {
  const { agent } = terminal
  if (!agent?.launch || agent.status === "blocked" || agent.launch.deadline > session.options.now()) return
  terminal.agent = agent.kind ? { ...agent, name: undefined, launch: undefined } : undefined
}
