import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import * as NodeStream from "@effect/platform-node/NodeStream"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { byteLength } from "../domain/text.ts"
import { type Refusal, refusal } from "./responses.ts"

/** Percent-encoding makes three bytes of one, and six of a line break. */
const maxSentBytes = 64 * 1024
const maxDecodedBytes = 16 * 1024
const maxTextBytes = 8 * 1024

const tooLarge = refusal(413, "O texto passa do limite de 8 KiB.")

/** What the person filled in. */
export interface Typed {
  readonly text: string
  /** Empty if none was picked. */
  readonly option: string
}

/** A form that was sent and turned away. */
export interface Refused extends Typed {
  readonly error: string
}

/** Stops reading at the limit. The request stays open, since the refusal has yet to be sent on it. */
const readBody = (request: HttpServerRequest): Effect.Effect<string, Refusal> =>
  NodeStream.fromReadable<Refusal, Uint8Array>(
    () => toIncomingMessage(request),
    () => refusal(400, "O pedido chegou pela metade."),
    { closeOnDone: false },
  ).pipe(
    Stream.runFoldEffect(Buffer.alloc(0), (body, chunk) =>
      body.length + chunk.length > maxSentBytes ? Effect.fail(tooLarge) : Effect.succeed(Buffer.concat([body, chunk])),
    ),
    Effect.map(String),
  )

export const readForm = (request: HttpServerRequest): Effect.Effect<URLSearchParams, Refusal> => {
  const { "content-type": type = "", "content-length": length } = request.headers
  if (!/^application\/x-www-form-urlencoded\s*(;|$)/i.test(type)) {
    return Effect.fail(refusal(415, "Envie um formulário application/x-www-form-urlencoded."))
  }
  return Number(length) > maxSentBytes
    ? Effect.fail(tooLarge)
    : Effect.map(readBody(request), (body) => new URLSearchParams(body))
}

export const typedIn = (form: URLSearchParams): Typed => ({
  text: (form.get("texto") ?? "").replaceAll("\r\n", "\n"),
  option: form.get("opcao")?.trim() ?? "",
})

/** Sizes count as typed, so accented text is allowed as much as any other. */
export const checkSize = (form: URLSearchParams): Effect.Effect<void, Refusal> =>
  byteLength(typedIn(form).text) > maxTextBytes ||
  byteLength([...form].flat().join("").replaceAll("\r\n", "\n")) > maxDecodedBytes
    ? Effect.fail(tooLarge)
    : Effect.void
