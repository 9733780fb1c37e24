import * as Args from "@effect/cli/Args"
import * as Options from "@effect/cli/Options"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { problem } from "../../domain/errors.ts"
import { commaSeparated, orNone, type Value } from "./values.ts"

export interface FlagStyle {
  /** A letter that may stand for the flag, as in `-f`. */
  readonly short?: string
  readonly hidden?: boolean
  /** Also takes the words that follow it, as in `--issues 1 2 3`. */
  readonly greedy?: boolean
}

/** What help and the command-line reader need to know, kept on the parser that it describes. */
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

export type Flag<A> = Options.Options<A> & { readonly spec: Spec }
export type Argument<A> = Args.Args<A> & { readonly spec: Spec }

/** @effect/cli trims, drops or reinterprets some values, so each reaches it as a JSON string. */
export const shielded = (text: string): string => JSON.stringify(text)

/** The library's error channel holds only its own English help texts, so ours are thrown past it. */
const reading =
  <A>(name: string, { parse }: Value<A>) =>
  (word: string): A =>
    Either.getOrThrowWith(parse(String(JSON.parse(word))), ({ code, message, recovery }) =>
      problem(code, `${name}: ${message}`, recovery),
    )

const asFlag = <A>(parser: Options.Options<A>, spec: Omit<Spec, "kind">): Flag<A> =>
  Object.assign(Options.withDescription(parser, spec.help), { spec: { ...spec, kind: "flag" as const } })

const asArgument = <A>(parser: Args.Args<A>, spec: Omit<Spec, "kind">): Argument<A> =>
  Object.assign(parser, { spec: { ...spec, kind: "argument" as const } })

export const toggle = (name: string, help: string, style?: FlagStyle): Flag<boolean> =>
  asFlag(Options.boolean(name), { ...style, name, help, value: undefined })

export const requiredFlag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Flag<A> =>
  asFlag(Options.map(Options.text(name), reading(`--${name}`, value)), { ...style, name, help, value, required: true })

export const flag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Flag<A | undefined> => {
  const parser = Options.text(name).pipe(Options.optional, Options.map(Option.map(reading(`--${name}`, value))))
  return asFlag(Options.map(parser, Option.getOrUndefined), { ...style, name, help, value })
}

/** The fallback is written as a person would type it. */
export const flagOr = <A>(name: string, value: Value<A>, fallback: string, help: string): Flag<A> => {
  const parser = Options.withDefault(Options.text(name), shielded(fallback))
  return asFlag(Options.map(parser, reading(`--${name}`, value)), { name, help, value, fallback })
}

/** Repeats, and splits on commas. */
export const listFlag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Flag<ReadonlyArray<A>> => {
  const read = reading(`--${name}`, orNone(commaSeparated(value)))
  const parser = Options.map(Options.repeated(Options.text(name)), (words) => words.flatMap((word) => read(word) ?? []))
  return asFlag(parser, { ...style, name, help, value, repeats: true })
}

export const argument = <A>(name: string, value: Value<A>, help: string): Argument<A> =>
  asArgument(Args.map(Args.text({ name }), reading(`<${name}>`, value)), { name, help, value, required: true })

export const optionalArgument = <A>(name: string, value: Value<A>, help: string): Argument<A | undefined> => {
  const parser = Args.text({ name }).pipe(Args.optional, Args.map(Option.map(reading(`<${name}>`, value))))
  return asArgument(Args.map(parser, Option.getOrUndefined), { name, help, value })
}

/** The rest of the words; at least one. */
export const argumentList = <A>(name: string, value: Value<A>, help: string): Argument<ReadonlyArray<A>> => {
  const parser = Args.map(Args.repeated(Args.text({ name })), (words) => words.map(reading(`<${name}>`, value)))
  return asArgument(parser, { name, help, value, required: true, repeats: true })
}
