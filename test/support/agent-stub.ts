import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"
import { shellWord } from "../../src/domain/text.ts"

export type Refusal =
  "unauthorized" | "unpaid" | "usage-limit" | "no-credit" | "spend-cap" | "wrong-model" | "overloaded" | "too-long"
export type Behaviour = "works" | "no-network" | Refusal

/** One answer of the model. `say` ends the turn, `read` is for Claude, and `verdict` writes the file that the prompt names. */
export type Move =
  | { run: string }
  | { read: string }
  | { write: string; content: string }
  | { verdict: object }
  | { say: string }
  | { refuse: Refusal }
  | "hang"

/** A list is played once, across turns and resumes. A function is given the body of each request. */
export type Script = Move[] | ((body: string) => Move)

type Reply = Exclude<Move, "hang" | { verdict: object }>

/** When the stub says that a usage limit ends, in epoch seconds. */
const resetsAt = () => Math.floor(Date.now() / 3_600_000 + 2) * 3600

const stream = (response: ServerResponse, events: Array<{ type: string } & Record<string, unknown>>) => {
  response.writeHead(200, { "content-type": "text/event-stream" })
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""))
}

const refuse = (response: ServerResponse, status: number, error: object, headers = {}) => {
  response.writeHead(status, { "content-type": "application/json", ...headers })
  response.end(JSON.stringify({ type: "error", error }))
}

/** The model's last words speak of the very failures that only the client's own fields may signal. */
const closingWords = "Done. Mind the API_KEY rate limit: status 429, you've hit your usage limit."

const working: Move[] = [{ write: "feito.txt", content: "feito\n" }, { verdict: { estado: "concluido" } }]

const scriptOf = (behaviour: Exclude<Behaviour, "no-network">): Script =>
  behaviour === "works"
    ? (body) => working[body.match(/"(tool_result|function_call_output)"/g)?.length ?? 0] ?? { say: closingWords }
    : () => ({ refuse: behaviour })

const usage = { input_tokens: 1000, output_tokens: 100 }

const anthropicRefusals: Record<Refusal, [status: number, type: string, message: string]> = {
  unauthorized: [401, "authentication_error", "invalid x-api-key"],
  unpaid: [403, "permission_error", "OAuth authentication is currently not allowed for this organization."],
  "usage-limit": [429, "rate_limit_error", "limit reached"],
  "no-credit": [400, "invalid_request_error", "Your credit balance is too low to access the Anthropic API."],
  "spend-cap": [
    400,
    "invalid_request_error",
    "You have reached your specified API usage limits. You will regain access on 2099-01-01 at 00:00 UTC.",
  ],
  "wrong-model": [404, "not_found_error", "model: stub"],
  overloaded: [529, "overloaded_error", "Overloaded"],
  "too-long": [400, "invalid_request_error", "prompt is too long: 300000 tokens > 200000 maximum"],
}

function asAnthropic(reply: Reply, id: string, response: ServerResponse) {
  if ("refuse" in reply) {
    const [status, type, message] = anthropicRefusals[reply.refuse]
    const limit = {
      "anthropic-ratelimit-unified-status": "rejected",
      "anthropic-ratelimit-unified-reset": String(resetsAt()),
      "anthropic-ratelimit-unified-representative-claim": "five_hour",
    }
    return refuse(response, status, { type, message }, reply.refuse === "usage-limit" ? limit : {})
  }
  const call = (name: string, input: object) => [
    { type: "tool_use", id: `toolu_${id}`, name, input: {} },
    { type: "input_json_delta", partial_json: JSON.stringify(input) },
  ]
  const [block, delta] =
    "say" in reply
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: reply.say },
        ]
      : "run" in reply
        ? call("Bash", { command: reply.run })
        : "read" in reply
          ? call("Read", { file_path: reply.read })
          : call("Write", { file_path: reply.write, content: reply.content })
  stream(response, [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "stub", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: "say" in reply ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ])
}

function refuseAsOpenAi(refusal: Refusal, response: ServerResponse) {
  const fail = (code: string) =>
    stream(response, [{ type: "response.failed", response: { id: "r", error: { code, message: code } } }])
  switch (refusal) {
    case "unauthorized":
      return refuse(response, 401, { message: "Incorrect API key provided" })
    case "unpaid":
      return refuse(response, 429, { type: "usage_not_included" })
    case "usage-limit":
      return refuse(response, 429, { type: "usage_limit_reached", plan_type: "plus", resets_at: resetsAt() })
    case "spend-cap":
      return refuse(
        response,
        429,
        { type: "usage_limit_reached", plan_type: "business" },
        { "x-codex-rate-limit-reached-type": "workspace_member_usage_limit_reached" },
      )
    case "wrong-model":
      return refuse(response, 400, { code: "model_not_found", message: "The requested model 'stub' does not exist." })
    case "overloaded":
      return refuse(response, 500, { message: "server error" })
    case "no-credit":
      return fail("insufficient_quota")
    case "too-long":
      return fail("context_length_exceeded")
  }
}

function asOpenAi(reply: Reply, id: string, response: ServerResponse) {
  if ("refuse" in reply) return refuseAsOpenAi(reply.refuse, response)
  const call = (cmd: string) => ({
    type: "function_call",
    call_id: `call_${id}`,
    name: "exec_command",
    arguments: JSON.stringify({ cmd }),
  })
  const item =
    "say" in reply
      ? { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text: reply.say }] }
      : call("run" in reply ? reply.run : `printf %s ${shellWord(reply.content)} > ${shellWord(reply.write)}`)
  stream(response, [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, usage: { ...usage, total_tokens: 1100 } } },
  ])
}

/** Both makers' model APIs on the loopback interface, and the settings that aim their real clients at it. */
export async function startModelStub(home: string, behaviour: Behaviour | Script) {
  const script = behaviour === "no-network" ? [] : typeof behaviour === "string" ? scriptOf(behaviour) : behaviour
  let played = 0
  const bodies: string[] = []
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString()
    const path = request.url?.split("?")[0]
    bodies.push(body)
    const answer = path === "/v1/messages" ? asAnthropic : path === "/v1/responses" ? asOpenAi : undefined
    if (answer === undefined) return refuse(response, 404, { message: "not found" })
    const move = Array.isArray(script) ? (script[played++] ?? { say: closingWords }) : script(body)
    if (move === "hang") return
    const verdictFile = body.match(/\/[^\s"`\\]+\/veredito\.json/g)?.at(-1) ?? "veredito.json"
    const reply = "verdict" in move ? { write: verdictFile, content: JSON.stringify(move.verdict) } : move
    answer(reply, String(bodies.length), response)
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const stop = async () => {
    server.closeAllConnections()
    if (server.listening) await once(server.close(), "close")
  }
  if (behaviour === "no-network") await stop()

  mkdirSync(join(home, ".codex"), { recursive: true })
  writeFileSync(
    join(home, ".codex/config.toml"),
    `model_provider = "stub"
chatgpt_base_url = "${url}"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false }
[model_providers.stub]
name = "stub"
base_url = "${url}/v1"
env_key = "STUB_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
  )
  return {
    bodies,
    env: {
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      CLAUDE_CODE_MAX_RETRIES: behaviour === "unauthorized" ? undefined : "0",
      // Only a subscription's login has usage limits and a plan to pay for.
      [behaviour === "usage-limit" || behaviour === "unpaid" ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]:
        "stub-credential",
      STUB_API_KEY: "stub-credential",
      // Whatever else a client tries to reach ends at the stub, which serves no tunnel.
      HTTPS_PROXY: url,
      NO_PROXY: "127.0.0.1",
    },
    stop,
  }
}
