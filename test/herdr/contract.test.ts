// What orq relies on in Herdr. With ORQ_TEST_HERDR_BIN set, the same tests hold the simulator to a real server.
import { once } from "node:events"
import { existsSync } from "node:fs"
import { connect } from "node:net"
import { createInterface } from "node:readline"
import { text } from "node:stream/consumers"
import { execa } from "execa"
import { afterEach, beforeEach, describe, expect, test } from "vitest"
import { HerdrError, HerdrMachine, type Simulator, startHerdr, startSimulator } from "../support/herdr/index.ts"

let herdr: Simulator

function eachTestGets(start) {
  beforeEach(async () => {
    herdr = await start()
  })
  afterEach(() => herdr.stop())
}

const line = (method, params = {}) => `${JSON.stringify({ id: "r1", method, params })}\n`

const repliesIn = (received) =>
  received
    .split("\n")
    .filter(Boolean)
    .map((reply) => JSON.parse(reply))

/** All that the server writes before it closes the connection. */
async function exchange(bytes) {
  const socket = connect(herdr.socketPath)
  socket.write(bytes)
  return repliesIn(await text(socket))
}

async function subscribe(...entries) {
  const subscriptions = entries.map((entry) => (typeof entry === "string" ? { type: entry } : entry))
  const socket = connect(herdr.socketPath)
  socket.write(line("events.subscribe", { subscriptions }))
  const received = []
  const closed = new Promise((resolve) => socket.on("close", resolve))
  const lines = createInterface({ input: socket }).on("error", () => socket.destroy())
  lines.on("line", (message) => received.push(JSON.parse(message)))
  await once(lines, "line")
  expect(received.shift()).toEqual({ id: "r1", result: { type: "subscription_started" } })
  return { socket, received, closed, kinds: () => received.map(({ event }) => event).sort() }
}

const refusal = (method, params) =>
  herdr.call(method, params).then(
    () => "accepted",
    (error) => error.code,
  )

const pane = async (pane_id) => (await herdr.call("pane.get", { pane_id })).pane
const split = async (target_pane_id, params = {}) =>
  (await herdr.call("pane.split", { target_pane_id, direction: "right", ...params })).pane.pane_id
const agent = async (target) => (await herdr.call("agent.get", { target })).agent
const move = async (pane_id, destination) => (await herdr.call("pane.move", { pane_id, destination })).move_result
const report = (pane_id, tokens, params = {}) =>
  herdr.call("pane.report_metadata", { pane_id, source: "orq", tokens, ...params })
