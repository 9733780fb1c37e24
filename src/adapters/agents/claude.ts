import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { maybe } from "../../domain/schema.ts"
import { type FailureClass, failure } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import { type AgentDialect, unless } from "./dialect.ts"

const Block = Schema.Struct({ text: maybe(Schema.String), name: maybe(Schema.String) })

const Line = Schema.Union(
  Schema.Struct({
    type: Schema.Literal("assistant"),
    error: maybe(Schema.String),
    message: Schema.Struct({ content: Schema.Array(Block) }),
  }),
  Schema.Struct({
    type: Schema.Literal("rate_limit_event"),
    rate_limit_info: Schema.Struct({ status: Schema.String, resetsAt: maybe(Schema.Number) }),
  }),
  Schema.Struct({
    type: Schema.Literal("system"),
    subtype: Schema.Literal("api_retry"),
    error: maybe(Schema.String),
    error_status: maybe(Schema.Number),
  }),
  Schema.Struct({
    type: Schema.Literal("result"),
    subtype: Schema.String,
    is_error: Schema.Boolean,
    result: maybe(Schema.String),
    errors: maybe(Schema.Array(Schema.String)),
  }),
)
const decodeLine = Schema.decodeUnknownOption(Schema.parseJson(Line))

/** Any other error, such as a prompt that is too long, may be the story's. */
const classOfError: Readonly<Record<string, FailureClass>> = {
  authentication_failed: "autenticacao",
  billing_error: "autenticacao",
  rate_limit: "limite_de_taxa",
  overloaded: "indisponivel",
  server_error: "indisponivel",
}

/** The first retry after a 401 may bring a refreshed login. */
const hopelessRefusals = 2

export const claude: AgentDialect = {
  args: (writable, extra) => [
    ...["-p", "--output-format", "stream-json", "--verbose"],
    ...unless(extra, ["--permission-mode", "--dangerously-skip-permissions"], ["--permission-mode", "acceptEdits"]),
    ...writable.flatMap((folder) => ["--add-dir", folder]),
    ...extra,
  ],
  reader: () => {
    let kind: FailureClass | undefined
    let retryAt: number | undefined
    let refusals = 0
    return (line) => {
      const event = Option.getOrUndefined(decodeLine(line))
      switch (event?.type) {
        case undefined:
          return line.startsWith("{") ? {} : { text: line }
        case "assistant":
          kind = classOfError[event.error ?? ""]
          refusals = 0
          return {
            text: event.message.content.flatMap(({ text, name }) => text ?? (name ? `[${name}]` : [])).join("\n"),
          }
        case "rate_limit_event": {
          const { status, resetsAt } = event.rate_limit_info
          retryAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined
          return {}
        }
        case "system": {
          const text = `claude: a API respondeu ${event.error_status ?? "nada"} (${event.error})`
          refusals = event.error_status === 401 ? refusals + 1 : 0
          return refusals < hopelessRefusals
            ? { text }
            : { text, outage: failure("autenticacao", text), hopeless: true }
        }
        case "result": {
          if (!event.is_error) return {}
          const error = `claude: ${excerpt(event.result ?? event.errors?.join("; ") ?? event.subtype, 600)}`
          return { error, outage: kind && failure(kind, error, { retryAt }) }
        }
      }
    }
  },
}
