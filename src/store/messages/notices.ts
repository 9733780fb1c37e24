import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Message } from "../../domain/messages/message.ts"
import { type Fragment, fragment, now, type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { messagesWhere } from "./messages.ts"

/** Oldest first. */
export const unannouncedMessages: Query<ReadonlyArray<Message>> = Effect.map(
  messagesWhere(fragment`encerrada_em IS NULL AND avisada_em IS NULL AND respondida_em IS NULL`),
  (newestFirst) => newestFirst.toReversed(),
)

/** `column` is the one that must still be empty. */
const mark = (message: Message, change: Fragment, column: Fragment, type: string, more = {}): Query<void> =>
  Effect.gen(function* () {
    const { id, waveId, coordinator } = message
    const changed = yield* select(Schema.Unknown)`
      UPDATE mensagem SET ${change} WHERE id = ${id} AND ${column} IS NULL RETURNING id`
    if (changed.length === 0) return
    yield* record(type, { waveId, signer: coordinator }, { id, coordenador: coordinator, ...more })
  })

export const markMessageAnnounced = (message: Message): Query<void> =>
  Effect.flatMap(now, (at) =>
    mark(message, fragment`avisada_em = ${at}, aviso_falhou_em = NULL`, fragment`avisada_em`, "msg.avisada"),
  )

/** Records, once, that its notice found no agent. */
export const markMessageMissed = (message: Message): Query<void> =>
  Effect.flatMap(now, (at) =>
    mark(message, fragment`aviso_falhou_em = ${at}`, fragment`aviso_falhou_em`, "msg.aviso_falhou", {
      motivo: "agent_not_found",
    }),
  )
