import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { type Answer, maxAnswerBytes } from "../domain/questions/answer.ts"
import type { Question } from "../domain/questions/question.ts"
import type { QuestionQuery } from "../domain/waves/refs.ts"
import { skipNoticeToResolver } from "../store/attention/notices.ts"
import { type Database, write } from "../store/db/database.ts"
import { recordAnswer, resolveQuestion } from "../store/questions/answers.ts"
import { findStory } from "../store/waves/stories.ts"
import { storableFreeText, storableText } from "./storable-text.ts"

type Outcome = Effect.Effect<Question, OrqError, Database>

/** Records an option, a text or both. It may be done again until the question is resolved. */
export const answerQuestion = ({ story, number }: QuestionQuery, answer: Answer): Outcome =>
  Effect.flatMap(storableFreeText(answer.text ?? "", { maxBytes: maxAnswerBytes, keepsReturns: true }), (text) =>
    write(Effect.flatMap(findStory(story), (found) => recordAnswer(found, number, { ...answer, text }))),
  )

/** Closes a question, answered or not. A text replaces that of its answer. */
export const resolve = ({ story, number }: QuestionQuery, typed: string | undefined): Outcome =>
  Effect.flatMap(storableText(typed), (answer) =>
    findStory(story).pipe(
      Effect.flatMap((found) => resolveQuestion(found, number, answer)),
      Effect.tap(skipNoticeToResolver),
      write,
    ),
  )
