import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { messageOf } from "../../../domain/errors.ts"
import { maybe } from "../../../domain/schema.ts"
import {
  type FailureClass,
  failure,
  type SourceFailure,
  timedOut,
  unreadable,
} from "../../../domain/sources/source-failure.ts"
import { excerpt } from "../../../domain/text.ts"
import { formatDuration } from "../../../domain/time.ts"
import type { HostSettings } from "../../../system/settings.ts"
import { type HttpReply, post } from "../../http.ts"
import { Credentials } from "../../secrets.ts"

const patience = Duration.seconds(30)

const Answer = Schema.Struct({
  data: Schema.optional(Schema.Unknown),
  errors: maybe(
    Schema.Array(
      Schema.Struct({
        message: Schema.String,
        extensions: maybe(Schema.Struct({ code: maybe(Schema.String), type: maybe(Schema.String) })),
      }),
    ),
  ),
})
const decodeAnswer = Schema.decodeUnknownOption(Schema.parseJson(Answer))

/** By an error's `type` or `code`, else by the status: a rate limit comes as HTTP 400. */
const classes: Readonly<Record<string, FailureClass>> = {
  "authentication error": "autenticacao",
  AUTHENTICATION_ERROR: "autenticacao",
  401: "autenticacao",
  ratelimited: "limite_de_taxa",
  RATELIMITED: "limite_de_taxa",
  429: "limite_de_taxa",
  forbidden: "proibido",
  "invalid input": "proibido",
  INPUT_ERROR: "proibido",
  "user error": "proibido",
}

const resetOf = (headers: HttpReply["headers"], now: number): number | undefined => {
  const seconds = Number(headers.get("retry-after"))
  if (seconds > 0) return now + seconds * 1000
  const exhausted = ["complexity", "requests"].find((kind) => headers.get(`x-ratelimit-${kind}-remaining`) === "0")
  return Number(headers.get(`x-ratelimit-${exhausted ?? "requests"}-reset`)) || undefined
}

const refusal = ({ status, headers, body }: HttpReply, now: number): SourceFailure => {
  const answer = Option.getOrUndefined(decodeAnswer(body))
  const [{ message, extensions } = { message: `HTTP ${status}: ${body}`, extensions: null }] = answer?.errors ?? []
  const stated = classes[extensions?.type ?? ""] ?? classes[extensions?.code ?? ""] ?? classes[status] ?? "indisponivel"
  const kind = stated === "proibido" && /^Entity not found/i.test(message) ? "nao_encontrado" : stated
  return failure(kind, `linear: ${excerpt(message)}`, {
    retryAt: kind === "limite_de_taxa" ? resetOf(headers, now) : undefined,
  })
}

/** The key travels in the clear only within this machine. */
const isSafeEndpoint = (url: string): boolean =>
  /^(https:\/\/|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?(\/|$))/.test(url)

export type Request = <A, I>(
  query: string,
  variables: object,
  data: Schema.Schema<A, I>,
) => Effect.Effect<A, SourceFailure>

/** Fetch wraps the failure of a connection, and again that of a proxy. */
const rootCause = (thrown: unknown): unknown =>
  thrown instanceof Error && thrown.cause !== undefined ? rootCause(thrown.cause) : thrown

/** Linear's GraphQL API. It keeps no cache and no suspension. */
export const linearClient =
  (settings: HostSettings): Request =>
  (query, variables, data) =>
    Effect.gen(function* () {
      const endpoint = settings.value("ORQ_LINEAR_URL") ?? "https://api.linear.app/graphql"
      const key = ((yield* Credentials).LINEAR_API_KEY ?? settings.env.LINEAR_API_KEY)?.trim()
      // Not a refusal, so it suspends nothing: it is over as soon as someone configures the key.
      if (!key) {
        const advice = "declare-a em `segredos`, no projetos.yaml, ou no ambiente"
        return yield* failure("ferramenta_ausente", `LINEAR_API_KEY não está configurada: ${advice}`)
      }
      if (!/^[ -~]+$/.test(key)) return yield* failure("autenticacao", "LINEAR_API_KEY tem caracteres inválidos")
      if (!isSafeEndpoint(endpoint)) return yield* failure("indisponivel", "ORQ_LINEAR_URL precisa ser https ou local")

      const headers = { "content-type": "application/json", authorization: key }
      const reply = yield* Effect.tryPromise({
        try: (signal) => post(endpoint, { headers, body: JSON.stringify({ query, variables }), signal }, settings.env),
        catch: (thrown) => failure("indisponivel", `linear: ${excerpt(messageOf(rootCause(thrown)))}`),
      }).pipe(
        Effect.timeoutFail({
          duration: patience,
          onTimeout: () => timedOut(`o Linear não respondeu em ${formatDuration(patience)}`),
        }),
      )
      const answer = Option.getOrUndefined(decodeAnswer(reply.body))
      const shown = reply.body.replaceAll(key, "[segredo]")
      if (reply.status >= 300 || answer?.errors?.length) {
        return yield* refusal({ ...reply, body: shown }, yield* Clock.currentTimeMillis)
      }
      return yield* Either.mapLeft(Schema.decodeUnknownEither(data)(answer?.data), () =>
        unreadable(`linear: resposta inesperada: ${excerpt(shown)}`),
      )
    })
