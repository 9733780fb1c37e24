import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { ErrorEnvelope } from "../../domain/error-envelope.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { Variables } from "../../system/settings.ts"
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

const asJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`

/** Waits until the text is handed over, so that a slow reader holds us back and no exit cuts it short. */
const send = (stream: NodeJS.WriteStream, text: string): Effect.Effect<void> =>
  Effect.async((resume) => void stream.write(text, () => resume(Effect.void)))

export const makeOutput = (mode: Mode, env: Variables): Output => {
  const sendDoc = (stream: NodeJS.WriteStream, doc: Doc): Effect.Effect<void> => {
    const colour = stream.isTTY && !env.NO_COLOR && env.TERM !== "dumb"
    return Effect.flatMap(renderDoc(doc, colour), (text) => send(stream, text))
  }
  const printJson: Output["printJson"] = (schema, value) =>
    Effect.suspend(() => send(process.stdout, asJson(Schema.encodeSync(schema)(value))))
  const printText: Output["printText"] = (doc) => sendDoc(process.stdout, doc)
  const note: Output["note"] = (doc) => sendDoc(process.stderr, doc)

  return {
    mode,
    print: (schema, value, text) => (mode === "json" ? printJson(schema, value) : printText(text(value))),
    printJson,
    printText,
    printRaw: (text) => send(process.stdout, text),
    note,
    printError: ({ code, message, recovery }) => {
      const envelope: ErrorEnvelope = { error: { code, cause: message, recovery } }
      return mode === "json"
        ? send(process.stderr, asJson(envelope))
        : note([[toned("red", `erro [${code}]`), ": ", message], recovery && ["  como resolver: ", recovery]])
    },
  }
}
