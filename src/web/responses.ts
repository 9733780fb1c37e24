import { promisify } from "node:util"
import { gzip } from "node:zlib"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import type { ErrorCode, OrqError } from "../domain/errors.ts"
import { assets } from "./assets.ts"
import type { Html } from "./html.ts"
import { withoutPanes } from "./panes.ts"

export type Reply = Response.HttpServerResponse

const policy = [
  ...["default-src", "base-uri", "frame-ancestors"].map((name) => `${name} 'none'`),
  ...["script-src", "style-src", "img-src", "font-src", "connect-src", "form-action", "manifest-src"].map(
    (name) => `${name} 'self'`,
  ),
].join("; ")

export const withSafetyHeaders = (reply: Reply): Reply =>
  Response.setHeaders(reply, {
    "content-security-policy": policy,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": reply.headers["cache-control"] ?? "no-store",
  })

export const plain = (text: string, status = 200): Reply =>
  Response.text(text, { status, contentType: "text/plain; charset=utf-8" })

export const redirect = (location: string, status: 303 | 308 = 303): Reply =>
  Response.empty({ status, headers: { location, "content-length": "0" } })

export const acceptsGzip: Effect.Effect<boolean, never, HttpServerRequest> = Effect.map(
  HttpServerRequest,
  ({ headers }) => /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(headers["accept-encoding"] ?? ""),
)

/** Compresses off the main thread, which the controllers share. */
const compressed = (
  bytes: Uint8Array,
  contentType: string,
  status = 200,
): Effect.Effect<Reply, never, HttpServerRequest> =>
  Effect.gen(function* () {
    if (!(yield* acceptsGzip) || /^(font\/|image\/png)/.test(contentType)) {
      return Response.uint8Array(bytes, { status, contentType })
    }
    const headers = { "content-encoding": "gzip", vary: "Accept-Encoding" }
    return Response.uint8Array(yield* Effect.promise(() => promisify(gzip)(bytes)), { status, contentType, headers })
  })

export const markup = (content: Html, status = 200): Effect.Effect<Reply, never, HttpServerRequest> =>
  compressed(Buffer.from(String(content)), "text/html; charset=utf-8", status)

/** Undefined if there is no such file. */
export const staticFile = (
  name: string,
  version: string | null,
): Effect.Effect<Reply, never, HttpServerRequest> | undefined => {
  const asset = assets.get(name)
  if (asset === undefined) return undefined
  const lifetime = version === asset.hash ? "max-age=31536000, immutable" : "max-age=86400"
  return Effect.map(
    compressed(Buffer.from(asset.base64, "base64"), asset.type),
    Response.setHeader("cache-control", `private, ${lifetime}`),
  )
}

/** A request that the web itself turns away. */
export interface Refusal {
  readonly _tag: "Refusal"
  readonly status: number
  /** For the person. */
  readonly message: string
}

export const refusal = (status: number, message: string): Refusal => ({ _tag: "Refusal", status, message })

export const notFound = refusal(404, "Não há nada neste endereço.")

export const unexpected = refusal(500, "Algo deu errado. O daemon.log diz o quê.")

const unavailable: ReadonlyArray<ErrorCode> = [
  "banco_ocupado",
  "banco_somente_leitura",
  "banco_substituido",
  "versao_do_banco",
]

const conflicts: ReadonlyArray<ErrorCode> = [
  "pendencia_resolvida",
  "onda_encerrada",
  "transicao_invalida",
  "us_cancelada",
  "motor_nao_parou",
]

/** An operation's error as the web tells it. What is not the person's to fix gives no detail. */
export const refusalOf = (error: OrqError | Refusal): Refusal => {
  if (error._tag === "Refusal") return error
  const { code, exit } = error
  const message = withoutPanes(error.message)
  if (unavailable.includes(code)) return refusal(503, "O banco não está disponível agora. Tente de novo em instantes.")
  if (conflicts.includes(code)) return refusal(409, message)
  return exit === 5 ? refusal(404, message) : exit === 2 ? refusal(400, message) : unexpected
}

/** The route's pattern and the status, and nothing that a person sent. */
export const logRequest = (pattern: string, { status }: Reply): Effect.Effect<void> =>
  Effect.log(`web ${pattern} ${status}`)
