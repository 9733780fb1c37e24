import { answerText, choiceLabel, chosenOption } from "../questions/answer.ts"
import type { Question } from "../questions/question.ts"
import { excerpt } from "../text.ts"

/** Up to here, a list or a notification can show the whole question. */
const maxWholeLength = 300
const maxHeadlineLength = 200

/** A long question is listed by its last sentence that asks something, or else by its start, and kept whole as detail. */
export const splitQuestion = (asked: string): { readonly text: string; readonly detail?: string } => {
  const whole = asked.trim()
  if (whole.length <= maxWholeLength) return { text: whole }
  const sentences = whole.split(/\n+|(?<=[.?!])\s+/).map((each) => each.replace(/^[\s#>*-]+|\*+$/g, ""))
  const headline = sentences.findLast((each) => /\p{L}.*\?$/u.test(each)) ?? whole.replace(/^#+\s*/, "")
  return { text: excerpt(headline, maxHeadlineLength), detail: `${whole}\n` }
}

/** An option is spelt out, since the agent may not remember offering it. Empty if there is no answer. */
export const answerInFull = (question: Question): string => {
  const choice = [choiceLabel(question), chosenOption(question)?.description].filter(Boolean).join(": ")
  return [choice, answerText(question)].filter(Boolean).join("\n\n")
}
