import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { answeredLine, messageLine, openedLine } from "../../domain/attention/coordinator-lines.ts"
import type { Message } from "../../domain/messages/message.ts"
import { type Question, questionUrl } from "../../domain/questions/question.ts"
import { waveKey } from "../../domain/waves/refs.ts"
import { dropNotices } from "../../store/attention/notices.ts"
import { type Query, remembered } from "../../store/db/query.ts"
import { markMessageAnnounced, markMessageMissed, unannouncedMessages } from "../../store/messages/notices.ts"
import {
  markQuestionAnnounced,
  markQuestionMissed,
  missedQuestions,
  unannouncedQuestions,
} from "../../store/questions/notices.ts"
import { listCoordinators } from "../../store/waves/coordinators.ts"
import type { Prompt } from "./outbox.ts"

type Unaddressed = Omit<Prompt, "recipients">

const aboutQuestion = (question: Question, webUrl: string | undefined, wasMissed: boolean): Unaddressed => {
  const { key, state, answerVersion } = question
  return {
    kind: "pendencia",
    ...(state === "aberta"
      ? { key: `${key} aberta`, line: openedLine(question, questionUrl(webUrl, question)) }
      : { key: `${key} resposta ${answerVersion}`, line: answeredLine(question) }),
    onDelivered: () => markQuestionAnnounced(question),
    onMissed: wasMissed ? undefined : markQuestionMissed(question),
  }
}

const aboutMessage = (message: Message): Unaddressed => ({
  kind: "mensagem",
  key: `${waveKey(message.waveId)}#${message.id}`,
  line: messageLine(message),
  onDelivered: () => markMessageAnnounced(message),
  onMissed: message.missedAt === null ? markMessageMissed(message) : undefined,
})

/** A wave's owner hears of question files, of answers and of messages, however long that takes. */
export const dueToCoordinators = (webUrl: string | undefined): Query<ReadonlyArray<Prompt>> =>
  Effect.gen(function* () {
    const panes = new Map((yield* listCoordinators).map(({ name, paneId }) => [name, paneId]))
    const missed = yield* missedQuestions
    const to = ({ coordinator }: Question | Message, prompt: Unaddressed): Prompt => ({
      ...prompt,
      recipients: Arr.fromNullable(panes.get(coordinator) || undefined),
      // The question's or the message's own row records the delivery, so the outbox's record goes with it.
      onDelivered: (paneId) => Effect.zipRight(prompt.onDelivered(paneId), dropNotices(prompt.kind, [prompt.key])),
    })
    return [
      ...(yield* unannouncedQuestions).map((each) => to(each, aboutQuestion(each, webUrl, missed.has(each.key)))),
      ...(yield* unannouncedMessages).map((each) => to(each, aboutMessage(each))),
    ]
  }).pipe(remembered)
