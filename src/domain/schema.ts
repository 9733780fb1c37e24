import * as Either from "effect/Either"
import * as Schema from "effect/Schema"

/** A field that is English in the code and goes by `name` in JSON. */
export const key = <const Name extends string, S extends Schema.Schema.All>(name: Name, schema: S) =>
  Schema.propertySignature(schema).pipe(Schema.fromKey(name))

/** Like `key`, for a field that JSON leaves out when it has no value. */
export const optionalKey = <const Name extends string, S extends Schema.Schema.All>(name: Name, schema: S) =>
  Schema.optional(schema).pipe(Schema.fromKey(name))

/** A field of another program's answer, in which null and absence mean the same. */
export const maybe = <A, I>(
  schema: Schema.Schema<A, I>,
): Schema.optionalWith<Schema.Schema<A, I>, { nullable: true }> => Schema.optionalWith(schema, { nullable: true })

/** Reads what it does not recognise as null: other versions of orq write to the same database. */
export const orNull = <A, I>(schema: Schema.Schema<A, I>): Schema.Schema<A | null, I | null> =>
  Schema.NullOr(schema).annotations({ decodingFallback: () => Either.right(null) })

export const NullableString = Schema.NullOr(Schema.String)
export const NullableInt = Schema.NullOr(Schema.Int)
export const Strings = Schema.Array(Schema.String)

/** SQLite's booleans. */
export const Flag = Schema.transform(Schema.Number, Schema.Boolean, { decode: (n) => n !== 0, encode: Number })
