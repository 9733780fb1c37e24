import { age } from "../domain/age.ts"
import { type Message, type MessageState, messageState } from "../domain/messages/message.ts"
import { isWithin } from "../domain/time.ts"
import type { Wave } from "../domain/waves/wave.ts"
import { dot } from "./marks.ts"
import { type Canvas, type Row, still } from "./model.ts"
import { gap, joined, type Line, muted, span, wrapWithin } from "./text.ts"
import type { Colour } from "./theme.ts"

const mostShown = 3

const stateColours: Record<MessageState, Colour> = {
  "na fila": "yellow",
  "sem coordenador": "red",
  entregue: "blue",
  respondida: "green",
}

const messageLines = ({ width, now }: Canvas, message: Message): ReadonlyArray<Line> => {
  const { id, text, sentAt, reply, repliedAt } = message
  const state = messageState(message)
  return [
    joined(dot, [
      [span(`mensagem #${id}`)],
      [span(state, { colour: stateColours[state] }), muted(` ${age(repliedAt ?? sentAt, now)}`)],
      [muted(text)],
    ]),
    ...(reply === null ? [] : wrapWithin(`→ ${reply}`, width - 4, 2).map((line) => [gap(2), ...line])),
  ]
}

/** The newest of those that wait for a reply, or have just had one. */
export const messageRows = (canvas: Canvas, { id, messages }: Wave): ReadonlyArray<Row> => {
  const current = messages.filter(({ repliedAt }) => repliedAt === null || isWithin("2 hours", repliedAt, canvas.now))
  const rest = current.length - mostShown
  return [
    ...current.slice(0, mostShown).flatMap((message) => messageLines(canvas, message)),
    ...(rest > 0 ? [[muted(`e mais ${rest}: orq msg list --onda ${id}`)]] : []),
  ].map((line) => still([gap(1), ...line]))
}
