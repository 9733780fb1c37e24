import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { answerLifetimeMillis, answerPrompt } from "../../domain/attention/notice.ts"
import { type Question, questionKey } from "../../domain/questions/question.ts"
import { timestamp } from "../../domain/time.ts"
import { storyOfKey } from "../../domain/waves/refs.ts"
import { forgetDelivered, untoldAnswers } from "../../store/attention/notices.ts"
import type { Query } from "../../store/db/query.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import { record } from "../../store/waves/journal.ts"
import type { Prompt } from "./outbox.ts"

/** A coordinator resolves what has been answered, and so is not told of that again. */
const recipientsOf = ({ askedFrom, answeredAt }: Question, coordinatorPane: string | null): ReadonlyArray<string> =>
  (answeredAt === null ? [askedFrom, coordinatorPane] : [askedFrom]).filter((id) => id !== null)

/** That a question was resolved is told to the agent that asked, or else to the coordinator's. */
export const dueAnswers: Query<ReadonlyArray<Prompt>> = Effect.gen(function* () {
  const since = timestamp((yield* Clock.currentTimeMillis) - answerLifetimeMillis)
  return yield* Effect.forEach(yield* untoldAnswers(since), (question) =>
    Effect.map(findCoordinator(question.coordinator), (coordinator): Prompt => {
      const scope = { ...storyOfKey(question.story), waveId: question.waveId }
      return {
        kind: "resposta",
        key: questionKey(question),
        line: answerPrompt(question),
        recipients: recipientsOf(question, coordinator?.paneId ?? null),
        onDelivered: (paneId) =>
          Effect.zipRight(
            record("aviso.entregar", scope, { id: question.id, pane_id: paneId }),
            forgetDelivered("resposta", since),
          ),
      }
    }),
  )
})
