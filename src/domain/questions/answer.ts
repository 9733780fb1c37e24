import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "../errors.ts"
import { key, NullableInt, NullableString } from "../schema.ts"
import { excerpt, quoted, shellWord } from "../text.ts"
import { Timestamp } from "../time.ts"
import type { Question, QuestionOption } from "./question.ts"

export const maxAnswerBytes = 8 * 1024

/** Signs for the person at this machine, who has no login. */
export const localPerson = "local"

/** Signs an answer that the coordinator heard in its own conversation, and so needs no notice of. */
export const relayedInChat = "chat"

export interface Answer {
  readonly optionId?: number | undefined
  readonly text?: string | undefined
  /** A web user's name, `localPerson` or `relayedInChat`. */
  readonly by: string
}

/** One of the answers that a question has had. */
export const PastAnswer = Schema.Struct({
  at: key("em", Timestamp),
  by: key("por", Schema.String),
  optionId: key("opcao", NullableInt),
  optionTitle: key("titulo_opcao", NullableString),
  text: key("texto", NullableString),
})
export type PastAnswer = typeof PastAnswer.Type

/** The options of a file or a validation are all that may be answered. Those of the motor's agent are suggestions. */
export const needsOption = ({ options, slug, kind }: Question): boolean =>
  options.length > 0 && (slug !== null || kind === "validacao")

export const chosenOption = ({ options, optionId }: Question): QuestionOption | undefined =>
  options.find(({ id }) => id === optionId)

/** The option that an answer picks, if the question takes that answer. */
export const checkAnswer = (question: Question, { optionId, text }: Answer): Parsed<QuestionOption | undefined> => {
  const { id, options } = question
  const listed = options.map((option) => `${option.id} ${quoted(excerpt(option.title, 60))}`).join(", ")
  const choices = options.length > 0 ? `as opções são ${listed}` : "responda com um texto"
  if (optionId !== undefined) {
    const option = chosenOption({ ...question, optionId })
    return option ? Either.right(option) : invalid(`${id} não tem a opção ${optionId}`, choices)
  }
  if (needsOption(question)) return invalid(`${id} pede a escolha de uma opção`, choices)
  return text ? Either.right(undefined) : invalid("a resposta está vazia", choices)
}

/** `opção 2 (Não autorizo)`, if one was chosen. */
export const choiceLabel = (question: Question): string | null => {
  if (question.optionId === null) return null
  const option = chosenOption(question)
  return `opção ${question.optionId}${option ? ` (${option.title})` : ""}`
}

/** The answer's own words. Resolving a question that had none stores the choice's label in their place. */
export const answerText = (question: Question): string | null =>
  question.answer === choiceLabel(question) ? null : question.answer

/** What a person at a shell runs to answer. */
export const answerCommand = ({ key, options }: Question): string =>
  options.length > 0
    ? `orq pend responder ${shellWord(key)} --opcao <n> --avisar`
    : `orq pend resolver ${shellWord(key)} --resposta '…'`
