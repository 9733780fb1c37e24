import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { messageOf } from "../domain/errors.ts"
import { maybe } from "../domain/schema.ts"
import {
  type FailureClass,
  failure,
  type SourceFailure,
  timedOut,
  unreadable,
} from "../domain/sources/source-failure.ts"
import { excerpt } from "../domain/text.ts"
import { formatDuration } from "../domain/time.ts"
import { Settings } from "../system/settings.ts"
import { Credentials } from "./secrets.ts"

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
type Answer = typeof Answer.Type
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

const resetOf = (headers: Headers, now: number): number | undefined => {
  const seconds = Number(headers.get("retry-after"))
  if (seconds > 0) return now + seconds * 1000
  const exhausted = ["complexity", "requests"].find((kind) => headers.get(`x-ratelimit-${kind}-remaining`) === "0")
  return Number(headers.get(`x-ratelimit-${exhausted ?? "requests"}-reset`)) || undefined
}

const refusal = (
  { status, headers }: Response,
  answer: Answer | undefined,
  body: string,
  now: number,
): SourceFailure => {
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

/** Linear's GraphQL API. It keeps no cache and no suspension. */
export class Linear extends Effect.Service<Linear>()("Linear", {
  effect: Effect.map(Settings, (settings) => {
    const endpoint = settings.value("ORQ_LINEAR_URL") ?? "https://api.linear.app/graphql"

    const request = <A, I>(
      query: string,
      variables: object,
      data: Schema.Schema<A, I>,
    ): Effect.Effect<A, SourceFailure> =>
      Effect.gen(function* () {
        const key = ((yield* Credentials).LINEAR_API_KEY ?? settings.env.LINEAR_API_KEY)?.trim()
        // Not a refusal, so it suspends nothing: it is over as soon as someone configures the key.
        if (!key) {
          const advice = "declare-a em `segredos`, no projetos.yaml, ou no ambiente"
          return yield* failure("ferramenta_ausente", `LINEAR_API_KEY não está configurada: ${advice}`)
        }
        if (!/^[ -~]+$/.test(key)) return yield* failure("autenticacao", "LINEAR_API_KEY tem caracteres inválidos")
        if (!isSafeEndpoint(endpoint))
          return yield* failure("indisponivel", "ORQ_LINEAR_URL precisa ser https ou local")

        const [response, body] = yield* Effect.tryPromise({
          try: async (signal) => {
            const reply = await fetch(endpoint, {
              method: "POST",
              headers: { "content-type": "application/json", authorization: key },
              body: JSON.stringify({ query, variables }),
              redirect: "error",
              signal,
            })
            return [reply, await reply.text()] as const
          },
          catch: (thrown) =>
            failure(
              "indisponivel",
              `linear: ${excerpt(messageOf((thrown instanceof Error && thrown.cause) || thrown))}`,
            ),
        }).pipe(
          Effect.timeoutFail({
            duration: patience,
            onTimeout: () => timedOut(`o Linear não respondeu em ${formatDuration(patience)}`),
          }),
        )
        const answer = Option.getOrUndefined(decodeAnswer(body))
        const shown = body.replaceAll(key, "[segredo]")
        if (!response.ok || answer?.errors?.length) {
          return yield* refusal(
            response,
            Option.getOrUndefined(decodeAnswer(shown)),
            shown,
            yield* Clock.currentTimeMillis,
          )
        }
        return yield* Either.mapLeft(Schema.decodeUnknownEither(data)(answer?.data), () =>
          unreadable(`linear: resposta inesperada: ${excerpt(shown)}`),
        )
      })

    return { request }
  }),
  dependencies: [Settings.Default],
}) {}
