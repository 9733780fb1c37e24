import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { noReaderWarning } from "../../../domain/attention/messages.ts"
import { Message, messageState } from "../../../domain/messages/message.ts"
import { localPerson } from "../../../domain/questions/answer.ts"
import { excerpt, parsePositive } from "../../../domain/text.ts"
import { localTime } from "../../../domain/time.ts"
import { waveKey } from "../../../domain/waves/refs.ts"
import { sendMessage } from "../../../operations/messages.ts"
import { Database, read } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { findMessage, listMessages } from "../../../store/messages/messages.ts"
import { readMotorView } from "../../../store/motor/view.ts"
import { listCoordinators } from "../../../store/waves/coordinators.ts"
import { getWave } from "../../../store/waves/waves.ts"
import { command } from "../../kit/command.ts"
import { type Doc, indented, listing, separated, toned } from "../../kit/doc.ts"
import { argument, flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const messageId = argument(
  "id",
  { placeholder: "<id>", parse: (typed) => parsePositive(typed.trim().replace(/^#/, "")) },
  "a mensagem, como 7 ou '#7'",
)

const warningFor = (waveId: number): Query<string | undefined> =>
  Effect.gen(function* () {
    const wave = yield* getWave(waveId)
    return noReaderWarning(wave, yield* listCoordinators, yield* readMotorView([wave]))
  })

export const send = command({
  summary: "Envia uma mensagem ao coordenador de uma onda aberta.",
  details: "O daemon o avisa assim que o agente dele parar. O texto tem até 8 KiB.",
  example: 'orq msg enviar 1 "deixe a TG-218 para amanhã"',
  input: {
    waveId: argument("onda", Value.positive, "id da onda"),
    text: argument("texto", Value.text, "a mensagem"),
  },
  services: Database.Default,
  run: ({ waveId, text }, { print }) =>
    Effect.gen(function* () {
      const sent = yield* sendMessage(waveId, text, localPerson)
      const warning = yield* read(warningFor(waveId))
      yield* print(Message, sent, ({ id, coordinator }) => [
        `mensagem #${id} na fila de ${coordinator}`,
        warning && toned("yellow", warning),
      ])
    }),
})

const messageView = (message: Message): Doc => {
  const { id, waveId, sentBy, sentAt, text, reply, repliedBy, repliedAt } = message
  return [
    separated(" · ", [toned("bold", `mensagem #${id}`), waveKey(waveId), ["de ", sentBy], localTime(sentAt)]),
    ...indented(text),
    repliedAt === null
      ? toned("yellow", `${messageState(message)}, ainda sem resposta: orq msg responder ${id} '…'`)
      : toned("green", "respondida por ", repliedBy, ` em ${localTime(repliedAt)}`),
    ...indented(reply),
  ]
}

export const show = command({
  summary: "Mostra uma mensagem, com a resposta.",
  example: "orq msg ver 7",
  input: { id: messageId },
  services: Database.Default,
  run: ({ id }, { print }) => Effect.flatMap(read(findMessage(id)), (message) => print(Message, message, messageView)),
})

const listView = (messages: ReadonlyArray<Message>): Doc =>
  listing(
    ["id", "onda", "enviada", "por", "estado", "texto"],
    messages.map((message) => {
      const { id, waveId, sentAt, sentBy, text } = message
      return [`#${id}`, waveId, localTime(sentAt), sentBy, messageState(message), excerpt(text, 80)]
    }),
    "nenhuma mensagem",
  )

export const list = command({
  summary: "Lista as mensagens, da mais nova à mais antiga.",
  example: "orq msg list --abertas",
  input: {
    waveId: flag("onda", Value.positive, "só as desta onda"),
    onlyUnreplied: toggle("abertas", "só as sem resposta"),
  },
  services: Database.Default,
  run: (filter, { print }) =>
    Effect.flatMap(read(listMessages(filter)), (messages) => print(Schema.Array(Message), messages, listView)),
})
