import * as Either from "effect/Either"
import { invalid, type Parsed, problem } from "../../domain/errors.ts"
import { commaSeparated, orNone, type Value } from "./values.ts"

export interface FlagStyle {
  /** A letter that may stand for the flag, as in `-f`. */
  readonly short?: string
  readonly hidden?: boolean
  /** Also takes the words that follow it, as in `--issues 1 2 3`. */
  readonly greedy?: boolean
}

/** What help, completions and the command-line reader need to know about a parameter. */
export interface Spec extends FlagStyle {
  readonly kind: "flag" | "argument"
  readonly name: string
  readonly help: string
  /** Undefined for a flag that takes no value. */
  readonly value: Omit<Value<unknown>, "parse"> | undefined
  readonly required?: boolean
  readonly repeats?: boolean
  readonly fallback?: string
}

export interface Parameter<A> {
  readonly spec: Spec
  /** From the words that were given for it, which may be none. */
  readonly read: (words: ReadonlyArray<string>) => Parsed<A>
}

const parameter = <A>(spec: Spec, read: Parameter<A>["read"]): Parameter<A> => {
  const label = spec.kind === "flag" ? `--${spec.name}` : `<${spec.name}>`
  const absent = spec.kind === "flag" ? `${label} ${spec.value?.placeholder}` : `o argumento ${label}`
  return {
    spec,
    read: (words) =>
      spec.required && words.length === 0
        ? invalid(`falta ${absent}`)
        : Either.mapLeft(read(words), ({ code, message, recovery }) => problem(code, `${label}: ${message}`, recovery)),
  }
}

/** The last word wins. */
const last =
  <A>({ parse }: Value<A>, fallback = "") =>
  (words: ReadonlyArray<string>): Parsed<A> =>
    parse(words.at(-1) ?? fallback)

const ifGiven =
  <A>(value: Value<A>) =>
  (words: ReadonlyArray<string>): Parsed<A | undefined> =>
    words.length === 0 ? Either.right(undefined) : last(value)(words)

export const toggle = (name: string, help: string, style?: FlagStyle): Parameter<boolean> =>
  parameter({ ...style, kind: "flag", name, help, value: undefined }, (words) => {
    const word = words.at(-1) ?? "false"
    return /^(true|false|1|0)$/.test(word) ? Either.right(word === "true" || word === "1") : invalid("não leva valor")
  })

export const flag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Parameter<A | undefined> =>
  parameter({ ...style, kind: "flag", name, help, value }, ifGiven(value))

export const requiredFlag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Parameter<A> =>
  parameter({ ...style, kind: "flag", name, help, value, required: true }, last(value))

/** The fallback is written as a person would type it. */
export const flagOr = <A>(name: string, value: Value<A>, fallback: string, help: string): Parameter<A> =>
  parameter({ kind: "flag", name, help, value, fallback }, last(value, fallback))

/** Repeats, and splits on commas. */
export const listFlag = <A>(
  name: string,
  value: Value<A>,
  help: string,
  style?: FlagStyle,
): Parameter<ReadonlyArray<A>> =>
  parameter({ ...style, kind: "flag", name, help, value, repeats: true }, (words) =>
    Either.map(Either.all(words.map(orNone(commaSeparated(value)).parse)), (lists) =>
      lists.flatMap((list) => list ?? []),
    ),
  )

export const argument = <A>(name: string, value: Value<A>, help: string): Parameter<A> =>
  parameter({ kind: "argument", name, help, value, required: true }, last(value))

export const optionalArgument = <A>(name: string, value: Value<A>, help: string): Parameter<A | undefined> =>
  parameter({ kind: "argument", name, help, value }, ifGiven(value))

/** The rest of the words; at least one. */
export const argumentList = <A>(name: string, value: Value<A>, help: string): Parameter<ReadonlyArray<A>> =>
  parameter({ kind: "argument", name, help, value, required: true, repeats: true }, (words) =>
    Either.all(words.map(value.parse)),
  )
