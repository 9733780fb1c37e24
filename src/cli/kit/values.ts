import type * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import type { MergeRequestRef } from "../../domain/deliveries/merge-request.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { invalid, type Parsed } from "../../domain/errors.ts"
import { nearest, parseLabel, parseNonBlank, parsePositive, parseSafe, parseText, quoted } from "../../domain/text.ts"
import { parseDuration } from "../../domain/time.ts"
import {
  parseProject,
  parseQuestionQuery,
  parseStoryQuery,
  type QuestionQuery,
  type StoryQuery,
} from "../../domain/waves/refs.ts"

/** A kind of value on the command line. */
export interface Value<A> {
  /** How help shows it. */
  readonly placeholder: string
  readonly parse: (text: string) => Parsed<A>
  /** Free text may even spell a flag. Any other value that does so was left out by mistake. */
  readonly free?: boolean
  /** A person's or an agent's own words, in which secrets are masked before a command sees them. */
  readonly masked?: boolean
}

export const text: Value<string> = { placeholder: "<texto>", parse: parseText, free: true, masked: true }
export const nonBlankText: Value<string> = { ...text, parse: parseNonBlank }
export const label: Value<string> = { placeholder: "<nome>", parse: parseLabel, masked: true }
export const id: Value<string> = { placeholder: "<id>", parse: parseSafe }
export const path: Value<string> = { placeholder: "<caminho>", parse: parseNonBlank }
export const project: Value<string> = { placeholder: "<slug>", parse: parseProject }
export const positive: Value<number> = { placeholder: "<n>", parse: parsePositive }
export const duration: Value<Duration.Duration> = { placeholder: "<duração>", parse: parseDuration }
export const storyRef: Value<StoryQuery> = { placeholder: "<ref>", parse: parseStoryQuery }
export const questionRef: Value<QuestionQuery> = { placeholder: "<ref>#P<n>", parse: parseQuestionQuery }
export const mergeRequestUrl: Value<MergeRequestRef> = { placeholder: "<url>", parse: parseMergeRequestUrl }

export const integer: Value<number> = {
  placeholder: "<n>",
  parse: (typed) =>
    /^[+-]?\d{1,15}$/.test(typed) ? Either.right(Number(typed)) : invalid(`${quoted(typed)} não é um inteiro`),
}

export const oneOf = <const A extends string>(choices: ReadonlyArray<A>): Value<A> => ({
  placeholder: choices.join("|"),
  parse: (typed) => {
    const choice = choices.find((each) => each === typed)
    if (choice !== undefined) return Either.right(choice)
    const meant = nearest(typed, choices)
    return invalid(`${quoted(typed)} não é um de ${choices.join(", ")}`, meant && `você quis dizer ${meant}?`)
  },
})

/** Blanks between the commas are dropped. */
export const commaSeparated = <A>({ placeholder, parse }: Value<A>): Value<ReadonlyArray<A>> => ({
  placeholder: `${placeholder},…`,
  parse: (typed) => {
    const items = typed
      .split(",")
      .map((item) => item.trim())
      .filter((item) => item !== "")
    return items.length === 0 ? invalid("a lista está vazia") : Either.all(items.map(parse))
  },
})

/** An empty value stands for none, as scripts pass it when a variable is unset. */
export const orNone = <A>(value: Value<A>): Value<A | undefined> => ({
  ...value,
  parse: (typed) => (typed === "" ? Either.right(undefined) : value.parse(typed)),
})
