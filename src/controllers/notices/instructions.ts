import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { Herdr } from "../../adapters/herdr/herdr.ts"
import type { Condition } from "../../domain/attention/condition.ts"
import { answerLifetimeMillis } from "../../domain/attention/notice.ts"
import { focusedQuietMillis, isBriefWait } from "../../domain/attention/notice-step.ts"
import { instructionLine } from "../../domain/dispatch/instruction.ts"
import type { OrqError } from "../../domain/errors.ts"
import { timestamp } from "../../domain/time.ts"
import type { Story } from "../../domain/waves/story.ts"
import { forgetDelivered } from "../../store/attention/notices.ts"
import { type Database, read } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { dueInstructions, markDelivered } from "../../store/dispatch/instructions.ts"
import type { Settings } from "../../system/settings.ts"
import { makeOutbox, type Prompt } from "./outbox.ts"

const keyPrefix = (story: string): string => `${story}#I`

/** An instruction goes to the story's agent and to no other, however long that takes. */
export const dueToStoryAgents: Query<ReadonlyArray<Prompt>> = Effect.gen(function* () {
  const longAgo = timestamp((yield* Clock.currentTimeMillis) - answerLifetimeMillis)
  return (yield* dueInstructions).map(
    (instruction): Prompt => ({
      kind: "instrucao",
      key: `${keyPrefix(instruction.story)}${instruction.id}`,
      line: instructionLine(instruction),
      recipients: [instruction.paneId],
      onDelivered: () => Effect.zipRight(markDelivered([instruction]), forgetDelivered("instrucao", longAgo)),
    }),
  )
})

const throughBriefWaits = Schedule.identity<Condition | undefined>().pipe(
  Schedule.whileInput((outcome) => outcome !== undefined && isBriefWait(outcome)),
  Schedule.addDelay(() => "500 millis"),
  Schedule.upTo(focusedQuietMillis + 1_000),
)

/** Delivers what is due to the story's agent, in order, without the daemon. Gives why the rest has to wait. */
export const deliverInstructions = ({
  key,
}: Story): Effect.Effect<Condition | undefined, OrqError, Database | Herdr | Settings> =>
  Effect.gen(function* () {
    const deliver = yield* makeOutbox
    for (const prompt of (yield* read(dueToStoryAgents)).filter((each) => each.key.startsWith(keyPrefix(key)))) {
      const condition = yield* Effect.repeat(deliver(prompt), throughBriefWaits)
      if (condition !== undefined) return condition
    }
    return undefined
  }).pipe(Effect.catchTag("SourceFailure", ({ class: reason, message }) => Effect.succeed({ reason, message })))
