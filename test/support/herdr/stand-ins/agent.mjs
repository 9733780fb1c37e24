#!/usr/bin/env node
// Stands for a coding agent in a real Herdr, which knows it by the name that it is run under.
// Like every program in the simulator, it holds the foreground until `q` or Ctrl+C. A message sets it to work, as does
// the argument `--busy`, until the test gives it another status.
import { writeFileSync } from "node:fs"
import { connect } from "node:net"
import { basename } from "node:path"
import { AgentScreen } from "./agent-screen.mjs"

const agent = basename(process.argv[1])
// Node 24 calls its process `MainThread`, in which Herdr sees no script's name.
writeFileSync("/proc/self/comm", "node")

const screen = new AgentScreen()
const draw = () => process.stdout.write(`\x1b[2J\x1b[H${screen.lines().join("\r\n")}`)

function setToWork() {
  const { HERDR_SOCKET_PATH, HERDR_PANE_ID } = process.env
  const params = { pane_id: HERDR_PANE_ID, source: "test", agent, state: "working" }
  connect(HERDR_SOCKET_PATH).write(`${JSON.stringify({ id: "agent", method: "pane.report_agent", params })}\n`)
}

process.stdin.setRawMode(true)
process.stdin.setEncoding("utf8").on("data", (keys) => {
  if (keys.trim() === "q" || keys.includes("\x03")) process.exit(0)
  if (screen.type(keys)) setToWork()
  draw()
})
draw()
if (process.argv.includes("--busy")) setToWork()
