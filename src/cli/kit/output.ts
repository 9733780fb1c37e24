import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ErrorEnvelope } from "../../domain/error-envelope.ts"
import type { OrqError } from "../../domain/errors.ts"
import { safeJson } from "../../domain/text.ts"
import { knownSecrets } from "../../system/redactor.ts"
import type { Variables } from "../../system/settings.ts"
import { type Channel, type StandardStreams, send } from "../../system/stdio.ts"
import { type Doc, toned } from "./doc.ts"
import { renderDoc } from "./render.ts"

export type Mode = "json" | "text"

export interface Output {
  readonly mode: Mode
  /** The result, on stdout: as JSON by its schema, or as text. */
  readonly print: <A, I>(schema: Schema.Schema<A, I>, value: A, text: (value: A) => Doc) => Effect.Effect<void>
  /** On stdout, whatever the mode. */
  readonly printJson: <A, I>(schema: Schema.Schema<A, I>, value: A) => Effect.Effect<void>
  readonly printText: (doc: Doc) => Effect.Effect<void>
  /** On stdout, exactly as given: the caller has made it safe for a terminal. */
  readonly printRaw: (text: string) => Effect.Effect<void>
  /** On stderr, whatever the mode: progress and warnings. */
  readonly note: (doc: Doc) => Effect.Effect<void>
  readonly printError: (error: OrqError) => Effect.Effect<void>
}

const asJson = (value: unknown): string => `${safeJson(value, 2)}\n`

export const makeOutput = (mode: Mode, env: Variables, streams: StandardStreams): Output => {
  const sendDoc = (channel: Channel, doc: Doc): Effect.Effect<void> => {
    const colour = streams.isTerminal(channel) && !env.NO_COLOR && env.TERM !== "dumb"
    return Effect.flatMap(renderDoc(doc, colour), (text) => send(streams, channel, text))
  }
  const printJson: Output["printJson"] = (schema, value) =>
    Effect.suspend(() => send(streams, "stdout", asJson(Schema.encodeSync(schema)(value))))
  const printText: Output["printText"] = (doc) => sendDoc("stdout", doc)
  const note: Output["note"] = (doc) => sendDoc("stderr", doc)

  return {
    mode,
    print: (schema, value, text) => (mode === "json" ? printJson(schema, value) : printText(text(value))),
    printJson,
    printText,
    printRaw: (text) => send(streams, "stdout", text),
    note,
    printError: (error) => {
      const { redact } = knownSecrets(env)
      const [message, recovery] = [redact(error.message), error.recovery && redact(error.recovery)]
      const envelope: ErrorEnvelope = { error: { code: error.code, cause: message, recovery } }
      return mode === "json"
        ? send(streams, "stderr", asJson(envelope))
        : note([[toned("red", `erro [${error.code}]`), ": ", message], recovery && ["  como resolver: ", recovery]])
    },
  }
}
