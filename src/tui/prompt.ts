import * as Either from "effect/Either"
import type { Question } from "../domain/questions/question.ts"
import { textOf, typed } from "./draft.ts"
import { type Input, keyOf } from "./input.ts"
import type { Prompt, View } from "./model.ts"
import { takesText, wordingOf } from "./request.ts"
import { complain, type Transition } from "./transition.ts"

/** A longer question would be cut above the input. */
const longestInline = 200

/** The question being answered, if there is more to read of it than the prompt can hold. */
export const questionOnPage = ({ prompt }: View): Question | undefined => {
  if (prompt?.request._tag !== "Answer") return undefined
  const { question } = prompt.request
  return question.hasDetail || question.options.length > 0 || question.text.length > longestInline
    ? question
    : undefined
}

export const isTyping = ({ prompt, filter }: View): boolean =>
  prompt ? prompt.stage === "finish" && takesText(prompt.request) : filter?.isEditing === true

const showing = (view: View, prompt: Prompt | undefined): Transition => ({ view: { ...view, prompt } })

const sending = (view: View, prompt: Prompt): Transition => ({
  view: { ...view, prompt: undefined, sent: [...(view.sent ?? []), prompt] },
  action: { _tag: "Send", prompt },
})

const whileChoosing = (view: View, prompt: Prompt, key: string | undefined): Transition => {
  const { choices, cursor } = prompt
  const moveTo = (index: number): Transition =>
    showing(view, { ...prompt, cursor: Math.max(0, Math.min(index, choices.length - 1)) })
  const numbered = choices.findIndex(({ id }) => String(id) === key)
  if (numbered >= 0) return moveTo(numbered)
  if (key === "up" || key === "k") return moveTo((cursor ?? choices.length) - 1)
  if (key === "down" || key === "j") return moveTo((cursor ?? -1) + 1)
  if (key === "escape") return showing(view, undefined)
  if (key !== "enter") return { view }
  const chosen = cursor === undefined ? undefined : choices[cursor]
  return chosen
    ? showing(view, { ...prompt, request: chosen.request, stage: "finish" })
    : complain(view, "escolha uma opção, pelo número ou com as setas")
}

const goingBack = (view: View, prompt: Prompt): Transition =>
  showing(view, prompt.choices.length > 0 ? { ...prompt, stage: "choose" } : undefined)

/** Enter does not confirm: it is the key most often pressed twice. */
const whileConfirming = (view: View, prompt: Prompt, key = ""): Transition => {
  if (/^[sy]$/i.test(key)) return sending(view, prompt)
  return /^(n|escape)$/i.test(key) ? goingBack(view, prompt) : { view }
}

export const isTextOptional = ({ request }: Prompt): boolean =>
  request._tag === "Answer" && request.optionId !== undefined

const whileTyping = (view: View, prompt: Prompt, input: Input): Transition => {
  const key = input._tag === "Key" ? input.name : undefined
  if (key === "escape") return goingBack(view, prompt)
  if (key !== "enter") return showing(view, { ...prompt, draft: typed(prompt.draft, input) })
  return textOf(prompt.draft) === "" && !isTextOptional(prompt)
    ? complain(view, `escreva ${prompt.request._tag === "Answer" ? "a resposta" : "o texto"}, ou cancele com Esc`)
    : sending(view, prompt)
}

export const onPrompt = (view: View, prompt: Prompt, input: Input): Transition => {
  if (prompt.stage === "choose") return whileChoosing(view, prompt, keyOf(input))
  return takesText(prompt.request) ? whileTyping(view, prompt, input) : whileConfirming(view, prompt, keyOf(input))
}

/** Takes in what came of a sent prompt: what to tell, or why it failed. A failure keeps the screen and the typed text. */
export const settled = (view: View, prompt: Prompt, outcome: Either.Either<string, string>): View => {
  const sent = view.sent?.filter((each) => each !== prompt)
  if (Either.isRight(outcome)) return { ...view, sent, notice: { kind: "info", text: outcome.right } }
  const text = `${wordingOf(prompt.request).failure}: ${outcome.left}`
  const told: View = { ...view, sent, isLeaving: false, notice: { kind: "error", text } }
  if (!takesText(prompt.request)) return told
  return view.prompt || isTyping(view) ? { ...told, failed: [...(view.failed ?? []), prompt] } : { ...told, prompt }
}
