import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import type { Question } from "../domain/questions/question.ts"
import type { QuestionQuery } from "../domain/waves/refs.ts"
import { type Database, write } from "../store/db/database.ts"
import { resolveQuestion } from "../store/questions/questions.ts"
import { findStory } from "../store/waves/stories.ts"
import { storableText } from "./storable-text.ts"

/** Resolves an open question, with an answer or without one. */
export const answerQuestion = (
  { story, number }: QuestionQuery,
  typed: string | undefined,
): Effect.Effect<Question, OrqError, Database> =>
  Effect.flatMap(storableText(typed), (answer) =>
    write(Effect.flatMap(findStory(story), (found) => resolveQuestion(found, number, answer))),
  )
