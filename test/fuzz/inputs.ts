import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect } from "vitest"
import { isSafe } from "../../src/domain/text.ts"

const seed = Number(process.env.ORQ_SEED ?? 1)
const numRuns = Number(process.env.ORQ_FUZZ_CASES ?? 50)

export const forAll = <A>(cases: fc.Arbitrary<A>, check: (value: A) => void) =>
  fc.assert(
    fc.property(cases, (value) => void check(value)),
    { seed, numRuns },
  )

const awkward = [
  ..." \t\r\n\0\"'`\\/#?%@:.,=-_*&!|<>[]{}0é",
  ...["\r\n", "\u001b[2J", "\u00a0", "\u200b", "\u202e", "\u2028", "\ufeff", "\ud83c", "🎉", "..", "%2F", "%00", "%2e"],
  ...["__proto__", "constructor", "toString", "1e999", "9007199254740993", "---\n", "```", "null"],
]

const piece = fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...awkward) }, fc.string({ unit: "binary" }))

export const noise = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""))

const edit = fc.record({ at: fc.noBias(fc.nat(9999)), cut: fc.nat(3), put: fc.oneof(piece, fc.constant("")) })

/** A good input with a few edits, which gets much further into a parser than noise does. */
const damaged = (good: fc.Arbitrary<string>) =>
  fc.tuple(good, fc.array(edit, { maxLength: 3 })).map(([text, edits]) =>
    edits.reduce((rest, { at, cut, put }) => {
      const start = at % (rest.length + 1)
      return rest.slice(0, start) + put + rest.slice(start + cut)
    }, text),
  )

/** A good input with a long run of something in it, on which a pattern that backtracks badly would never end. */
const stretched = (good: fc.Arbitrary<string>) =>
  fc.tuple(good, edit).map(([text, { at, put }]) => {
    const start = at % (text.length + 1)
    return text.slice(0, start) + put.repeat(100) + text.slice(start)
  })

export const around = (good: fc.Arbitrary<string>) =>
  fc.oneof({ weight: 6, arbitrary: damaged(good) }, stretched(good), noise)

/** Any JSON value, with the names and numbers that JavaScript treats specially. */
const anyJson = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  noise,
  fc.constantFrom(-1, 0.5, 1e308, "constructor", { toString: 1, valueOf: 1 }, [{ toString: null }]),
)

const pathsIn = (value: unknown): string[][] =>
  typeof value === "object" && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsIn(inner).map((path) => [key, ...path])])
    : []

/** The object as JSON, with any other value in one of its fields, however deep. */
export const withWrongField = (good: object) =>
  fc.tuple(fc.constantFrom(...pathsIn(good)), anyJson).map(([path, value]) => {
    const copy = structuredClone(good)
    path.slice(0, -1).reduce((inner, key) => inner[key], copy)[path.at(-1)] = value
    return JSON.stringify(copy)
  })

/** The value, or undefined for a refusal, which must be a usage error that is safe to print. */
export function accepted<A>(parsed: Either.Either<A, { message: string }>) {
  if (Either.isRight(parsed)) return parsed.right
  expect(parsed.left).toMatchObject({ _tag: "OrqError", code: "uso" })
  expect(parsed.left.message).toSatisfy(isSafe)
  return undefined
}
