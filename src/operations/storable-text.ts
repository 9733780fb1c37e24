import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { type FreeTextRules, parseFreeText, parseText } from "../domain/text.ts"
import { redactor } from "../system/redactor.ts"

/** What a person typed, checked and without its secrets. Operations do this themselves, so no caller can forget. */
export const storableText = (typed: string | undefined): Effect.Effect<string | undefined, OrqError> =>
  typed === undefined ? Effect.succeed(undefined) : Effect.flatMap(redactor, (redact) => parseText(redact(typed)))

export const storableFreeText = (typed: string, rules: FreeTextRules): Effect.Effect<string, OrqError> =>
  Effect.flatMap(redactor, (redact) => Effect.map(parseFreeText(typed, rules), redact))

export const storableNonEmptyText = (typed: string, maxBytes: number): Effect.Effect<string, OrqError> =>
  Effect.filterOrFail(
    storableFreeText(typed, { maxBytes }),
    (text) => text !== "",
    () => problem("uso", "o texto não pode ficar em branco"),
  )
