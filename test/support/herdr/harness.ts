import { setTimeout as sleep } from "node:timers/promises"
import type { Snapshot } from "./machine/views.ts"
import type { AgentStatus, Json } from "./protocol.ts"

const PATIENCE_MS = 20_000
const AGENT_KIND = "claude"

/** What the simulator and a real server each supply. Everything else is built on Herdr's own API. */
export interface Backend {
  real: boolean
  socketPath: string
  bin: string
  send(method: string, params: Json): Promise<Json>
  /** From now on, the command of this kind of agent fails at once. */
  uninstall(kind: string): Promise<void>
  /** Of the program in the pane's foreground. The simulator knows only what the pane was created with. */
  environmentOf(paneId: string): Promise<Record<string, string>>
  restart(): Promise<void>
  stop(): Promise<void>
}

type PaneRecord = Snapshot["panes"][number]

export async function until(what: string, holds: () => Promise<unknown>) {
  const deadline = performance.now() + PATIENCE_MS
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`Gave up waiting for ${what}`)
    await sleep(20)
  }
}

export function harness({ send, ...backend }: Backend) {
  /** Resolves to the reply's `result`, or rejects with a `HerdrError` that carries its `code`. */
  const call = <Result = Json>(method: string, params: Json = {}) => send(method, params) as Promise<Result>

  const snapshot = async () => (await call<{ snapshot: Snapshot }>("session.snapshot")).snapshot

  const pane = async (pane_id: string) => (await call<{ pane: PaneRecord }>("pane.get", { pane_id })).pane

  async function atShell(pane_id: string) {
    const { process_info } = await call<{ process_info: Json }>("pane.process_info", { pane_id })
    return process_info.foreground_process_group_id === process_info.shell_pid
  }

  async function openShell(method: string, params: Json) {
    const { root_pane } = await call<{ root_pane: PaneRecord }>(method, params)
    await until(`the shell of ${root_pane.pane_id}`, () => atShell(root_pane.pane_id))
    return { workspaceId: root_pane.workspace_id, tabId: root_pane.tab_id, paneId: root_pane.pane_id }
  }

  /** Herdr prompts only an agent whose program is in the foreground, so a report alone would not do. */
  async function launchAgent(pane_id: string) {
    await call("pane.send_input", { pane_id, text: AGENT_KIND, keys: ["Enter"] })
    await until(`an agent in ${pane_id}`, async () => (await pane(pane_id)).agent)
    await finishStarting(pane_id)
  }

  /** An agent's first `idle` only ends its start-up, however long it worked before, and so never reads `done`. */
  async function finishStarting(pane_id: string) {
    await report(pane_id, "idle")
    await until(`the launch in ${pane_id}`, async () => !(await launchPending(pane_id)))
  }

  const launchPending = async (pane_id: string) =>
    (await snapshot()).agents.some((agent) => agent.pane_id === pane_id && agent.launch_pending)

  async function report(pane_id: string, state: AgentStatus) {
    const { agent = AGENT_KIND } = await pane(pane_id)
    await call("pane.report_agent", { pane_id, source: "test", agent, state })
  }

  /** `done` cannot be reported: it is work that ended while another tab was on screen. */
  async function finishUnseen({ pane_id, tab_id, workspace_id }: PaneRecord) {
    if (await launchPending(pane_id)) await finishStarting(pane_id)
    const onScreen = (await snapshot()).focused_tab_id === tab_id
    const cover = onScreen && (await openShell("tab.create", { workspace_id, focus: true }))
    await report(pane_id, "working")
    await report(pane_id, "idle")
    if (cover) await call("tab.close", { tab_id: cover.tabId })
  }

  /** Work that ends off screen reads `done` until someone looks, and looking clears the whole tab. */
  async function finishSeen({ pane_id }: PaneRecord) {
    await report(pane_id, "idle")
    if ((await pane(pane_id)).agent_status !== "done") return
    const { focused_pane_id } = await snapshot()
    await call("pane.focus", { pane_id })
    await call("pane.focus", { pane_id: focused_pane_id })
  }

  return {
    ...backend,
    env: { HERDR_SOCKET_PATH: backend.socketPath, ORQ_HERDR_BIN: backend.bin },
    call,
    snapshot,

    /** The first workspace takes the focus; later ones leave it alone. */
    createWorkspace: (label: string, { cwd }: { cwd?: string } = {}) => openShell("workspace.create", { label, cwd }),

    /** A shell in a tab of its own, so that focusing one pane never changes another's status. */
    createPane: async (workspace_id: string, { cwd }: { cwd?: string } = {}) =>
      (await openShell("tab.create", { workspace_id, cwd })).paneId,

    /** Gives the pane's new id. */
    async moveToNewWorkspace(pane_id: string) {
      const params = { pane_id, destination: { type: "new_workspace" } }
      return (await call<{ move_result: { pane: PaneRecord } }>("pane.move", params)).move_result.pane.pane_id
    },

    /** Starts an agent in the pane if it has none, and resolves once Herdr shows the status. */
    async setAgent(paneId: string, status: AgentStatus, { name }: { name?: string } = {}) {
      const current = await pane(paneId)
      if (!current.agent && (await atShell(paneId))) await launchAgent(paneId)
      if (status === "done") await finishUnseen(current)
      else if (status === "idle") await finishSeen(current)
      else await report(paneId, status)
      if (name !== undefined) await call("agent.rename", { target: current.pane_id, name })
      await until(`${paneId} to be ${status}`, async () => (await pane(paneId)).agent_status === status)
    },

    /** As a person would type it. The stand-in agent's own commands are in `stand-ins/agent-screen.mjs`. */
    async type(pane_id: string, text: string, ...keys: string[]) {
      await call("pane.send_input", { pane_id, text, keys })
    },

    screen: async (pane_id: string) =>
      (await call<{ read: { text: string } }>("pane.read", { pane_id, source: "visible" })).read.text,

    /** The tokens of a pane or a workspace; `{}` when it has none. */
    async tokens(id: string): Promise<Record<string, string>> {
      const holder = id.includes(":")
        ? await pane(id)
        : (await call<{ workspace: Snapshot["workspaces"][number] }>("workspace.get", { workspace_id: id })).workspace
      return holder.tokens ?? {}
    },
  }
}

export type Herdr = ReturnType<typeof harness>
