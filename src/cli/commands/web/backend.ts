import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { isWithin } from "../../../domain/time.ts"
import { storyOfKey } from "../../../domain/waves/refs.ts"
import { redoStory } from "../../../operations/redo-story.ts"
import { answerOnce, sendOnce } from "../../../operations/submit-once.ts"
import { readCircumstances } from "../../../store/attention/circumstances.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database } from "../../../store/db/database.ts"
import { pageOf } from "../../../store/db/paging.ts"
import { readReport } from "../../../store/motor/report.ts"
import { switchMotor } from "../../../store/motor/state.ts"
import { readPastAnswers } from "../../../store/questions/answers.ts"
import { findQuestion, readDetail, resolvedQuestions } from "../../../store/questions/questions.ts"
import { currentSnapshot, readSnapshot } from "../../../store/snapshot.ts"
import { readPulse } from "../../../store/sources/pulse.ts"
import { readSpecContent } from "../../../store/specs/files.ts"
import { eventsOfWave } from "../../../store/waves/journal.ts"
import { getStory } from "../../../store/waves/stories.ts"
import { getWave } from "../../../store/waves/waves.ts"
import { onFile } from "../../../system/files.ts"
import { readLogTail, sizeOf } from "../../../system/log-tail.ts"
import { redactor } from "../../../system/redactor.ts"
import { storyLogFile } from "../../../system/story-log.ts"
import { issueToken, isValidToken } from "../../../system/web/login.ts"
import type { Backend } from "../../../web/backend.ts"

/** The controllers' own snapshot keeps the times of its reading, which a page that shows ages cannot use for long. */
const recentSnapshot = Effect.gen(function* () {
  const shared = yield* currentSnapshot
  const isRecent = isWithin("5 seconds", shared.generatedAt, yield* Clock.currentTimeMillis)
  return isRecent ? shared : yield* readSnapshot({ includeClosed: false })
})

export const makeBackend: Effect.Effect<Backend, never, Database | Changes> = Effect.gen(function* () {
  const { read, write, stateDir, ensureWritable } = yield* Database
  const context = yield* Effect.context<Database>()
  const redact = yield* redactor
  const turn = yield* Effect.makeSemaphore(1)
  const inTurn = <A, E>(operation: Effect.Effect<A, E, Database>): Effect.Effect<A, E> =>
    turn.withPermits(1)(Effect.provide(operation, context))

  return {
    snapshot: read(recentSnapshot),
    question: (ref, number) =>
      read(
        Effect.flatMap(findQuestion(ref, number), (question) =>
          Effect.all({
            question: Effect.succeed(question),
            story: getStory(ref),
            detail: readDetail(question),
            answers: readPastAnswers(question),
          }),
        ),
      ),
    resolvedQuestions: (page, size) => read(pageOf(resolvedQuestions, page, size)),
    story: (ref) =>
      read(
        Effect.gen(function* () {
          const story = yield* getStory(ref)
          return { story, circumstances: yield* Effect.flatMap(getWave(story.waveId), readCircumstances) }
        }),
      ),
    spec: (story, sha) => read(readSpecContent(story, sha)),
    wave: (id) => read(getWave(id)),
    diary: (waveId, page, size) => read(pageOf(eventsOfWave(waveId), page, size)),
    report: (waveId) => read(readReport({ waveId })),
    logTail: (story, maxBytes) => Effect.map(readLogTail(storyLogFile(stateDir, story), maxBytes), redact),
    ensureWritable,

    changes: (yield* Changes).any,
    marks: Effect.flatMap(read(Effect.zip(readPulse, currentSnapshot)), ([{ news }, { motor }]) => {
      const files = motor.stories.flatMap(({ story, step }) => (step ? storyLogFile(stateDir, storyOfKey(story)) : []))
      return onFile(stateDir, () => ({ data: news, logs: files.map(sizeOf).join() }))
    }),

    answer: (story, number, answer) => inTurn(answerOnce(story, number, answer)),
    sendMessage: (waveId, text, by) => inTurn(sendOnce(waveId, text, by)),
    redo: (story, text) => inTurn(redoStory(story, text)),
    switchMotorOff: write(switchMotor(false)),

    issueToken: (kind) => issueToken(stateDir, kind),
    isValidToken: (kind, token) => isValidToken(stateDir, kind, token),
  }
})
