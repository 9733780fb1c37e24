import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { failure, type SourceFailure, unreadable } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"

const Envelope = Schema.Struct({
  result: Schema.optional(Schema.Unknown),
  event: Schema.optional(Schema.String),
  error: Schema.optional(
    Schema.NullOr(Schema.Struct({ code: Schema.String, message: Schema.optional(Schema.String) })),
  ),
})
export type Envelope = typeof Envelope.Type

export const parseEnvelope: (line: string) => Option.Option<Envelope> = Schema.decodeUnknownOption(
  Schema.parseJson(Envelope),
)

/** The failure's `reason` is Herdr's own code, such as `pane_not_found`. */
export const refusalIn = ({ error }: Envelope): SourceFailure | undefined => {
  if (!error) return undefined
  const kind = error.code.endsWith("_not_found") ? "nao_encontrado" : "indisponivel"
  return failure(kind, excerpt(`herdr: ${error.code}: ${error.message ?? ""}`), { reason: error.code })
}

export const readResult = <A, I>(line: string, schema: Schema.Schema<A, I>): Either.Either<A, SourceFailure> => {
  const envelope = Option.getOrUndefined(parseEnvelope(line))
  const refusal = envelope && refusalIn(envelope)
  if (refusal) return Either.left(refusal)
  const result = envelope?.result === undefined ? Option.none() : Schema.decodeUnknownOption(schema)(envelope.result)
  return Either.fromOption(result, () => unreadable(`herdr: resposta inesperada: ${excerpt(line)}`))
}
