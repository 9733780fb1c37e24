import { spawn } from "node:child_process"
import { once } from "node:events"
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs"
import { createRequire } from "node:module"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { environmentOf, isRunning, ownUserProcesses, processInfo } from "../../src/system/procfs.ts"

type Env = Record<string, string | undefined>

export const isAlive = (pid: string | number | undefined) => processInfo(Number(pid)) !== undefined

/** A detached daemon is nobody's child, so it is found by the temporary HOME that only this test has. */
export function reapDaemons(home: string) {
  onTestFinished(async () => {
    const daemons = ownUserProcesses().filter(
      ({ pid, argv }) => argv.includes("daemon") && environmentOf(pid)?.HOME === home,
    )
    for (const { pid } of daemons) process.kill(pid, "SIGKILL")
    await expect.poll(() => daemons.some(isRunning)).toBe(false)
  })
}

/** Resolves once the program has printed something. It is killed when the test ends. */
export async function background(program: string, args: string[], options: { env?: Env; cwd?: string } = {}) {
  const child = spawn(program, args, { ...options, stdio: ["pipe", "pipe", "inherit"] })
  onTestFinished(() => void child.kill("SIGKILL"))
  await once(child.stdout, "data")
  return child
}

/** A script that holds daemon.lock and writes `pid` in it. */
export const lockingScript = (stateDir: string, pid = "process.pid") => `
  const fs = require("node:fs")
  fs.mkdirSync(${JSON.stringify(stateDir)}, { recursive: true })
  const lock = fs.openSync(${JSON.stringify(join(stateDir, "daemon.lock"))}, "w")
  require(${JSON.stringify(createRequire(import.meta.url).resolve("fs-ext-extra-prebuilt"))}).flockSync(lock, "ex")
  fs.writeSync(lock, ${pid} + "\\n")
  setInterval(() => {}, 1000)
  console.log("locked")`

export const goVersion = { versao: "0.3.1-0.20261011140340-0123456789ab", schema: 4 }

/**
 * What the kernel shows of a Go daemon: an executable named `orq` whose first argument is `daemon`. Here it is a copy
 * of Node, which finds its "subcommands" as scripts in HOME.
 */
export function goDaemon({ home, stateDir, env }: { home: string; stateDir: string; env: Env }, ...flags: string[]) {
  mkdirSync(join(home, "old"))
  copyFileSync(process.execPath, join(home, "old/orq"))
  // Some builds of Node keep their libraries there.
  symlinkSync(join(process.execPath, "../../lib"), join(home, "lib"))
  writeFileSync(join(home, "daemon"), lockingScript(stateDir))
  writeFileSync(join(home, "version"), `console.log(${JSON.stringify(JSON.stringify(goVersion))})`)
  return background(join(home, "old/orq"), ["daemon", ...flags], { env, cwd: home })
}
