import { spawnSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { type Orq, orqScript } from "../support/orq.ts"

/** Runs Node to its end with a pipe for stdout, as an agent's shell does. */
export function node(orq: Orq, ...args: string[]) {
  const { status, stderr } = spawnSync(process.execPath, args, { env: orq.env, encoding: "utf8", maxBuffer: 1e9 })
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}: ${stderr}`)
  return stderr
}

export const command = (orq: Orq, line: string) => node(orq, orqScript, ...line.split(" "))

/** A status that differs from the last round's, so that every round writes. */
export const statusChange = (round: number) => `us status 2 ${round % 2 ? "exec" : "rev"}`

export function peakMebibytes(orq: Orq, ...args: string[]) {
  const hook = join(orq.home, "peak.cjs")
  // Not `resourceUsage`, whose maximum starts from that of the process that forked us.
  const peak = '/VmHWM:\\s+(\\d+)/.exec(fs.readFileSync("/proc/self/status", "utf8"))[1]'
  writeFileSync(hook, `const fs = require("fs"); process.on("exit", () => fs.writeSync(2, ${peak}))`)
  return Number(node(orq, "--require", hook, ...args)) / 1024
}
