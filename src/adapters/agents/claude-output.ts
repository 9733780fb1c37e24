import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { AgentEnding } from "../../domain/motor/agent-result.ts"
import { reportedUsage, type Usage } from "../../domain/motor/usage.ts"
import { maybe } from "../../domain/schema.ts"
import { type FailureClass, failure } from "../../domain/sources/source-failure.ts"
import { type AgentDialect, lineDecoder, type Remark, resultText, unrecognised } from "./dialect.ts"

const Text = maybe(Schema.String)
const Count = maybe(Schema.Number)
const Input = maybe(Schema.Record({ key: Schema.String, value: Schema.Unknown }))

const Block = Schema.Struct({ text: Text, id: Text, name: Text, input: Input })

const ToolResult = Schema.Struct({
  tool_use_id: Text,
  is_error: maybe(Schema.Boolean),
  content: maybe(Schema.Union(Schema.String, Schema.Array(Schema.Struct({ text: Text })))),
})

const ModelUsage = Schema.Struct({
  inputTokens: Count,
  outputTokens: Count,
  cacheReadInputTokens: Count,
  cacheCreationInputTokens: Count,
})

const Result = Schema.Struct({
  type: Schema.Literal("result"),
  subtype: Text,
  is_error: maybe(Schema.Boolean),
  result: Text,
  errors: maybe(Schema.Array(Schema.String)),
  api_error_status: Count,
  session_id: Text,
  total_cost_usd: Count,
  modelUsage: maybe(Schema.Record({ key: Schema.String, value: ModelUsage })),
  permission_denials: maybe(Schema.Array(Schema.Struct({ tool_name: Schema.String, tool_input: Input }))),
})
type Result = typeof Result.Type

const Line = Schema.Union(
  Schema.Struct({ type: Schema.Literal("system"), subtype: Schema.Literal("init"), session_id: Text }),
  Schema.Struct({
    type: Schema.Literal("system"),
    subtype: Schema.Literal("api_retry"),
    error: Text,
    error_status: Count,
  }),
  Schema.Struct({
    type: Schema.Literal("assistant"),
    error: Text,
    parent_tool_use_id: Text,
    message: Schema.Struct({ content: Schema.Array(Block) }),
  }),
  Schema.Struct({ type: Schema.Literal("user"), message: Schema.Struct({ content: Schema.Array(ToolResult) }) }),
  Schema.Struct({
    type: Schema.Literal("rate_limit_event"),
    rate_limit_info: Schema.Struct({ status: Schema.String, resetsAt: Count }),
  }),
  Result,
)
const decodeLine = lineDecoder(Line)

/** Any other error, such as a prompt that is too long, may be the story's. */
const classOfError: ReadonlyMap<string | undefined, FailureClass> = new Map([
  ["authentication_failed", "autenticacao"],
  ["oauth_org_not_allowed", "autenticacao"],
  ["billing_error", "autenticacao"],
  ["account_on_hold", "autenticacao"],
  ["verification_required", "autenticacao"],
  ["cloud_credential_error", "autenticacao"],
  ["model_not_found", "autenticacao"],
  ["rate_limit", "limite_de_taxa"],
  ["overloaded", "indisponivel"],
  ["server_error", "indisponivel"],
])

const classOfStatus = (status = 0): FailureClass | undefined => {
  if (status === 429) return "limite_de_taxa"
  if (status >= 500) return "indisponivel"
  return status >= 401 && status <= 404 ? "autenticacao" : undefined
}

/** A key's spend cap and a disabled account come as a plain 400, told only by the API's words. */
const classOfWords = (words: string): FailureClass | undefined => {
  if (/API usage limits?|spend(ing)? (cap|limit)/i.test(words)) return "limite_de_taxa"
  return /(organization|account) has been (disabled|suspended)|credit balance/i.test(words) ? "autenticacao" : undefined
}

const resetIn = (words: string): number | undefined => {
  const [, date, time = "00:00"] = /regain access on (\d{4}-\d\d-\d\d)(?: at (\d\d:\d\d) UTC)?/.exec(words) ?? []
  return Date.parse(`${date}T${time}Z`) || undefined
}

/** The first retry after a 401 may bring a refreshed login. */
const hopelessRefusals = 2

const subjects = ["command", "file_path", "notebook_path", "pattern", "path", "url", "query", "description", "skill"]

