// Stands for the commands of Herdr 0.8.2 that need no server: its configuration and its plugins.
import { execFileSync, spawnSync } from "node:child_process"
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser"

const plugins = join(process.env.HOME, ".config/herdr/plugins")
const registry = join(plugins, "registry.json")
const readToml = (path) => getStaticTOMLValue(parseTOML(new TextDecoder().decode(readFileSync(path))))
const registered = () => (existsSync(registry) ? [JSON.parse(readFileSync(registry, "utf8"))] : [])

function register(plugin) {
  mkdirSync(plugins, { recursive: true })
  writeFileSync(registry, JSON.stringify({ plugin_id: "orq", enabled: true, ...plugin }))
}

function diagnostics(path) {
  try {
    const { keys, ...rest } = existsSync(path) ? readToml(path) : {}
    const unknown = Object.keys(rest).filter((name) => !["onboarding", "ui", "theme", "update"].includes(name))
    const bare = (keys?.command ?? []).filter(({ key }) => !String(key).includes("+"))
    return [...unknown.map((name) => `unknown config key ${name}`), ...bare.map(({ key }) => `unsafe key ${key}`)]
  } catch (error) {
    return [`config parse error: ${error.message}`]
  }
}

/** Builds in a temporary checkout, and only then renames it over the previous one. */
function install(source, ref) {
  const [owner, repo, subdir] = source.split("/")
  mkdirSync(join(plugins, "github"), { recursive: true })
  const checkout = mkdtempSync(join(plugins, ".tmp-install-"))
  const git = (...args) => execFileSync("git", ["-C", checkout, ...args], { stdio: "pipe" })
  git("init")
  git("remote", "add", "origin", `https://github.com/${owner}/${repo}.git`)
  git("fetch", "--depth", "1", "origin", ref)
  git("checkout", "--detach", "FETCH_HEAD")
  for (const { command } of readToml(join(checkout, subdir, "herdr-plugin.toml")).build) {
    const { status } = spawnSync(command[0], command.slice(1), { cwd: join(checkout, subdir), stdio: "inherit" })
    if (status !== 0) process.exit(1)
  }
  const managed = join(plugins, "github/orq-dd9c25967736")
  rmSync(managed, { recursive: true, force: true })
  renameSync(checkout, managed)
  register({ plugin_root: join(managed, subdir), source: { kind: "github", owner, repo, subdir } })
}

const [group, verb, argument, flag, ref] = process.argv.slice(2)
const commands = {
  "--version": () => console.log("herdr 0.8.2"),
  "--default-config": () =>
    console.log(`[ui]
# [ui.sidebar.agents]
# row_gap = 0
# rows = [["state_icon", "workspace", "tab"], ["agent"]]

# [ui.sidebar.spaces]
# rows = [["state_icon", "workspace"], ["branch", "git_status"]]`),
  "config check": () => {
    const issues = diagnostics(process.env.HERDR_CONFIG_PATH)
    console.log(issues.length === 0 ? "config: ok" : ["config: issues found", ...issues].join("\n"))
    process.exitCode = issues.length === 0 ? 0 : 1
  },
  "plugin list": () => console.log(JSON.stringify({ id: "cli:plugin", result: { plugins: registered() } })),
  "plugin link": () =>
    register({ plugin_root: realpathSync(argument), enabled: flag !== "--disabled", source: { kind: "local" } }),
  "plugin disable": () => register({ ...registered()[0], enabled: false }),
  "plugin install": () => install(argument, ref),
}
commands[verb ? `${group} ${verb}` : group]()
