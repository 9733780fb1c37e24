import * as Effect from "effect/Effect"
import type { Question } from "../../../domain/questions/question.ts"
import { shellWord } from "../../../domain/text.ts"
import { openQuestions, type Story } from "../../../domain/waves/story.ts"
import { type Inline, warning } from "../../kit/doc.ts"
import type { Output } from "../../kit/output.ts"

const reminder = ({ key, state }: Question): Inline =>
  warning([
    `${key} ${state} e não resolvida; leia com \`orq pend ver ${shellWord(key)}\``,
    ` e resolva com \`orq pend resolver ${shellWord(key)}\``,
  ])

/** For stories that have just ended, whose questions would otherwise be forgotten. */
export const remindOfOpenQuestions = ({ note }: Output, stories: ReadonlyArray<Story>): Effect.Effect<void> => {
  const questions = stories.flatMap(openQuestions)
  return questions.length === 0 ? Effect.void : note(questions.map(reminder))
}
