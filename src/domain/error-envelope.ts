import * as Schema from "effect/Schema"

/** What a failed command prints on stderr in JSON mode. */
export const ErrorEnvelope = Schema.Struct({
  error: Schema.Struct({
    code: Schema.String,
    cause: Schema.optional(Schema.String),
    recovery: Schema.optional(Schema.String),
  }),
})
export type ErrorEnvelope = typeof ErrorEnvelope.Type
