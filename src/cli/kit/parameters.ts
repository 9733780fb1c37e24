import * as Args from "@effect/cli/Args"
import type * as HelpDoc from "@effect/cli/HelpDoc"
import * as Options from "@effect/cli/Options"
import * as ValidationError from "@effect/cli/ValidationError"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { invalid, type Parsed, problem } from "../../domain/errors.ts"
import { asRefusal, unquote } from "./parser.ts"
import { commaSeparated, orNone, type Value } from "./values.ts"

export interface FlagStyle {
  /** A letter that may stand for the flag, as in `-f`. */
  readonly short?: string
  readonly hidden?: boolean
  /** Also takes the words that follow it, as in `--issues 1 2 3`. */
  readonly greedy?: boolean
}

/** What the normaliser and the Portuguese help need to know about a parameter. The library keeps its own private. */
export interface ParameterInfo extends FlagStyle {
  readonly kind: "flag" | "argument"
  readonly name: string
  readonly help: string
  /** Undefined for a flag that takes no value. */
  readonly value: Omit<Value<unknown>, "parse"> | undefined
  readonly required?: boolean
  readonly repeats?: boolean
  readonly fallback?: string
}

/** One of the library's `Options` or `Args`, with its description. */
export type Parameter<A> = (Options.Options<A> | Args.Args<A>) & { readonly spec: ParameterInfo }

/** Puts the parameter's name before a value's error. */
const naming = <A>({ kind, name }: ParameterInfo, parsed: Parsed<A>): Parsed<A> =>
  Either.mapLeft(parsed, ({ code, message, recovery }) =>
    problem(code, `${kind === "flag" ? `--${name}` : `<${name}>`}: ${message}`, recovery),
  )

const checked = <A>(parsed: Parsed<A>): Either.Either<A, HelpDoc.HelpDoc> => Either.mapLeft(parsed, asRefusal)

const textOption = (name: string): Options.Options<string> => Options.map(Options.text(name), unquote)

const textArgument = (name: string): Args.Args<string> => Args.map(Args.text({ name }), unquote)

const option = <Typed, A>(
  spec: ParameterInfo,
  typed: Options.Options<Typed>,
  read: (typed: Typed) => Parsed<A>,
): Parameter<A> =>
  Object.assign(
    Options.mapEffect(typed, (words) => Either.mapLeft(checked(read(words)), ValidationError.invalidValue)),
    { spec },
  )

const positional = <Typed, A>(
  spec: ParameterInfo,
  typed: Args.Args<Typed>,
  read: (typed: Typed) => Parsed<A>,
): Parameter<A> =>
  Object.assign(
    Args.mapEffect(typed, (words) => checked(read(words))),
    { spec },
  )

/** Reads a word that may be absent. */
const oneWord =
  <A, B>(spec: ParameterInfo, { parse }: Value<A>, onNone: () => Parsed<B>) =>
  (word: Option.Option<string>): Parsed<A | B> =>
    Option.isSome(word) ? naming(spec, parse(word.value)) : onNone()

const absent = (): Parsed<undefined> => Either.right(undefined)

const missing = ({ kind, name, value }: ParameterInfo): Parsed<never> =>
  invalid(kind === "flag" ? `falta --${name} ${value?.placeholder}` : `falta o argumento <${name}>`)

export const toggle = (name: string, help: string, style?: FlagStyle): Parameter<boolean> =>
  option({ ...style, kind: "flag", name, help, value: undefined }, Options.boolean(name), Either.right)

export const flag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Parameter<A | undefined> => {
  const spec: ParameterInfo = { ...style, kind: "flag", name, help, value }
  return option(spec, Options.optional(textOption(name)), oneWord(spec, value, absent))
}

export const requiredFlag = <A>(name: string, value: Value<A>, help: string, style?: FlagStyle): Parameter<A> => {
  const spec: ParameterInfo = { ...style, kind: "flag", name, help, value, required: true }
  return option(
    spec,
    Options.optional(textOption(name)),
    oneWord(spec, value, () => missing(spec)),
  )
}

/** The fallback is written as a person would type it. */
export const flagOr = <A>(name: string, value: Value<A>, fallback: string, help: string): Parameter<A> => {
  const spec: ParameterInfo = { kind: "flag", name, help, value, fallback }
  return option(spec, Options.withDefault(textOption(name), fallback), (word) => naming(spec, value.parse(word)))
}

export interface ListStyle extends FlagStyle {
  /** Refuses a flag that names nothing, where `--flag "$UNSET"` must not be taken for no flag. */
  readonly neverEmpty?: boolean
}

/** Repeats, and splits on commas. */
export const listFlag = <A>(
  name: string,
  value: Value<A>,
  help: string,
  { neverEmpty, ...style }: ListStyle = {},
): Parameter<ReadonlyArray<A>> => {
  const spec: ParameterInfo = { ...style, kind: "flag", name, help, value, repeats: true }
  const { parse } = orNone(commaSeparated(value))
  return option(spec, Options.repeated(Options.text(name)), (words) =>
    Either.flatMap(naming(spec, Either.all(words.map((word) => parse(unquote(word))))), (lists) => {
      const items = lists.flatMap((list) => list ?? [])
      return neverEmpty && words.length > 0 && items.length === 0
        ? invalid(`--${name}: a lista está vazia`)
        : Either.right(items)
    }),
  )
}

/** Arguments are taken in the order in which they are declared. */
export const argument = <A>(name: string, value: Value<A>, help: string): Parameter<A> => {
  const spec: ParameterInfo = { kind: "argument", name, help, value, required: true }
  return positional(
    spec,
    Args.optional(textArgument(name)),
    oneWord(spec, value, () => missing(spec)),
  )
}

export const optionalArgument = <A>(name: string, value: Value<A>, help: string): Parameter<A | undefined> => {
  const spec: ParameterInfo = { kind: "argument", name, help, value }
  return positional(spec, Args.optional(textArgument(name)), oneWord(spec, value, absent))
}

/** The rest of the words; at least one. */
export const argumentList = <A>(name: string, value: Value<A>, help: string): Parameter<ReadonlyArray<A>> => {
  const spec: ParameterInfo = { kind: "argument", name, help, value, required: true, repeats: true }
  return positional(spec, Args.repeated(textArgument(name)), (words) =>
    words.length === 0 ? missing(spec) : naming(spec, Either.all(words.map(value.parse))),
  )
}
