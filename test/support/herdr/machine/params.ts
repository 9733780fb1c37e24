import { isObject, type Json, refuse } from "../protocol.ts"

type Guard<T> = (value: unknown) => value is T

export const text = (value: unknown): value is string => typeof value === "string"
export const flag = (value: unknown): value is boolean => typeof value === "boolean"
export const number = (value: unknown): value is number => typeof value === "number"
export const count = (value: unknown): value is number => number(value) && Number.isInteger(value) && value >= 0
export const textOrNull = (value: unknown): value is string | null => value === null || text(value)

export const oneOf =
  <const T>(...choices: T[]): Guard<T> =>
  (value): value is T =>
    choices.includes(value as T)

export const listOf =
  <T>(item: Guard<T>): Guard<T[]> =>
  (value): value is T[] =>
    Array.isArray(value) && value.every(item)

export const mapOf =
  <T>(item: Guard<T>): Guard<Record<string, T>> =>
  (value): value is Record<string, T> =>
    isObject(value) && Object.values(value).every(item)

/** Reads a request's fields as Herdr does: a wrong type is refused, `null` is absent, an unknown field is ignored. */
export class Params {
  readonly #fields: Json

  constructor(fields: unknown) {
    this.#fields = isObject(fields) ? fields : refuse("invalid_request", "expected an object")
  }

  optional<T>(name: string, accepts: Guard<T>): T | undefined {
    const value = this.#fields[name]
    if (value === undefined || value === null) return undefined
    return accepts(value) ? value : refuse("invalid_request", `invalid value for \`${name}\``)
  }

  required<T>(name: string, accepts: Guard<T>): T {
    return this.optional(name, accepts) ?? refuse("invalid_request", `missing field \`${name}\``)
  }

  nested(name: string): Params {
    return new Params(this.required(name, isObject))
  }
}
