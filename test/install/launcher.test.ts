import { spawnSync } from "node:child_process"
import { cpSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { parseEnvFile } from "../../src/system/env-file.ts"
import { root } from "../support/orq.ts"
import { machine, writeFile, writeScript } from "./machine.ts"

/** A built checkout that has since been renamed, as Herdr does, on a machine with no Node on PATH. */
function installed() {
  const host = machine()
  for (const part of ["plugin", "dist"])
    cpSync(join(root, part), join(host.home, "building", part), { recursive: true })
  symlinkSync(join(root, "node_modules"), join(host.home, "building/node_modules"))
  const checkout = join(host.home, "my plugins")
  renameSync(join(host.home, "building"), checkout)
  const launcher = join(checkout, "plugin/bin/orq")
  const launch = (args: string[], { program = launcher, cwd = host.home, env = {} } = {}) =>
    spawnSync(program, args, { cwd, env: { ...host.env, ...env }, encoding: "utf8" })
  return { ...host, checkout, launcher, launch }
}

test("runs by any path, and passes arguments and the exit code through", () => {
  const { launch, launcher, checkout, home } = installed()
  symlinkSync(launcher, join(home, "path/orq"))
  symlinkSync(join(checkout, "plugin"), join(home, "linked"))
  for (const way of [
    {},
    { program: "orq" },
    { program: join(home, "linked/bin/orq") },
    { program: "bin/orq", cwd: join(checkout, "plugin") },
  ]) {
    const { stdout, stderr } = launch(["coord", "registrar", "a $b 'c'"], way)
    expect(stdout, stderr).toContain(`"nome": "a $b 'c'"`)
  }
  expect(launch(["onda", "ver", "9"]).status).toBe(5)
})

test("says how to repair a Node that is gone, a missing addon and a missing build", () => {
  const { launch, checkout } = installed()
  const withNode = { env: { ORQ_NODE: process.execPath } }
  const repair = { status: 1, stderr: expect.stringContaining("plugin/build.sh") }
  writeFile(join(checkout, "dist/node-path"), "/gone/bin/node\n")
  expect(launch(["version"])).toMatchObject(repair)
  expect(launch(["version"], withNode).status).toBe(0)
  expect(launch(["version"], { env: { ORQ_NODE: "node" } }).stderr).toContain("ORQ_NODE=node não é")

  rmSync(join(checkout, "node_modules"))
  expect(launch(["coord", "list"], withNode)).toMatchObject(repair)
  rmSync(join(checkout, "dist"), { recursive: true })
  expect(launch(["version"])).toMatchObject(repair)
})

test("reads ORQ_NODE from orq.env as the program does", () => {
  const { launch, home, envFile } = installed()
  const [plain, odd] = ["a#b/node", "my #1/node"].map((name) => writeScript(join(home, name), 'echo "$0"'))
  for (const text of [
    `ORQ_NODE=${plain}`,
    `\uFEFFORQ_NODE=${plain}\r\n`,
    `  export ORQ_NODE = ${plain}   # pinned\n`,
    `ORQ_NODE="${odd}" # pinned\r\n`,
    `ORQ_NODE=/first\nORQ_NODE='${odd}'\n# ORQ_NODE=/commented\nORQ_NODE_X=/other\n`,
  ]) {
    writeFile(envFile, text)
    expect(launch([]).stdout, text).toBe(`${parseEnvFile("orq.env", text).assignments.get("ORQ_NODE")?.value}\n`)
  }
  expect(launch([], { env: { ORQ_NODE: plain } }).stdout).toBe(`${plain}\n`)
})
