import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { execa } from "execa"
import { expect } from "vitest"
import { root } from "../support/orq.ts"
import { machine, which } from "./machine.ts"
import { repository } from "./repository.ts"

const inRoot = (program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd: root, encoding: "utf8" }).trim()

const inherited = /_proxy$|^(NODE_EXTRA_CA_CERTS|CC|CXX|CCACHE_DIR)$/i

/** The developer's registry, certificates and caches, so that the temporary HOME downloads and compiles nothing twice. */
const npmSettings = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => inherited.test(name))),
  ...Object.fromEntries(
    ["cache", "userconfig", "registry"].map((name) => [`npm_config_${name}`, inRoot("npm", "config", "get", name)]),
  ),
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
  npm_config_update_notifier: "false",
  npm_config_nodedir: process.env.npm_config_nodedir ?? dirname(dirname(process.execPath)),
}

/** Two fifths of what a clone downloads. The build must work without them. */
const checkingTools =
  /^(@(biomejs|types|octokit|xterm)\/.*|(@effect\/)?vitest|typescript|playwright-core|axe-core|graphql|ajv)$/

function manifestForBuilding() {
  const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"))
  const needed = Object.entries(manifest.devDependencies).filter(([name]) => !checkingTools.test(name))
  return JSON.stringify({ ...manifest, devDependencies: Object.fromEntries(needed) })
}

/** A machine with Node, npm and a compiler, and this working tree as the first commit of a local repository. */
export function installer() {
  const host = machine()
  const prefix = join(host.home, "prefix")
  // Everything on the system's PATH but an orq.
  for (const directory of [dirname(process.execPath), dirname(which("npm")), "/usr/bin", "/bin"]) {
    const taken = new Set(["orq", ...readdirSync(host.bin)])
    for (const name of readdirSync(directory))
      if (!taken.has(name)) symlinkSync(join(directory, name), join(host.bin, name))
  }
  const env = { ...host.env, ...npmSettings, PATH: `${prefix}/bin:${host.bin}`, npm_config_prefix: prefix }

  const origin = repository(join(host.home, "origin"))
  for (const name of inRoot("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0")) {
    if (name && existsSync(join(root, name))) cpSync(join(root, name), join(origin.directory, name))
  }
  const first = origin.commit({ "package.json": manifestForBuilding() })

  const attempt = (program: string, args: string[], more: Record<string, string> = {}) =>
    execa(program, args, { cwd: host.home, env: { ...env, ...more }, extendEnv: false, reject: false, stdin: "ignore" })

  async function run(program: string, args: string[], more?: Record<string, string>) {
    const { exitCode, stdout, stderr } = await attempt(program, args, more)
    expect(exitCode, `${program} ${args.join(" ")}\n${stdout}\n${stderr}`).toBe(0)
    return stdout
  }

  /** The installed program, by its name. */
  const orq = async (words: string, more?: Record<string, string>) =>
    JSON.parse(await run("orq", words.split(" "), more))

  return { home: host.home, stateDir: host.stateDir, env, prefix, origin, first, attempt, run, orq }
}

/** An install compiles SQLite. */
export const installTimeout = 15 * 60_000
