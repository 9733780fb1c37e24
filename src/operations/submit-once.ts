// A double tap, or a browser that sends a form again, must record one thing. Run these one at a time.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { maxMessageBytes } from "../domain/messages/message.ts"
import { type Answer, answerText, maxAnswerBytes } from "../domain/questions/answer.ts"
import { isWithin } from "../domain/time.ts"
import type { StoryRef } from "../domain/waves/refs.ts"
import { openQuestions } from "../domain/waves/story.ts"
import { type Database, read } from "../store/db/database.ts"
import { factsOf } from "../store/motor/facts.ts"
import { findQuestion } from "../store/questions/questions.ts"
import { getStory } from "../store/waves/stories.ts"
import { getOpenWave } from "../store/waves/waves.ts"
import { answerQuestion } from "./answer-question.ts"
import { sendMessage } from "./messages.ts"
import { redoStory } from "./redo-story.ts"
import { storableFreeText, storableText } from "./storable-text.ts"

type Outcome = Effect.Effect<void, OrqError, Database>

/** Does nothing if this is already the question's answer, even if it has been resolved since, as the motor does at once. */
export const answerOnce = (story: StoryRef, number: number, answer: Answer): Outcome =>
  Effect.gen(function* () {
    const current = yield* read(findQuestion(story, number))
    const text = yield* storableFreeText(answer.text ?? "", { maxBytes: maxAnswerBytes, keepsReturns: true })
    const isRepeat =
      current.answeredAt !== null &&
      current.answeredBy === answer.by &&
      current.optionId === (answer.optionId ?? null) &&
      (answerText(current) ?? "") === text
    if (!isRepeat) yield* answerQuestion({ story, number }, answer)
  })

/** Does nothing if the same person has just sent this text to the wave. */
export const sendOnce = (waveId: number, typed: string, by: string): Outcome =>
  Effect.gen(function* () {
    const [last] = (yield* read(getOpenWave(waveId))).messages
    const text = yield* storableFreeText(typed, { maxBytes: maxMessageBytes })
    const now = yield* Clock.currentTimeMillis
    const isRepeat = last?.sentBy === by && last.text === text && isWithin("10 seconds", last.sentAt, now)
    if (!isRepeat) yield* sendMessage(waveId, typed, by)
  })

/** Does nothing if this is already the story's last request, and nothing keeps the motor from it. */
export const redoOnce = (ref: StoryRef, typed: string): Outcome =>
  Effect.gen(function* () {
    const { story, causes, work } = yield* read(Effect.flatMap(getStory(ref), factsOf))
    const last = causes.at(-1)
    const isRepeat = last?.kind === "pedido" && !last.handled && last.text === (yield* storableText(typed))
    const isHeld = story.cancelled || work?.takenOver || openQuestions(story).length > 0
    if (!isRepeat || isHeld) yield* redoStory(ref, typed)
  })
