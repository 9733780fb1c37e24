import * as Schema from "effect/Schema"
import { reportedUsage } from "../../domain/motor/usage.ts"
import { maybe } from "../../domain/schema.ts"
import { type FailureClass, failure } from "../../domain/sources/source-failure.ts"
import { type AgentDialect, lineDecoder, type Remark, resultText, unrecognised } from "./dialect.ts"

const Text = maybe(Schema.String)
const Count = maybe(Schema.Number)

const Item = Schema.Struct({
  id: Text,
  type: Text,
  status: Text,
  text: Text,
  message: Text,
  command: Text,
  aggregated_output: Text,
  exit_code: Count,
  changes: maybe(Schema.Array(Schema.Struct({ path: Schema.String, kind: Text }))),
  server: Text,
  tool: Text,
  query: Text,
})
type Item = typeof Item.Type

const Line = Schema.Union(
  Schema.Struct({ type: Schema.Literal("thread.started"), thread_id: Schema.String }),
  Schema.Struct({ type: Schema.Literal("item.started", "item.completed"), item: Item }),
  Schema.Struct({ type: Schema.Literal("error"), message: Schema.String }),
  Schema.Struct({
    type: Schema.Literal("turn.completed"),
    usage: maybe(Schema.Struct({ input_tokens: Count, output_tokens: Count })),
  }),
  Schema.Struct({ type: Schema.Literal("turn.failed"), error: Schema.Struct({ message: Schema.String }) }),
)
const decodeLine = lineDecoder(Line)

/** Codex's errors have no codes. These are matched against the client's own message for a failed turn, nothing else. */
const classes: ReadonlyArray<readonly [RegExp, FailureClass]> = [
  [/hit your usage limit|rate limit exceeded|status:? 429/i, "limite_de_taxa"],
  [/status:? 40[1-4]|^Missing environment variable|(sign|log) in again/i, "autenticacao"],
  [/out of credits|spend cap|Quota exceeded|upgrade to Plus/i, "autenticacao"],
  [/model_not_found|\bmodel\b.* (does not exist|is not supported)/i, "autenticacao"],
  [/high demand|at capacity|status:? 5\d\d|^Connection failed|stream disconnected|request timed out/i, "indisponivel"],
]

/** Without a network, Codex reconnects for ever. */
const hopelessReconnections = 3

/** `try again at 5:10 PM` is that time today, and `at Jan 2nd, 2027 5:10 PM` a local date. */
export const resetIn = (message: string, now: number): number | undefined => {
  const seconds = /try again in (\d+(?:\.\d+)?) ?s/i.exec(message)?.[1]
  if (seconds !== undefined) return now + Math.ceil(Number(seconds)) * 1000
  const [, date, time] = /try again at (?:(\w+ \d+)\w\w(?:, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? []
  if (time === undefined) return undefined
  const today = new Date(now)
  const year = /, (\d{4}) /.exec(message)?.[1] ?? today.getFullYear()
  const stated = Date.parse(`${date ? `${date} ${year}` : today.toDateString()} ${time}`)
  // The seconds are not shown.
  return Number.isNaN(stated) ? undefined : stated + 60e3
}

/** Codex shows a command as a shell's argument, which may be in several quoted parts. */
const unquoted = (word: string): string =>
  word.replace(
    /'([^']*)'|"((?:\\.|[^"\\])*)"/gs,
    (_, literal?: string, escaped = "") => literal ?? escaped.replace(/\\(["\\$`])/g, "$1"),
  )

const describeCall = ({ command, changes, server, tool, query }: Item): string | undefined =>
  command?.replace(/^\S*sh -l?c (.+)$/s, (_, word: string) => unquoted(word)) ??
  changes?.map(({ kind = "update", path }) => `${kind} ${path}`).join(", ") ??
  (tool ? `${server}.${tool}` : query)

const statusOf = ({ exit_code, status = "completed" }: Item): string => {
  if (exit_code) return `saiu com ${exit_code}`
  return status === "completed" ? "ok" : "erro"
}

/** Reads `codex exec --json`. */
export const codexReader: AgentDialect["reader"] = (now) => {
  const announced = new Set<string | undefined>()
  const denials = new Set<string>()
  let reconnections = 0

  const readItem = (item: Item, completed: boolean): Remark => {
    const action = describeCall(item)
    if (action === undefined) {
      const lastWords = item.type === "agent_message" ? item.text : undefined
      return completed ? { text: item.text ?? item.message, lastWords } : {}
    }
    const lines = announced.has(item.id) ? [] : [`▸ ${action}`]
    announced.add(item.id)
    if (completed) lines.push(resultText(statusOf(item), item.aggregated_output ?? ""))
    if (item.status === "declined") {
      denials.add(action)
      lines.push(`permissão negada: ${action}`)
    }
    return { text: lines.join("\n"), action, denials: [...denials] }
  }

  return (line) => {
    const event = decodeLine(line)
    switch (event?.type) {
      case undefined:
        return announced.size === 0 && /no rollout found/.test(line)
          ? { text: line, unusable: true }
          : unrecognised(line)
      case "thread.started":
        return { conversation: event.thread_id }
      case "item.started":
      case "item.completed":
        reconnections = 0
        return readItem(event.item, event.type === "item.completed")
      case "error": {
        const text = `codex: ${event.message}`
        reconnections += Number(event.message.includes("waiting for network"))
        return reconnections < hopelessReconnections
          ? { text }
          : { text, ending: { _tag: "Outage", failure: failure("indisponivel", text) } }
      }
      case "turn.completed": {
        const { input_tokens: inputTokens = null, output_tokens: outputTokens = null } = event.usage ?? {}
        return { ending: { _tag: "Finished" }, usage: reportedUsage({ costUsd: null, inputTokens, outputTokens }) }
      }
      case "turn.failed": {
        const { message } = event.error
        const error = `codex: ${message}`
        const kind = classes.find(([pattern]) => pattern.test(message))?.[1]
        return kind
          ? { ending: { _tag: "Outage", failure: failure(kind, error, { retryAt: resetIn(message, now()) }) } }
          : { ending: { _tag: "Failed", error }, unusable: announced.size === 0 && message.includes("ran out of room") }
      }
    }
  }
}
