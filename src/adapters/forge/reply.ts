import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { maybe } from "../../domain/schema.ts"
import { type FailureClass, failure, type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import { describeExit, type ProcessResult } from "../../system/process.ts"
import type { ForgeHost } from "./environment.ts"

interface Reply {
  readonly status: number
  readonly headers: ReadonlyMap<string, string>
  readonly body: string
}

export const GraphqlError = Schema.Struct({
  message: Schema.String,
  type: Schema.optional(Schema.String),
  path: maybe(Schema.Array(Schema.Union(Schema.String, Schema.Number))),
})
export type GraphqlError = typeof GraphqlError.Type

const decodeJson = Schema.decodeUnknownOption(Schema.parseJson())
const hasErrors = Schema.is(Schema.Struct({ errors: Schema.Array(GraphqlError) }))

const defaultWaitMillis = 60_000
/** No quota lasts longer: a later reset is a broken header, and must not silence a host for good. */
const longestWaitMillis = 24 * 3_600_000

const classOfStatus: Readonly<Record<number, FailureClass>> = {
  400: "proibido",
  401: "autenticacao",
  403: "proibido",
  404: "nao_encontrado",
  409: "proibido",
  410: "nao_encontrado",
  422: "proibido",
}

/** What `api -i` prints. A request that never got an answer prints nothing. */
const parseReply = (stdout: string): Reply | undefined => {
  const [head, status, lines = ""] = /^HTTP\/[\d.]+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/m.exec(stdout) ?? []
  if (head === undefined) return undefined
  const headers = Array.from(
    lines.matchAll(/^([^:\r\n]+):(.*)$/gm),
    ([, name = "", value = ""]) => [name.toLowerCase(), value.trim()] as const,
  )
  return { status: Number(status), headers: new Map(headers), body: stdout.slice(stdout.indexOf(head) + head.length) }
}

const saysRateLimit = (text: string): boolean => /\brate limit/i.test(text)

const isRateLimited = ({ status, headers, body }: Reply, json: unknown): boolean => {
  if (status === 429) return true
  if (status === 403) {
    return headers.get("x-ratelimit-remaining") === "0" || headers.has("retry-after") || saysRateLimit(body)
  }
  // An error with a path is about one item, and may quote a name that someone chose.
  const isLimit = ({ type, path, message }: GraphqlError): boolean =>
    type?.startsWith("RATE_LIMIT") || (!path && saysRateLimit(message))
  return status === 200 && hasErrors(json) && json.errors.some(isLimit)
}

const retryTime = ({ headers }: Reply, now: number): number => {
  const after = headers.get("retry-after") ?? ""
  // GitHub dates the hourly quota's reset in every answer, even when a shorter limit is the one that struck.
  const reset = headers.get(headers.get("x-ratelimit-remaining") === "0" ? "x-ratelimit-reset" : "ratelimit-reset")
  const announced = [/^\d+$/.test(after) ? now + Number(after) * 1000 : Date.parse(after), Number(reset) * 1000]
  return Math.min(announced.find((time) => time > now) ?? now + defaultWaitMillis, now + longestWaitMillis)
}

/** With no request sent there is no status: gh has an exit code for it, and glab only a word. */
const lacksLogin = ({ tool }: ForgeHost, { exitCode, stderr }: ProcessResult): boolean =>
  tool === "gh" ? exitCode === 4 : /^\s*unauthenticated\b/im.test(stderr)

/**
 * The body of a successful answer, or its failure. The exit code says little:
 * it is 1 for good data beside a GraphQL error, and 0 for a proxy's login page.
 */
const readBody = (
  target: ForgeHost,
  result: ProcessResult,
  now: number,
): Either.Either<Reply & { readonly json: Option.Option<unknown> }, SourceFailure> => {
  const { tool, host } = target
  const reply = parseReply(result.stdout)
  if (reply === undefined) {
    return Either.left(
      result.exitCode === 0
        ? unreadable(`${tool} não mostrou uma resposta HTTP de ${host}: ${excerpt(result.stdout)}`)
        : failure(lacksLogin(target, result) ? "autenticacao" : "indisponivel", describeExit(tool, result)),
    )
  }
  const { status, body } = reply
  const json = decodeJson(status === 204 ? "null" : body)
  const message = `${tool}: ${host} respondeu HTTP ${status}: ${excerpt(body.trim() || result.stderr)}`
  const reason = `http_${status}`
  if (isRateLimited(reply, Option.getOrUndefined(json))) {
    return Either.left(failure("limite_de_taxa", message, { reason, retryAt: retryTime(reply, now) }))
  }
  if (status >= 300) return Either.left(failure(classOfStatus[status] ?? "indisponivel", message, { reason }))
  return Either.right({ ...reply, json })
}

export const readJson = (
  target: ForgeHost,
  result: ProcessResult,
  now: number,
): Either.Either<unknown, SourceFailure> =>
  Either.flatMap(readBody(target, result, now), ({ json, body }) =>
    Either.fromOption(json, () =>
      unreadable(`${target.tool}: a resposta de ${target.host} não é JSON: ${excerpt(body.trim() || result.stderr)}`),
    ),
  )

/** Text has no syntax that would show a cut or a login page, so here the exit code and the content type count. */
export const readText = (target: ForgeHost, result: ProcessResult, now: number): Either.Either<string, SourceFailure> =>
  Either.flatMap(readBody(target, result, now), ({ headers, body }) => {
    if (result.exitCode !== 0) return Either.left(failure("indisponivel", describeExit(target.tool, result)))
    return headers.get("content-type")?.startsWith("text/html")
      ? Either.left(
          failure("indisponivel", `${target.tool}: ${target.host} respondeu com uma página: ${excerpt(body)}`),
        )
      : Either.right(body)
  })
