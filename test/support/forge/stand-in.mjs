// `gh api` and `glab api`, as far as orq uses them, with the real clients' output and traps.
import { readFileSync } from "node:fs"
import { request } from "node:http"
import { parseArgs } from "node:util"

const [tool, ...args] = process.argv.slice(2)
const { env } = process

const { values: flags, positionals } = parseArgs({
  args,
  allowPositionals: true,
  options: {
    include: { type: "boolean", short: "i" },
    hostname: { type: "string" },
    method: { type: "string", short: "X" },
    header: { type: "string", short: "H", multiple: true, default: [] },
    input: { type: "string" },
    "allow-escape-sequences": { type: "boolean" },
  },
})
const [command, endpoint = ""] = positionals

const boxed = (message) => `\n   ERROR  \n\n  ${message[0].toUpperCase()}${message.slice(1)}.  \n\n`

const quit = (message, code = 1) => {
  process.stderr.write(tool === "glab" ? boxed(message) : `${message}\n`)
  process.exit(code)
}

const parseJson = (text) => {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

const readConfig = (dir, name) => JSON.parse(readFileSync(`${dir}/${name}`, "utf8"))

const githubRoute = () => {
  const host = flags.hostname ?? (env.GH_HOST || "github.com")
  const logins = readConfig(env.GH_CONFIG_DIR, "hosts.yml")
  const publicToken = env.GH_TOKEN || env.GITHUB_TOKEN
  const enterpriseToken = env.GH_ENTERPRISE_TOKEN || env.GITHUB_ENTERPRISE_TOKEN
  if (!publicToken && !enterpriseToken && Object.keys(logins).length === 0) {
    quit("To get started with GitHub CLI, please run:  gh auth login", 4)
  }
  const isPublic = host === "github.com"
  const token = (isPublic ? publicToken : enterpriseToken) || logins[host.replace(/:\d+$/, "")]?.oauth_token
  const prefix = isPublic ? "" : endpoint === "graphql" ? "/api" : "/api/v3"
  return {
    socketPath: readConfig(env.GH_CONFIG_DIR, "config.yml").http_unix_socket,
    path: `${prefix}/${endpoint}`,
    headers: {
      host: isPublic ? "api.github.com" : host,
      "content-type": "application/json; charset=utf-8",
      ...(token && { authorization: `token ${token}` }),
    },
  }
}

const gitlabRoute = () => {
  if ("NO_PROMPT" in env)
    process.stdout.write("DEPRECATION WARNING: The environment variable NO_PROMPT has been deprecated.\n")
  const config = readConfig(env.GLAB_CONFIG_DIR, "config.yml")
  const host = flags.hostname ?? (env.GITLAB_HOST || config.host)
  const login = config.hosts[host]
  const token = env.GITLAB_TOKEN || env.GITLAB_ACCESS_TOKEN || env.OAUTH_TOKEN || login?.token
  if (!token) quit("unauthenticated")
  if (!login) quit(`Get "https://${host}/api/v4/${endpoint}": Forbidden`)
  return {
    host: "127.0.0.1",
    port: login.api_host.split(":")[1],
    path: endpoint === "graphql" ? "/api/graphql" : `/api/v4/${endpoint}`,
    headers: { "private-token": token },
  }
}

const headOf = (response) => {
  const canonical = (name) => name.replace(/(^|-)[a-z]/g, (start) => start.toUpperCase())
  const headers = Object.entries(response.headers).map(([name, value]) => `${canonical(name)}: ${value}\r\n`)
  return `HTTP/1.1 ${response.statusCode} ${response.statusMessage}\n${headers.sort().join("")}\r\n`
}

const complaintAbout = (status, json) => {
  const errors = json?.errors?.map((error) => error.message).join("\n")
  if (status < 300) return endpoint === "graphql" ? errors : undefined
  if (typeof json?.message === "string") return `${json.message} (HTTP ${status})`
  if (json?.message) return `map[message:${JSON.stringify(json.message)}]+`
  return errors ?? `HTTP ${status}`
}

const print = (response, body) => {
  const json = parseJson(body)
  if (flags.include) process.stdout.write(headOf(response))
  if (json === undefined && response.statusCode >= 400 && response.headers["content-type"]?.includes("json")) {
    quit(`invalid character '${body[0]}' looking for beginning of value`)
  }
  if (tool === "gh" && body.includes("\u001b") && !flags["allow-escape-sequences"]) {
    quit("the response contains terminal escape sequences; pass --allow-escape-sequences to output it anyway")
  }
  process.stdout.write(body)
  const complaint = complaintAbout(response.statusCode, json)
  if (complaint) {
    process.stderr.write(`${tool}: ${complaint}\n`)
    process.exitCode = 1
  }
}

if (command !== "api") quit(`unknown command "${command}" for "${tool}"`)
if (flags.hostname?.includes(":")) quit("error parsing --hostname: invalid hostname")
if (/:(owner|repo|branch|id|fullpath|group|namespace|user|username)\b/.test(endpoint)) {
  quit("unable to expand placeholder in path: not a git repository")
}

const route = tool === "gh" ? githubRoute() : gitlabRoute()
const input = flags.input ? readFileSync(flags.input === "-" ? 0 : flags.input) : undefined
const method = flags.method ?? (input ? "POST" : "GET")
const headers = { ...route.headers, ...Object.fromEntries(flags.header.map((header) => header.split(/:\s*/))) }

const send = (options) =>
  request({ ...options, method, agent: false }, async (response) => {
    const body = Buffer.concat(await response.toArray()).toString()
    if (response.statusCode !== 302) return print(response, body)
    const { host, pathname } = new URL(response.headers.location)
    send({ ...route, path: pathname, headers: { host } })
  })
    .on("error", () => quit(`${method === "GET" ? "Get" : "Post"} "${route.path}": EOF`))
    .end(input)

send({ ...route, headers })
