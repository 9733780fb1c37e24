import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { maybe } from "../../domain/schema.ts"
import {
  type FailureClass,
  failure,
  isSystemic,
  type SourceFailure,
  unreadable,
} from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import type { ProcessResult } from "../../system/process.ts"
import type { HostSettings } from "../../system/settings.ts"
import type { Tools } from "../../system/tools.ts"
import { Credentials } from "../secrets.ts"
import { aimAt, type ForgeHost, withholdsToken } from "./environment.ts"
import { GraphqlError, readJson, readText } from "./reply.ts"

export type Request<A> = Effect.Effect<A, SourceFailure>
export type Reading<A> = Either.Either<A, SourceFailure>

export interface GraphqlAnswer {
  readonly data: Readonly<Record<string, unknown>>
  readonly errors: ReadonlyArray<GraphqlError>
}

/** Authenticated calls to one host. Values in an endpoint must be URL-encoded, since the clients expand `:name` there. */
export interface Api {
  readonly get: <A, I>(endpoint: string, schema: Schema.Schema<A, I>) => Request<A>
  readonly send: <A, I>(
    method: "POST" | "PUT" | "PATCH" | "DELETE",
    endpoint: string,
    body: object,
    schema: Schema.Schema<A, I>,
  ) => Request<A>
  /** Every page. */
  readonly list: <A, I>(endpoint: string, item: Schema.Schema<A, I>) => Request<ReadonlyArray<A>>
  readonly text: (endpoint: string) => Request<string>
  /** Fails on any error, except a nested field that the token may not read. */
  readonly graphql: <A, I>(query: string, variables: object, data: Schema.Schema<A, I>) => Request<A>
  /** Fails only if the whole query does. */
  readonly partialGraphql: (query: string, variables: object) => Request<GraphqlAnswer>
}

const pageSize = 100
export const maxPages = 50

export const decode = <A, I>(schema: Schema.Schema<A, I>, json: unknown): Reading<A> =>
  Either.mapLeft(Schema.decodeUnknownEither(schema)(json), (error) => {
    const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
    return unreadable(`resposta inesperada da forja: ${excerpt(`${issue?.path.join(".")} ${issue?.message}`)}`)
  })

/** Gives `fallback` when the forge says "not found" or "forbidden". An outage still fails. */
export const whenRefused =
  <const B>(fallback: B) =>
  <A>(request: Request<A>): Request<A | B> =>
    Effect.catchIf(
      request,
      (cause) => !isSystemic(cause.class),
      () => Effect.succeed(fallback),
    )

const classOfError: Readonly<Record<string, FailureClass>> = {
  NOT_FOUND: "nao_encontrado",
  FORBIDDEN: "proibido",
  INSUFFICIENT_SCOPES: "proibido",
  UNPROCESSABLE: "proibido",
}

export const graphqlFailure = (prefix: string, errors: ReadonlyArray<GraphqlError>): SourceFailure => {
  const reason = errors[0]?.type
  const words = excerpt(errors.map(({ message }) => message).join("; "))
  return failure(classOfError[reason ?? ""] ?? "indisponivel", `${prefix}: ${words}`, { reason })
}

const Answer = Schema.Struct({
  data: maybe(Schema.Record({ key: Schema.String, value: Schema.Unknown })),
  errors: maybe(Schema.Array(GraphqlError)),
})

const isHiddenField = ({ type, path = [] }: GraphqlError): boolean => type === "FORBIDDEN" && path.length > 2

/** gh prints no text that has colour codes without this flag, and older versions refuse the flag. */
const escapesFlag = "--allow-escape-sequences"

export const apiOf = (tools: Tools, settings: HostSettings, target: ForgeHost): Api => {
  const { tool, host } = target

  const run = (args: ReadonlyArray<string>, stdin?: string): Request<ProcessResult> =>
    Effect.flatMap(Credentials, (credentials) => {
      const aim = aimAt(settings, target)
      // Inside a repository, glab may take its host from the remote.
      return tools.run(tool, ["api", "-i", ...aim.args, ...args], {
        env: { ...credentials, ...aim.env },
        stdin,
        cwd: "/",
      })
    })

  const explained = (cause: SourceFailure): SourceFailure =>
    cause.class === "autenticacao" && withholdsToken(settings, target)
      ? failure(cause.class, `${cause.message} (o token do ambiente só vai a ${host} com ele em ORQ_FORJAS)`, {
          reason: cause.reason,
        })
      : cause

  const json = <A, I>(schema: Schema.Schema<A, I>, args: ReadonlyArray<string>, stdin?: string): Request<A> =>
    Effect.gen(function* () {
      const reply = readJson(target, yield* run(args, stdin), yield* Clock.currentTimeMillis)
      return yield* decode(schema, yield* Either.mapLeft(reply, explained))
    })

  const get: Api["get"] = (endpoint, schema) => json(schema, [endpoint])

  const send: Api["send"] = (method, endpoint, body, schema) =>
    json(schema, ["-X", method, "-H", "Content-Type: application/json", "--input", "-", endpoint], JSON.stringify(body))

  const list = <A, I>(endpoint: string, item: Schema.Schema<A, I>): Request<ReadonlyArray<A>> =>
    Effect.gen(function* () {
      const paged = `${endpoint}${endpoint.includes("?") ? "&" : "?"}per_page=${pageSize}`
      const items: Array<A> = []
      for (let page = 1; page <= maxPages; page++) {
        const found = yield* get(`${paged}&page=${page}`, Schema.Array(item))
        items.push(...found)
        if (found.length < pageSize) return items
      }
      return yield* failure("proibido", `${tool}: a lista ${endpoint} passa do limite de ${items.length} itens`)
    })

  const text: Api["text"] = (endpoint) =>
    Effect.gen(function* () {
      const plain = yield* run([endpoint])
      const result = plain.stderr.includes(escapesFlag) ? yield* run([escapesFlag, endpoint]) : plain
      return yield* Either.mapLeft(readText(target, result, yield* Clock.currentTimeMillis), explained)
    })

  const partialGraphql: Api["partialGraphql"] = (query, variables) =>
    Effect.flatMap(send("POST", "graphql", { query, variables }, Answer), ({ data, errors = [] }) => {
      if (data) return Effect.succeed({ data, errors })
      return errors.length > 0
        ? graphqlFailure(`${tool}: ${host} recusou a consulta`, errors)
        : unreadable(`${tool}: a resposta de ${host} não traz dados nem erros`)
    })

  const graphql: Api["graphql"] = (query, variables, schema) =>
    Effect.flatMap(partialGraphql(query, variables), ({ data, errors }) =>
      errors.every(isHiddenField) ? decode(schema, data) : Either.left(graphqlFailure(tool, errors)),
    )

  return { get, send, list, text, graphql, partialGraphql }
}
