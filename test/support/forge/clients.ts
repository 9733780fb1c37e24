import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { githubHosts, type Tool } from "./model.ts"

export type Clients = "stand-in" | "real"

const realBinaries = { gh: process.env.ORQ_TEST_GH_BIN, glab: process.env.ORQ_TEST_GLAB_BIN }

/** Whether to run the tests that need the real gh and glab. Where these are required, they run, and fail, without them. */
export const realClients = Boolean(realBinaries.gh && realBinaries.glab) || process.env.ORQ_TEST_REQUIRE_REAL === "1"

export interface Routes {
  /** gh sends every host's traffic here. */
  readonly socket: string
  readonly gitlabPorts: Record<string, number>
  /** A proxy that refuses everything: where glab ends up for a host that it has no route to. */
  readonly deadEndPort: number
}

/** The token that the clients' own configuration holds for a host. */
export const storedToken = (host: string) => `stored-${host}`

const SEPARATOR = "\u001f"
const standIn = fileURLToPath(new URL("./stand-in.mjs", import.meta.url))
const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`

const commandFor = (tool: Tool, clients: Clients) => {
  if (clients === "stand-in") return [process.execPath, standIn, tool]
  const binary = realBinaries[tool]
  if (!binary) throw new Error(`Set ORQ_TEST_${tool.toUpperCase()}_BIN to the path of the real ${tool}.`)
  return [binary]
}

export const commandsFor = (clients: Clients) => ({ gh: commandFor("gh", clients), glab: commandFor("glab", clients) })

/** JSON is YAML, so the real clients and the stand-in read the same files. */
export const writeConfig = (dir: string, routes: Routes, { loggedIn }: { loggedIn: boolean }) => {
  const write = (tool: Tool, name: string, content: unknown) => {
    mkdirSync(join(dir, tool), { recursive: true })
    writeFileSync(join(dir, tool, name), JSON.stringify(content), { mode: 0o600 })
  }
  const githubLogins = githubHosts.map((host) => [host, { user: "tester", oauth_token: storedToken(host) }])
  const gitlabLogins = Object.entries(routes.gitlabPorts).map(([host, port]) => [
    host,
    { api_host: `127.0.0.1:${port}`, api_protocol: "http", token: loggedIn ? storedToken(host) : "" },
  ])
  write("gh", "config.yml", { version: "1", http_unix_socket: routes.socket })
  write("gh", "hosts.yml", loggedIn ? Object.fromEntries(githubLogins) : {})
  write("glab", "config.yml", {
    check_update: false,
    telemetry: false,
    host: "gitlab.test",
    hosts: Object.fromEntries(gitlabLogins),
  })
}

/** Each launcher logs its arguments and pins the routes, so that no caller's environment leads a client off the machine. */
export const installClients = (dir: string, routes: Routes, commands: Record<Tool, string[]>) => {
  const config = { GH_CONFIG_DIR: join(dir, "gh"), GLAB_CONFIG_DIR: join(dir, "glab") }
  const proxy = `http://127.0.0.1:${routes.deadEndPort}`
  const pinned = {
    ...config,
    HOME: dir,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    NO_PROXY: "127.0.0.1",
    GH_NO_UPDATE_NOTIFIER: "1",
    GH_TELEMETRY: "0",
    GLAB_CHECK_UPDATE: "false",
    GLAB_SEND_TELEMETRY: "false",
    DO_NOT_TRACK: "1",
  }
  const launcher = (tool: Tool) => {
    const path = join(dir, `${tool}.sh`)
    const script = [
      "#!/bin/sh",
      ...Object.entries(pinned).map(([name, value]) => `export ${name}=${quote(value)}`),
      "unset NODE_EXTRA_CA_CERTS NODE_OPTIONS DBUS_SESSION_BUS_ADDRESS XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME",
      `IFS='${SEPARATOR}'`,
      `printf '%s\\n' "${tool}${SEPARATOR}$*" >> ${quote(join(dir, "calls"))}`,
      `exec ${commands[tool].map(quote).join(" ")} "$@"`,
    ]
    writeFileSync(path, `${script.join("\n")}\n`, { mode: 0o755 })
    return path
  }
  writeConfig(dir, routes, { loggedIn: true })
  return { ORQ_GH_BIN: launcher("gh"), ORQ_GLAB_BIN: launcher("glab"), ...config }
}

export const readCalls = (dir: string) => {
  const log = join(dir, "calls")
  const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n").slice(0, -1) : []
  return lines.map((line) => {
    const [tool, ...args] = line.split(SEPARATOR)
    return { tool, args }
  })
}