const run = (pane_id, command) => herdr.call("pane.send_input", { pane_id, text: command, keys: ["Enter"] })
const processes = async (pane_id) => (await herdr.call("pane.process_info", { pane_id })).process_info
const cli = (...args) => execa(herdr.bin, args, { reject: false, env: { HERDR_SOCKET_PATH: "/nonexistent" } })
const numbered = (from, count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${from + i}`, "x"]))

describe("Herdr", () => {
  eachTestGets(startHerdr)

  describe("wire", () => {
    test("answers one request per connection", async () => {
      const socket = connect(herdr.socketPath).setEncoding("utf8")
      let received = ""
      socket.on("data", (chunk) => {
        received += chunk
      })
      socket.write(line("ping") + line("ping"))
      // Herdr closes with the second line unread, which can show as a reset after the reply.
      await once(socket, "close").catch((error) => expect(error.code).toBe("ECONNRESET"))
      expect(repliesIn(received)).toMatchObject([{ id: "r1", result: { type: "pong" } }])
    })

    test("calls every unreadable request invalid, and hangs up on a blank line", async () => {
      const requests = ["{\n", line("pane.run"), line("pane.get", { pane_id: 1 }), '{"id":"r1","method":"ping"}\n']
      for (const request of requests) {
        expect(await exchange(request)).toMatchObject([{ error: { code: "invalid_request" } }])
      }
      expect(await exchange("\n")).toEqual([])
    })

    test("leaves out what is empty", async () => {
      const { version: _, protocol: __, ...empty } = await herdr.snapshot()
      expect(empty).toEqual({ workspaces: [], tabs: [], panes: [], layouts: [], agents: [] })
      const { paneId } = await herdr.createWorkspace("shop")
      for (const key of ["tokens", "label", "agent"]) expect(await pane(paneId)).not.toHaveProperty(key)
    })
  })

  describe("ids", () => {
    test("count in base 32 and never go back", async () => {
      const { workspaceId, paneId } = await herdr.createWorkspace("shop")
      expect(paneId).toBe("w1:p1")
      for (let i = 2; i < 10; i++) await herdr.call("pane.close", { pane_id: await split(paneId) })
      expect(await herdr.createPane(workspaceId)).toBe("w1:pA")
    })

    test("change when a pane leaves its workspace; only pane methods know the old one", async () => {
      const [from, to] = [await herdr.createWorkspace("from"), await herdr.createWorkspace("to")]
      await report(from.paneId, { orq: "kept" })
      await herdr.setAgent(from.paneId, "working")
      expect(await move(from.paneId, { type: "tab", tab_id: to.tabId, split: "down" })).toMatchObject({
        changed: true,
        closed_workspace_id: from.workspaceId,
      })
      expect(await pane(from.paneId)).toMatchObject({ pane_id: "w2:p2", tokens: { orq: "kept" } })
      expect(await refusal("agent.get", { target: from.paneId })).toBe("agent_not_found")
    })

    test("survive a restart, as labels do and tokens do not, and a closed workspace's id returns", async () => {
      const { workspaceId, paneId } = await herdr.createWorkspace("shop")
      const closed = await herdr.createWorkspace("closed")
      await herdr.call("workspace.close", { workspace_id: closed.workspaceId })
      await herdr.call("pane.rename", { pane_id: paneId, label: " coord " })
      await herdr.call("tab.rename", { tab_id: "w1:t1", label: "loja/1" })
      const { terminal_id } = await pane(paneId)
      await report(paneId, { orq: "lost" })
      await herdr.call("workspace.report_metadata", { workspace_id: workspaceId, source: "orq", tokens: { a: "b" } })
      const events = await subscribe("pane.closed")
      await herdr.restart()
      await events.closed
      expect((await pane(paneId)).label).toBe("coord")
      expect((await pane(paneId)).terminal_id).not.toBe(terminal_id)
      expect((await herdr.snapshot()).tabs).toMatchObject([{ label: "loja/1" }])
      expect([await herdr.tokens(paneId), await herdr.tokens(workspaceId)]).toEqual([{}, {}])
      expect(await herdr.createWorkspace("other")).toEqual(closed)
    })
  })

  describe("tokens", () => {
    test("are patched by name, whatever the source, and normalised", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await report(paneId, { long: "🌊".repeat(81), lines: " a\nb ", gone: "x", blank: "x" })
      await report(paneId, { gone: null, blank: " ", absent: null }, { source: "other" })
      expect(await herdr.tokens(paneId)).toEqual({ long: "🌊".repeat(80), lines: "ab" })
    })

    test("ignore a repeated value and a stale sequence number, and expire", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await report(paneId, { orq: "new" }, { seq: 5 })
      const { revision } = await pane(paneId)
      await report(paneId, { orq: "old" }, { seq: 5 })
      await report(paneId, { orq: "new" })
      expect(await pane(paneId)).toMatchObject({ revision, tokens: { orq: "new" } })
      await report(paneId, { orq: "brief" }, { ttl_ms: 20 })
      await expect.poll(() => herdr.tokens(paneId)).toEqual({})
    })

    test("have limits, and a refused report changes nothing", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await expect(report("w9:p9", { "no good": "x" })).rejects.toThrow("pane_not_found")
      await expect(report(paneId, { "no good": "x" })).rejects.toThrow("invalid_metadata_token")
      await expect(report(paneId, numbered(0, 17))).rejects.toThrow("invalid_metadata_token")
      await expect(report(paneId, { a: "x" }, { source: "no good" })).rejects.toThrow("invalid_metadata_source")
      await expect(report(paneId, { a: "x" }, { ttl_ms: 0 })).rejects.toThrow("invalid_metadata_ttl")
      await expect(report(paneId, {})).rejects.toThrow("invalid_metadata_request")
      await report(paneId, numbered(0, 16))
      await report(paneId, numbered(16, 16))
      await expect(report(paneId, { t0: "y", extra: "x" })).rejects.toThrow("metadata_token_limit")
      expect(await herdr.tokens(paneId)).toEqual(numbered(0, 32))
    })
  })

  describe("events", () => {
    const ENDINGS = ["pane.closed", "pane.exited", "pane.moved", "tab.closed", "workspace.closed"]

    test("come in two spellings", async () => {
      const { paneId, workspaceId } = await herdr.createWorkspace("shop")
      await herdr.setAgent(paneId, "working")
      const events = await subscribe({ type: "pane.agent_status_changed", pane_id: paneId }, "pane.closed")
      const ids = { pane_id: paneId, workspace_id: workspaceId }
      await herdr.setAgent(paneId, "blocked")
      await expect
        .poll(() => events.received)
        .toEqual([{ event: "pane.agent_status_changed", data: { ...ids, agent: "claude", agent_status: "blocked" } }])
      await herdr.call("pane.close", { pane_id: paneId })
      await expect
        .poll(() => events.received[1])
        .toEqual({ event: "pane_closed", data: { type: "pane_closed", ...ids } })
    })

    test("are refused altogether over one unknown pane", async () => {
      const subscriptions = [{ type: "pane.closed" }, { type: "pane.agent_status_changed", pane_id: "w9:p9" }]
      expect(await exchange(line("events.subscribe", { subscriptions }))).toMatchObject([
        { error: { code: "pane_not_found" } },
      ])
    })

    test("stop when the subscriber half-closes", async () => {
      const { socket, closed } = await subscribe("pane.closed")
      socket.end()
      await closed
    })

    test.each([
      [
        "a pane is closed",
        (it) => herdr.call("pane.close", { pane_id: it.paneId }),
        ["pane_closed", "workspace_closed"],
      ],
      ["a tab is closed", (it) => herdr.call("tab.close", { tab_id: it.tabId }), ["tab_closed", "workspace_closed"]],
      [
        "a workspace is closed",
        (it) => herdr.call("workspace.close", { workspace_id: it.workspaceId }),
        ["workspace_closed"],
      ],
      ["a shell exits", (it) => run(it.paneId, "exit"), ["pane_exited"]],
      [
        "a pane moves out",
        (it) => move(it.paneId, { type: "new_workspace" }),
        ["pane_moved", "tab_closed", "workspace_closed"],
      ],
    ])("tell of a workspace's end when %s", async (_, end, expected) => {
      const witness = await herdr.createWorkspace("witness")
      const doomed = await herdr.createWorkspace("doomed")
      const events = await subscribe(...ENDINGS, "workspace.metadata_updated")
      await end(doomed)
      await expect
        .poll(() => refusal("workspace.get", { workspace_id: doomed.workspaceId }))
        .toBe("workspace_not_found")
      // The last entry is drained last, so its event shows that no other is still on its way.
      await herdr.call("workspace.report_metadata", {
        workspace_id: witness.workspaceId,
        source: "a",
        tokens: { a: "a" },
      })
      await expect.poll(events.kinds).toEqual([...expected, "workspace_metadata_updated"])
    })
  })

  describe("layouts", () => {
    test("split the target, clamp ratios and tile the area", async () => {
      const { paneId, tabId } = await herdr.createWorkspace("shop")
      const right = await split(paneId, { ratio: 0.01 })
      const below = await split(right, { direction: "down" })
      const { layout } = await herdr.call("layout.set_split_ratio", { tab_id: tabId, path: [true], ratio: 1 / 3 })
      expect(layout.root).toMatchObject({
        direction: "right",
        ratio: 0.1,
        first: { pane_id: paneId },
        second: { direction: "down", ratio: 0.33333334, first: { pane_id: right }, second: { pane_id: below } },
      })
      const { area, panes, splits } = (await herdr.call("pane.layout", { pane_id: paneId })).layout
      expect(splits.map(({ id }) => id)).toEqual(["split_0_root", "split_1_1"])
      expect(panes.reduce((cells, { rect }) => cells + rect.width * rect.height, 0)).toBe(area.width * area.height)
      expect(await refusal("layout.set_split_ratio", { tab_id: tabId, path: [false], ratio: 0.5 })).toBe(
        "split_not_found",
      )
    })

    test("decline a move within a tab, or out of a zoomed one, as a success", async () => {
      const { paneId, tabId } = await herdr.createWorkspace("shop")
      const other = await split(paneId)
      const back = { type: "tab", tab_id: tabId, split: "down" }
      expect(await move(other, back)).toMatchObject({ changed: false, reason: "same_tab" })
      await herdr.call("pane.zoom", { pane_id: paneId, mode: "on" })
      expect(await move(other, { type: "new_tab" })).toMatchObject({ changed: false, reason: "zoomed_tab" })
      await herdr.call("pane.zoom", { pane_id: paneId, mode: "off" })
      const { created_tab } = await move(other, { type: "new_tab" })
      expect(await move(other, back)).toMatchObject({ pane: { pane_id: other }, closed_tab_id: created_tab.tab_id })
      expect((await herdr.snapshot()).focused_pane_id).toBe(paneId)
    })
  })

  test("runs a typed line as a shell would, until Ctrl+C", async () => {
    const { paneId } = await herdr.createWorkspace("shop")
    await run(paneId, String.raw`LC_ALL=C grep -e 'it'\''s $(here)' -e "a \"b\" $(true)c" -e d\ e`)
    await expect
      .poll(async () => (await processes(paneId)).foreground_processes[0].argv)
      .toEqual(["grep", "-e", "it's $(here)", "-e", 'a "b" c', "-e", "d e"])
    await herdr.call("pane.send_input", { pane_id: paneId, keys: ["ctrl+c"] })
    const { shell_pid } = await processes(paneId)
    await expect.poll(async () => (await processes(paneId)).foreground_process_group_id).toBe(shell_pid)
  })

  describe("agents", () => {
    test("are named in agents[] alone, and lose the name when they exit", async () => {
      const { paneId, workspaceId } = await herdr.createWorkspace("shop")
      const shell = await herdr.createPane(workspaceId)
      await herdr.setAgent(paneId, "blocked", { name: "executor" })
      const { agents, panes, workspaces } = await herdr.snapshot()
      expect(agents).toMatchObject([{ pane_id: paneId, name: "executor", agent_status: "blocked" }])
      expect(panes[0]).not.toHaveProperty("name")
      expect(workspaces[0].agent_status).toBe("blocked")
      expect(await refusal("agent.focus", { target: shell })).toBe("agent_not_found")
      await herdr.call("pane.send_input", { pane_id: paneId, text: "q" })
      await expect.poll(() => refusal("agent.get", { target: "executor" })).toBe("agent_not_found")
    })

    test("can be put in any status, on screen or off", async () => {
      const { paneId, workspaceId } = await herdr.createWorkspace("shop")
      for (const id of [paneId, await herdr.createPane(workspaceId)]) {
        for (const status of ["idle", "working", "idle", "blocked", "done", "idle", "unknown"]) {
          await herdr.setAgent(id, status)
          expect((await pane(id)).agent_status).toBe(status)
        }
      }
    })

    test("go from done to idle when any pane of their tab is focused", async () => {
      const paneId = await herdr.createPane((await herdr.createWorkspace("shop")).workspaceId)
      const neighbour = await split(paneId)
      await herdr.setAgent(paneId, "done")
      await herdr.call("pane.focus", { pane_id: neighbour })
      expect((await pane(paneId)).agent_status).toBe("idle")
    })

    test("take a prompt unless they are blocked", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await herdr.setAgent(paneId, "blocked")
      expect(await refusal("agent.prompt", { target: paneId, text: "go on" })).toBe("agent_blocked")
      await herdr.setAgent(paneId, "idle")
      expect(await refusal("agent.prompt", { target: paneId, text: "go on" })).toBe("accepted")
    })

    const promptAndWait = (target) =>
      refusal("agent.prompt", { target, text: "go on", wait: { until: ["working"], timeout_ms: 8000 } })

    test("read as idle with a half-written message, which a prompt is added to and sends", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await herdr.setAgent(paneId, "idle")
      await herdr.type(paneId, "half ")
      expect(await promptAndWait(paneId)).toBe("accepted")
      expect(await agent(paneId)).toMatchObject({ agent_status: "working" })
      await expect.poll(() => herdr.screen(paneId)).toContain("❯ half go on")
    })

    test("read as idle in a menu, where only waiting shows that a prompt was lost", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await herdr.setAgent(paneId, "idle")
      await herdr.type(paneId, "/menu", "Enter")
      await expect.poll(() => herdr.screen(paneId)).toContain("Esc to go back")
      const { state_change_seq } = await agent(paneId)
      expect(await promptAndWait(paneId)).toBe("agent_prompt_stalled")
      expect(await agent(paneId)).toMatchObject({ agent_status: "idle", state_change_seq })
      expect(await herdr.screen(paneId)).not.toContain("go on")
    })

    test("have a screen that keeps its faint text when read with styles", async () => {
      const { paneId: pane_id } = await herdr.createWorkspace("shop")
      await herdr.setAgent(pane_id, "idle")
      const params = { pane_id, source: "recent_unwrapped", format: "ansi" }
      await expect.poll(async () => (await herdr.call("pane.read", params)).read.text).toContain("\x1b[2mTry")
    })

    test("are reported as started even if the command fails, and are forgotten at the timeout", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      await herdr.uninstall("claude")
      const start = { name: "executor", kind: "claude", pane_id: paneId, timeout_ms: 3001 }
      expect(await refusal("agent.start", start)).toBe("accepted")
      await expect.poll(() => refusal("agent.get", { target: paneId })).toBe("agent_not_found")
      expect((await herdr.snapshot()).agents).toEqual([])
      expect(await herdr.screen(paneId)).toContain("command not found")
    })

    test("lose their name at the timeout if they work from the start, and can be given it again", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      const start = { name: "executor", kind: "claude", pane_id: paneId, args: ["--busy"], timeout_ms: 3001 }
      await herdr.call("agent.start", start)
      await expect.poll(() => refusal("agent.get", { target: "executor" })).toBe("agent_not_found")
      await herdr.call("agent.rename", { target: paneId, name: "executor" })
      expect(await agent("executor")).toMatchObject({ agent_status: "working" })
    })

    test("start in a free shell under a free name, and are not ready at once", async () => {
      const { paneId, workspaceId } = await herdr.createWorkspace("shop")
      const other = await herdr.createPane(workspaceId)
      const start = { name: "executor", kind: "claude", pane_id: paneId, args: ["--model", "a b"] }
      expect(await refusal("agent.start", { ...start, name: "TG-13" })).toBe("invalid_agent_name")
      expect(await herdr.call("agent.start", start)).toMatchObject({
        agent: { name: "executor", launch_pending: true },
        argv: ["claude", "--model", "a b"],
      })
      expect(await refusal("agent.prompt", { target: "executor", text: "go" })).toBe("agent_not_ready")
      expect(await refusal("agent.start", { ...start, pane_id: other })).toBe("agent_name_taken")
      expect(await refusal("agent.start", { ...start, name: "second" })).toBe("agent_pane_busy")
      await expect
        .poll(() => agent("executor"))
        .toMatchObject({ interactive_ready: true, agent: "claude", agent_status: "idle" })
    })

    test("stay pending while blocked at start-up, and then become idle rather than done", async () => {
      const { paneId: other, workspaceId } = await herdr.createWorkspace("shop")
      const paneId = await herdr.createPane(workspaceId)
      await herdr.call("agent.start", { name: "asking", kind: "claude", pane_id: paneId })
      const reportState = (state) =>
        herdr.call("pane.report_agent", { pane_id: paneId, source: "test", agent: "claude", state })
      await reportState("blocked")
      // Once an agent started later is ready, this one has had the time to be.
      await herdr.call("agent.start", { name: "later", kind: "claude", pane_id: other })
      await expect.poll(() => agent("later")).toMatchObject({ interactive_ready: true })
      expect(await agent("asking")).toMatchObject({ launch_pending: true, agent_status: "blocked" })
      expect(await refusal("agent.rename", { target: "asking", name: "new" })).toBe("agent_launch_pending")
      await reportState("idle")
      await expect.poll(() => agent("asking")).toMatchObject({ interactive_ready: true, agent_status: "idle" })
    })

    test("can be finished as soon as they are started, then renamed, focused and unnamed", async () => {
      const paneId = await herdr.createPane((await herdr.createWorkspace("shop")).workspaceId)
      await herdr.call("agent.start", { name: "executor", kind: "claude", pane_id: paneId })
      await herdr.setAgent(paneId, "done", { name: "reviewer" })
      expect(await refusal("agent.get", { target: "executor" })).toBe("agent_not_found")
      expect(await herdr.call("agent.focus", { target: "reviewer" })).toMatchObject({
        agent: { pane_id: paneId, focused: true, agent_status: "idle", interactive_ready: true },
      })
      await herdr.call("agent.rename", { target: "reviewer" })
      for (const key of ["name", "interactive_ready"]) expect(await agent(paneId)).not.toHaveProperty(key)
    })
  })

  test("lists workspaces and their panes, and moves the focus only when asked", async () => {
    await herdr.createWorkspace("first")
    const { workspaceId: workspace_id, paneId } = await herdr.createWorkspace("second")
    const beside = await split(paneId)
    expect((await herdr.call("workspace.list")).workspaces).toMatchObject([
      { label: "first", focused: true, pane_count: 1 },
      { label: "second", focused: false, pane_count: 2 },
    ])
    await herdr.call("workspace.focus", { workspace_id })
    expect((await herdr.call("pane.list", { workspace_id })).panes).toMatchObject([
      { pane_id: paneId, focused: true },
      { pane_id: beside, focused: false },
    ])
    expect(await refusal("pane.list", { workspace_id: "w9" })).toBe("workspace_not_found")
  })

  test("reloads its configuration", async () => {
    expect(await herdr.call("server.reload_config")).toEqual({
      type: "config_reload",
      status: "applied",
      diagnostics: [],
    })
  })

  test("accepts a notification that it does not show", async () => {
    expect(await herdr.call("notification.show", { title: "Hi" })).toMatchObject({ shown: false, reason: "disabled" })
    expect(await refusal("notification.show", { title: " " })).toBe("invalid_params")
  })

  describe("command", () => {
    test("prints the envelope of a read, and nothing for a report", async () => {
      const { paneId } = await herdr.createWorkspace("shop")
      expect((await cli("--version")).stdout).toMatch(/^herdr \d+\.\d+\.\d+$/)
      const reported = await cli("pane", "report-metadata", paneId, "--source", "orq", "--token", "orq=a=b")
      expect(reported).toMatchObject({ exitCode: 0, stdout: "", stderr: "" })
      const { result } = JSON.parse((await cli("api", "snapshot")).stdout)
      expect(result.snapshot.panes[0].tokens).toEqual({ orq: "a=b" })
    })

    test("exits 1 with a refusal on stderr, and 2 on bad usage", async () => {
      const refused = await cli("pane", "close", "w9:p9")
      expect(refused).toMatchObject({ exitCode: 1, stdout: "" })
      expect(JSON.parse(refused.stderr).error.code).toBe("pane_not_found")
      expect((await cli("workspace", "report-metadata", "w1", "--source=orq", "--token", "a=b")).exitCode).toBe(2)
    })
  })
})

