// The kinds of value that more than one of the YAML files has.
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import type { Parsed } from "../errors.ts"
import { parseLabel, parsePositive } from "../text.ts"

/** A field read by one of the command line's parsers. It may be written as a number, as in `ref: 215`. */
export const parsedBy = <A>(parse: (text: string) => Parsed<A>): Schema.Schema<A, string | number> =>
  Schema.transformOrFail(
    Schema.Union(Schema.String, Schema.Number),
    Schema.declare((_): _ is A => true),
    {
      decode: (typed, _, ast) =>
        Either.mapLeft(
          parse(String(typed)),
          ({ message, recovery }) => new ParseResult.Type(ast, typed, recovery ? `${message}; ${recovery}` : message),
        ),
      encode: (value, _, ast) => ParseResult.fail(new ParseResult.Forbidden(ast, value)),
    },
  )

export const Label = parsedBy(parseLabel)
export const Positive = parsedBy(parsePositive)

/** `True` and `FALSE` arrive as they were typed. */
export const Switch = Schema.transform(Schema.Unknown, Schema.Boolean, {
  strict: false,
  decode: (typed) => (Predicate.isString(typed) && /^(true|false)$/i.test(typed) ? /^t/i.test(typed) : typed),
  encode: (value) => value,
}).annotations({ jsonSchema: { type: "boolean" } })
