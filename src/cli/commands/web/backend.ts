import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { stopMotor } from "../../../controllers/motor/stop.ts"
import { attentionList } from "../../../domain/attention/attention.ts"
import type { Snapshot } from "../../../domain/snapshot.ts"
import { isWithin } from "../../../domain/time.ts"
import { storyOfKey } from "../../../domain/waves/refs.ts"
import { countFailingForLong } from "../../../domain/web/staleness.ts"
import { answerOnce, redoOnce, sendOnce } from "../../../operations/submit-once.ts"
import { readWaveFacts } from "../../../store/attention/facts.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database } from "../../../store/db/database.ts"
import { pageOf } from "../../../store/db/paging.ts"
import type { Query } from "../../../store/db/query.ts"
import { readReport } from "../../../store/motor/night-report.ts"
import { switchMotor } from "../../../store/motor/state.ts"
import { readMotorView } from "../../../store/motor/view.ts"
import { readPastAnswers } from "../../../store/questions/answers.ts"
import { findQuestion, readShownDetail, resolvedQuestions } from "../../../store/questions/questions.ts"
import { currentSnapshot, readSnapshot } from "../../../store/snapshot.ts"
import { readSpecContent } from "../../../store/specs/files.ts"
import { eventsOfWave } from "../../../store/waves/journal.ts"
import { getStory } from "../../../store/waves/stories.ts"
import { getWave } from "../../../store/waves/waves.ts"
import { onFile } from "../../../system/files.ts"
import { readLogTail, sizeOf } from "../../../system/log-tail.ts"
import { redactor } from "../../../system/redactor.ts"
import type { Settings } from "../../../system/settings.ts"
import { storyLogFile } from "../../../system/story-log.ts"
import { issueToken, isValidToken } from "../../../system/web/login.ts"
import type { Backend } from "../../../web/backend.ts"

/** The controllers' own snapshot keeps the times of its reading, which a page that shows ages cannot use for long. */
const recentSnapshots = (): Query<Snapshot> => {
  const rereadings = new WeakMap<Snapshot, Snapshot>()
  return Effect.gen(function* () {
    const shared = yield* currentSnapshot
    const known = rereadings.get(shared) ?? shared
    if (isWithin("5 seconds", known.generatedAt, yield* Clock.currentTimeMillis)) return known
    return yield* Effect.tap(readSnapshot({ includeClosed: false }), (fresh) => rereadings.set(shared, fresh))
  })
}

/** What changes on a page with no write behind it: things that have waited too long, and a motor that was killed. */
const unannounced: Query<string> = Effect.gen(function* () {
  const snapshot = yield* currentSnapshot
  const now = yield* Clock.currentTimeMillis
  return JSON.stringify([
    attentionList(snapshot, now).map(({ id, message }) => id + message),
    countFailingForLong(snapshot, now),
    (yield* readMotorView([])).state,
  ])
})

export const makeBackend: Effect.Effect<Backend, never, Database | Changes | Settings> = Effect.gen(function* () {
  const { read, write, stateDir, ensureWritable, dataVersion } = yield* Database
  const context = yield* Effect.context<Database | Settings>()
  const redact = yield* redactor
  const lastUnannounced = yield* Effect.cachedWithTTL(Effect.option(read(unannounced)), "10 seconds")
  const turn = yield* Effect.makeSemaphore(1)
  const inTurn = <A, E>(operation: Effect.Effect<A, E, Database>): Effect.Effect<A, E> =>
    turn.withPermits(1)(Effect.provide(operation, context))

  return {
    snapshot: read(recentSnapshots()),
    question: (ref, number) =>
      read(
        Effect.flatMap(findQuestion(ref, number), (question) =>
          Effect.all({
            question: Effect.succeed(question),
            story: getStory(ref),
            detail: readShownDetail(question),
            answers: readPastAnswers(question),
          }),
        ),
      ),
    resolvedQuestions: (page, size) => read(pageOf(resolvedQuestions, page, size)),
    story: (ref) =>
      read(
        Effect.gen(function* () {
          const story = yield* getStory(ref)
          return { story, waveFacts: yield* Effect.flatMap(getWave(story.waveId), readWaveFacts) }
        }),
      ),
    spec: (story, sha) => read(readSpecContent(story, sha)),
    wave: (id) => read(getWave(id)),
    diary: (waveId, page, size) => read(pageOf(eventsOfWave(waveId), page, size)),
    report: (waveId) => read(readReport({ waveId })),
    logTail: (story, maxBytes) => Effect.map(readLogTail(storyLogFile(stateDir, story), maxBytes), redact),
    ensureWritable,

    changes: (yield* Changes).any,
    marks: Effect.gen(function* () {
      const { conditions, motor } = yield* read(currentSnapshot)
      const data = JSON.stringify([
        yield* dataVersion,
        conditions.map(({ key, message }) => key + message),
        yield* lastUnannounced,
      ])
      const files = motor.stories.flatMap(({ story, step }) => (step ? storyLogFile(stateDir, storyOfKey(story)) : []))
      return { data, logs: yield* onFile(stateDir, () => files.map(sizeOf).join()) }
    }),

    answer: (story, number, answer) => inTurn(answerOnce(story, number, answer)),
    sendMessage: (waveId, text, by) => inTurn(sendOnce(waveId, text, by)),
    redo: (story, text) => inTurn(redoOnce(story, text)),
    switchMotorOff: write(switchMotor(false)),
    stopMotor: Effect.provide(stopMotor, context),

    issueToken: (kind) => issueToken(stateDir, kind),
    isValidToken: (kind, token) => isValidToken(stateDir, kind, token),
  }
})
