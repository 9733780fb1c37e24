// Stands for the `herdr` command. Its launcher passes the simulator's socket and version ahead of the arguments.
import { connect } from "node:net"
import { text } from "node:stream/consumers"

const [socketPath, version, ...argv] = process.argv.slice(2)

class Exit extends Error {
  constructor(status, message) {
    super(message)
    this.status = status
  }
}

function badUsage(message) {
  throw new Exit(2, message)
}

const only = (args, usage) => (args.length === 1 ? args[0] : badUsage(`usage: herdr ${usage}`))

const wholeNumber = (flag, value) => (/^\d+$/.test(value) ? Number(value) : badUsage(`invalid ${flag}: ${value}`))

/** The id comes first, and each flag takes its value as a separate argument. */
function metadataParams(idField, [id, ...flags]) {
  const params = { [idField]: id, tokens: {} }
  while (flags.length > 0) {
    const [flag, value] = flags.splice(0, 2)
    if (value === undefined) badUsage(`missing value for ${flag}`)
    else if (flag === "--source") params.source = value
    else if (flag === "--seq") params.seq = wholeNumber(flag, value)
    else if (flag === "--ttl-ms") params.ttl_ms = wholeNumber(flag, value)
    else if (flag === "--clear-token") params.tokens[value] = null
    else if (flag === "--token") {
      const [, name, token] = /^([^=]+)=(.*)$/s.exec(value) ?? badUsage("token must use NAME=VALUE")
      params.tokens[name] = token
    } else badUsage(`unknown option: ${flag}`)
  }
  if (!params.source?.trim()) badUsage("missing required --source")
  if (Object.keys(params.tokens).length === 0) badUsage("missing token to set or clear")
  return params
}

function requestFor([group, verb, ...args]) {
  switch (`${group} ${verb}`) {
    case "api snapshot":
      return { method: "session.snapshot", params: args.length === 0 ? {} : badUsage("usage: herdr api snapshot") }
    case "pane report-metadata":
    case "workspace report-metadata":
      return { method: `${group}.report_metadata`, params: metadataParams(`${group}_id`, args), silent: true }
    case "agent focus":
      return { method: "agent.focus", params: { target: only(args, "agent focus <target>") } }
    case "pane close":
      return { method: "pane.close", params: { pane_id: only(args, "pane close <pane_id>") } }
    default:
      return badUsage(`unknown command: ${argv.join(" ")}`)
  }
}

async function exchange(id, method, params) {
  const socket = connect(socketPath)
  socket.write(`${JSON.stringify({ id, method, params })}\n`)
  const reply = await text(socket).catch((error) => {
    if (error.code !== "ENOENT" && error.code !== "ECONNREFUSED") throw new Exit(1, `Error: ${error.message}`)
    return JSON.stringify({ id, error: { code: "server_not_running", message: `no server at ${socketPath}` } })
  })
  if (reply === "") throw new Exit(1, "Error: empty api response")
  if ("error" in JSON.parse(reply)) throw new Exit(1, reply.trimEnd())
  return reply
}

async function main() {
  if (argv[0] === "--version") return `herdr ${version}\n`
  const { method, params, silent } = requestFor(argv)
  const id = `cli:${argv[0]}:${argv[1]}`
  // The real command checks the server's protocol first, on a connection of its own.
  await exchange(id, "ping", {})
  const reply = await exchange(id, method, params)
  return silent ? "" : reply
}

try {
  process.stdout.write(await main())
} catch (error) {
  if (!(error instanceof Exit)) throw error
  console.error(error.message)
  process.exitCode = error.status
}