describe("the simulator's faults", () => {
  eachTestGets(startSimulator)

  test("events can be muted or lost", async () => {
    const events = await subscribe("workspace.created")
    herdr.muteEvents(true)
    await herdr.createWorkspace("unheard")
    herdr.muteEvents(false)
    await herdr.createWorkspace("heard")
    await expect.poll(() => events.received.map(({ data }) => data.workspace.label)).toEqual(["heard"])
    herdr.loseEvents()
    await events.closed
    expect(events.received.at(-1)).toMatchObject({ id: "r1", error: { code: "events_lost" } })
  })

  test("a hang holds requests until it ends", async () => {
    herdr.hang(true)
    const replies = exchange(line("workspace.create"))
    await expect.poll(() => herdr.requests).toEqual([{ method: "workspace.create", params: {} }])
    expect((await herdr.snapshot()).workspaces).toEqual([])
    herdr.hang(false)
    expect(await replies).toMatchObject([{ result: { type: "workspace_created" } }])
  })

  test("a pause removes the socket and keeps the state", async () => {
    const { paneId } = await herdr.createWorkspace("shop")
    await report(paneId, { orq: "kept" })
    await herdr.pause()
    expect(existsSync(herdr.socketPath)).toBe(false)
    expect(JSON.parse((await cli("api", "snapshot")).stderr).error.code).toBe("server_not_running")
    await herdr.resume()
    expect(await exchange(line("pane.get", { pane_id: paneId }))).toMatchObject([
      { result: { pane: { tokens: { orq: "kept" } } } },
    ])
  })

  test("a hook can fail a call before it applies, or drop the reply after", async () => {
    const removeHook = herdr.onRequest(() => Promise.reject(new HerdrError("server_unavailable")))
    expect(await exchange(line("workspace.create"))).toMatchObject([{ error: { code: "server_unavailable" } }])
    removeHook()
    herdr.onRequest(({ phase }) => phase === "after" && "drop")
    expect(await exchange(line("workspace.create"))).toEqual([])
    expect((await herdr.snapshot()).workspaces).toHaveLength(1)
  })
})

test("the state machine runs with no socket, on the caller's clock", () => {
  let now = 0
  const machine = new HerdrMachine({ now: () => now })
  const call = (method, params) => machine.handle({ id: "r1", method, params }).response.result
  const { workspace_id } = call("workspace.create", {}).workspace
  call("workspace.report_metadata", { workspace_id, source: "orq", tokens: { a: "b" }, ttl_ms: 1000 })
  expect(call("workspace.get", { workspace_id }).workspace.tokens).toEqual({ a: "b" })
  now = 1000
  expect(call("workspace.get", { workspace_id }).workspace).not.toHaveProperty("tokens")
})
