import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { answeredLine, messageLine, openedLine } from "../../domain/attention/coordinator-lines.ts"
import type { Message } from "../../domain/messages/message.ts"
import { type Question, questionUrl } from "../../domain/questions/question.ts"
import { waveKey } from "../../domain/waves/refs.ts"
import { dropNotices } from "../../store/attention/notices.ts"
import type { Query } from "../../store/db/query.ts"
import { markMessageAnnounced, markMessageMissed, unannouncedMessages } from "../../store/messages/notices.ts"
import {
  markQuestionAnnounced,
  markQuestionMissed,
  unannouncedQuestions,
  wasMissed,
} from "../../store/questions/notices.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import type { Prompt } from "./outbox.ts"

/** The question's or the message's own row records the delivery, so the outbox's record goes with it. */
const toCoordinator = (name: string, prompt: Omit<Prompt, "recipients">): Query<Prompt> =>
  Effect.map(findCoordinator(name), (coordinator) => ({
    ...prompt,
    recipients: Arr.fromNullable(coordinator?.paneId || undefined),
    onDelivered: (paneId) => Effect.zipRight(prompt.onDelivered(paneId), dropNotices(prompt.kind, [prompt.key])),
  }))

const aboutQuestion = (question: Question, webUrl: string | undefined): Query<Prompt> => {
  const { key, state, answerVersion } = question
  return Effect.flatMap(wasMissed(question), (missed) =>
    toCoordinator(question.coordinator, {
      kind: "pendencia",
      ...(state === "aberta"
        ? { key: `${key} aberta`, line: openedLine(question, questionUrl(webUrl, question)) }
        : { key: `${key} resposta ${answerVersion}`, line: answeredLine(question) }),
      onDelivered: () => markQuestionAnnounced(question),
      onMissed: missed ? undefined : markQuestionMissed(question),
    }),
  )
}

const aboutMessage = (message: Message): Query<Prompt> =>
  toCoordinator(message.coordinator, {
    kind: "mensagem",
    key: `${waveKey(message.waveId)}#${message.id}`,
    line: messageLine(message),
    onDelivered: () => markMessageAnnounced(message),
    onMissed: message.missedAt === null ? markMessageMissed(message) : undefined,
  })

/** A wave's owner hears of question files, of answers and of messages, however long that takes. */
export const dueToCoordinators = (webUrl: string | undefined): Query<ReadonlyArray<Prompt>> =>
  Effect.gen(function* () {
    return [
      ...(yield* Effect.forEach(yield* unannouncedQuestions, (question) => aboutQuestion(question, webUrl))),
      ...(yield* Effect.forEach(yield* unannouncedMessages, aboutMessage)),
    ]
  })