const describeCall = (name: string, input: typeof Block.Type.input): string => {
  const subject = subjects.map((field) => input?.[field]).find(Predicate.isString)
  return subject === undefined ? name : `${name}: ${subject}`
}

/** `modelUsage` covers the whole conversation, as the cost does. The result's `usage` does not. */
const usageOf = ({ total_cost_usd, modelUsage }: Result): Usage => {
  const sum = (...fields: ReadonlyArray<keyof typeof ModelUsage.Type>): number | null =>
    modelUsage === undefined
      ? null
      : Object.values(modelUsage)
          .flatMap((model) => fields.map((field) => model[field] ?? 0))
          .reduce((total, count) => total + count, 0)
  return reportedUsage({
    costUsd: total_cost_usd ?? null,
    inputTokens: sum("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
    outputTokens: sum("outputTokens"),
  })
}

/** Reads `--output-format stream-json`. */
export const claudeReader: AgentDialect["reader"] = () => {
  const toolOfCall = new Map<string | undefined, string>()
  let apiError: string | undefined
  let retryAt: number | undefined
  let refusals = 0

  const endingOf = (result: Result, words: string): AgentEnding => {
    if (!result.is_error && !result.subtype?.startsWith("error")) return { _tag: "Finished" }
    const error = `claude: ${words}`
    if (result.subtype?.startsWith("error_max_")) return { _tag: "Capped", error }
    const isApiError = apiError !== undefined || result.api_error_status !== undefined
    const kind = isApiError
      ? (classOfError.get(apiError) ?? classOfStatus(result.api_error_status) ?? classOfWords(words))
      : undefined
    return kind
      ? { _tag: "Outage", failure: failure(kind, error, { retryAt: retryAt ?? resetIn(words) }) }
      : { _tag: "Failed", error }
  }

  const readResult = (result: Result): Remark => {
    const words = result.result || result.errors?.join("; ") || result.subtype || "erro"
    const ending = endingOf(result, words)
    const denied = result.permission_denials?.map(({ tool_name, tool_input }) => describeCall(tool_name, tool_input))
    const denials = [...new Set(denied)]
    const lost = ending._tag === "Failed" && words.startsWith("No conversation found")
    return {
      text: denials.map((call) => `permissão negada: ${call}`).join("\n"),
      conversation: lost ? undefined : result.session_id,
      lastWords: ending._tag === "Finished" ? result.result || undefined : undefined,
      denials,
      usage: usageOf(result),
      ending,
      unusable: lost || (ending._tag === "Failed" && toolOfCall.size === 0 && /prompt is too long/i.test(words)),
    }
  }

  /** What a tool read is left out: it is long, and may be a file of secrets. */
  const describeResult = ({ tool_use_id, is_error, content = "" }: typeof ToolResult.Type): string => {
    const output = Predicate.isString(content) ? content : content.map(({ text }) => text ?? "").join("\n")
    return resultText(is_error ? "erro" : "ok", is_error || toolOfCall.get(tool_use_id) === "Bash" ? output : "")
  }

  return (line) => {
    const event = decodeLine(line)
    switch (event?.type) {
      case undefined:
        return unrecognised(line)
      case "system": {
        if (event.subtype === "init") return { conversation: event.session_id }
        const text = `claude: a API respondeu ${event.error_status ?? "nada"} (${event.error})`
        refusals = event.error_status === 401 ? refusals + 1 : 0
        return refusals < hopelessRefusals
          ? { text }
          : { text, ending: { _tag: "Outage", failure: failure("autenticacao", text) } }
      }
      case "assistant": {
        apiError = event.error
        refusals = 0
        const { content } = event.message
        for (const { id, name } of content) if (name) toolOfCall.set(id, name)
        const words = content.flatMap(({ text }) => text || [])
        const calls = content.flatMap(({ name, input }) => (name ? describeCall(name, input) : []))
        const isOwn = event.error === undefined && event.parent_tool_use_id === undefined
        return {
          text: [...words, ...calls.map((call) => `▸ ${call}`)].join("\n"),
          action: calls.at(-1),
          lastWords: (isOwn && words.join("\n")) || undefined,
        }
      }
      case "user":
        return {
          text: event.message.content
            .filter(({ tool_use_id }) => tool_use_id !== undefined)
            .map(describeResult)
            .join("\n"),
        }
      case "rate_limit_event": {
        const { status, resetsAt } = event.rate_limit_info
        retryAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined
        return {}
      }
      case "result":
        return readResult(event)
    }
  }
}
