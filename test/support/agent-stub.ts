import { once } from "node:events"
import { mkdirSync, writeFileSync } from "node:fs"
import { createServer, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { join } from "node:path"

export type Behaviour =
  "works" | "unauthorized" | "usage-limit" | "no-credit" | "overloaded" | "too-long" | "no-network"

/** When the stub says that a usage limit ends, in epoch seconds. */
export const resetsAt = () => Math.floor(Date.now() / 3_600_000 + 2) * 3600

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

function asAnthropic(behaviour: Behaviour, body: string, response: ServerResponse) {
  if (behaviour === "unauthorized")
    return refuse(response, 401, { type: "authentication_error", message: "invalid x-api-key" })
  if (behaviour === "overloaded") return refuse(response, 529, { type: "overloaded_error", message: "Overloaded" })
  if (behaviour === "no-credit") {
    return refuse(response, 400, {
      type: "invalid_request_error",
      message: "Your credit balance is too low to access the Anthropic API.",
    })
  }
  if (behaviour === "too-long") {
    return refuse(response, 400, {
      type: "invalid_request_error",
      message: "prompt is too long: 300000 tokens > 200000 maximum",
    })
  }
  if (behaviour === "usage-limit") {
    return refuse(
      response,
      429,
      { type: "rate_limit_error", message: "limit reached" },
      {
        "anthropic-ratelimit-unified-status": "rejected",
        "anthropic-ratelimit-unified-reset": String(resetsAt()),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
      },
    )
  }
  const wrote = body.includes('"tool_result"')
  const input = JSON.stringify({ file_path: "feito.txt", content: "feito\n" })
  const usage = { input_tokens: 1, output_tokens: 1 }
  stream(response, [
    {
      type: "message_start",
      message: { id: `msg_${Number(wrote)}`, type: "message", role: "assistant", model: "stub", content: [], usage },
    },
    {
      type: "content_block_start",
      index: 0,
      content_block: wrote ? { type: "text", text: "" } : { type: "tool_use", id: "toolu_1", name: "Write", input: {} },
    },
    {
      type: "content_block_delta",
      index: 0,
      delta: wrote ? { type: "text_delta", text: closingWords } : { type: "input_json_delta", partial_json: input },
    },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: wrote ? "end_turn" : "tool_use" }, usage },
    { type: "message_stop" },
  ])
}

function asOpenAi(behaviour: Behaviour, body: string, response: ServerResponse) {
  if (behaviour === "unauthorized") return refuse(response, 401, { message: "Incorrect API key provided" })
  if (behaviour === "overloaded") return refuse(response, 500, { message: "server error" })
  if (behaviour === "usage-limit")
    return refuse(response, 429, { type: "usage_limit_reached", plan_type: "plus", resets_at: resetsAt() })
  if (behaviour !== "works") {
    const code = behaviour === "no-credit" ? "insufficient_quota" : "context_length_exceeded"
    return stream(response, [{ type: "response.failed", response: { id: "r", error: { code, message: code } } }])
  }
  const item = body.includes("function_call_output")
    ? { type: "message", role: "assistant", id: "m", content: [{ type: "output_text", text: closingWords }] }
    : {
        type: "function_call",
        call_id: "c",
        name: "exec_command",
        arguments: JSON.stringify({ cmd: "echo feito > feito.txt" }),
      }
  stream(response, [
    { type: "response.created", response: { id: "r" } },
    { type: "response.output_item.done", item },
    {
      type: "response.completed",
      response: { id: "r", usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 } },
    },
  ])
}

/** Both makers' model APIs on the loopback interface, and the settings that aim their real clients at it. */
export async function startModelStub(home: string, behaviour: Behaviour) {
  const bodies: string[] = []
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString()
    const path = request.url?.split("?")[0]
    bodies.push(body)
    if (path === "/v1/messages") asAnthropic(behaviour, body, response)
    else if (path === "/v1/responses") asOpenAi(behaviour, body, response)
    else refuse(response, 404, { message: "not found" })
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
      // A subscription's login has usage limits; a key has not.
      [behaviour === "usage-limit" ? "CLAUDE_CODE_OAUTH_TOKEN" : "ANTHROPIC_API_KEY"]: "stub-credential",
      STUB_API_KEY: "stub-credential",
      // Whatever else a client tries to reach ends at the stub, which serves no tunnel.
      HTTPS_PROXY: url,
      NO_PROXY: "127.0.0.1",
    },
    stop,
  }
}
