import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { maybe } from "../../domain/schema.ts"
import { type FailureClass, failure } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import { type AgentDialect, unless } from "./dialect.ts"

const Line = Schema.Union(
  Schema.Struct({
    type: Schema.Literal("item.completed"),
    item: Schema.Struct({ text: maybe(Schema.String), command: maybe(Schema.String), message: maybe(Schema.String) }),
  }),
  Schema.Struct({ type: Schema.Literal("error"), message: Schema.String }),
  Schema.Struct({ type: Schema.Literal("turn.failed"), error: Schema.Struct({ message: Schema.String }) }),
)
const decodeLine = Schema.decodeUnknownOption(Schema.parseJson(Line))

/** Codex's errors have no codes. These are matched against the client's own message for a failed turn, nothing else. */
const classes: ReadonlyArray<readonly [RegExp, FailureClass]> = [
  [/status:? 40[13]|^Missing environment variable|^Quota exceeded|(sign|log) in again/i, "autenticacao"],
  [/hit your usage limit|status:? 429/i, "limite_de_taxa"],
  [/high demand|at capacity|status:? 5\d\d|^Connection failed|^stream disconnected/i, "indisponivel"],
]

/** Without a network, Codex reconnects for ever. */
const hopelessReconnections = 3

/** `try again at 5:10 PM` is the next such time here, and `at Jan 2nd, 2027 5:10 PM` a local date. */
export const resetIn = (message: string, now: number): number | undefined => {
  const [, date, time] = /try again at (?:(\w+ \d+)\w\w(?:, \d{4}) )?(\d+:\d\d [AP]M)/i.exec(message) ?? []
  if (time === undefined) return undefined
  const today = new Date(now)
  const year = /, (\d{4}) /.exec(message)?.[1] ?? today.getFullYear()
  const stated = Date.parse(`${date ? `${date} ${year}` : today.toDateString()} ${time}`)
  // The seconds are not shown.
  return Number.isNaN(stated) ? undefined : stated + 60e3
}

export const codex: AgentDialect = {
  args: (writable, extra) => [
    ...["exec", "--json", "-c", 'approval_policy="never"'],
    ...unless(
      extra,
      ["--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox"],
      ["--sandbox", "workspace-write"],
    ),
    ...writable.flatMap((folder) => ["--add-dir", folder]),
    ...extra,
    "-",
  ],
  reader: (now) => {
    let reconnections = 0
    return (line) => {
      const event = Option.getOrUndefined(decodeLine(line))
      switch (event?.type) {
        case undefined:
          return line.startsWith("{") ? {} : { text: line }
        case "item.completed":
          reconnections = 0
          return { text: event.item.text ?? event.item.command ?? event.item.message ?? undefined }
        case "error": {
          const text = `codex: ${excerpt(event.message, 600)}`
          reconnections += Number(event.message.includes("waiting for network"))
          return reconnections < hopelessReconnections
            ? { text }
            : { text, outage: failure("indisponivel", text), hopeless: true }
        }
        case "turn.failed": {
          const { message } = event.error
          const error = `codex: ${excerpt(message, 600)}`
          const kind = classes.find(([pattern]) => pattern.test(message))?.[1]
          return { error, outage: kind && failure(kind, error, { retryAt: resetIn(message, now()) }) }
        }
      }
    }
  },
}
