import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { Message } from "../../domain/messages/message.ts"
import { Flag } from "../../domain/schema.ts"
import { localTime } from "../../domain/time.ts"
import type { WaveHeader } from "../../domain/waves/wave.ts"
import { allOf, execute, type Fragment, fragment, now, type Query, select, selectOne } from "../db/query.ts"
import { currentCoordinator } from "../waves/caller.ts"
import { record } from "../waves/journal.ts"

const Row = Schema.Struct({ ...Message.fields, noCoordinator: Flag })

/** The condition may name `mensagem` and `onda`. Newest first. */
export const messagesWhere = (condition: Fragment): Query<ReadonlyArray<Message>> =>
  select(Row)`
    SELECT mensagem.*, coordenador,
      aviso_falhou_em IS NOT NULL AND avisada_em IS NULL AND respondida_em IS NULL AS noCoordinator
    FROM mensagem JOIN onda ON onda.id = onda_id WHERE ${condition} ORDER BY mensagem.id DESC`

export interface MessageFilter {
  readonly waveId?: number | undefined
  readonly onlyUnreplied?: boolean | undefined
}

export const listMessages = ({ waveId, onlyUnreplied }: MessageFilter): Query<ReadonlyArray<Message>> =>
  messagesWhere(
    allOf(waveId !== undefined && fragment`onda_id = ${waveId}`, onlyUnreplied && fragment`respondida_em IS NULL`),
  )

export const findMessage = (id: number): Query<Message> =>
  Effect.flatMap(messagesWhere(fragment`mensagem.id = ${id}`), ([found]) =>
    found ? Effect.succeed(found) : problem("nao_encontrado", `mensagem #${id} não encontrada`, "veja `orq msg list`"),
  )

export const addMessage = (wave: WaveHeader, text: string, by: string): Query<Message> =>
  Effect.gen(function* () {
    const { id } = yield* selectOne(Schema.Struct({ id: Schema.Int }))`
      INSERT INTO mensagem (onda_id, texto, enviada_por, enviada_em) VALUES (${wave.id}, ${text}, ${by}, ${yield* now})
      RETURNING id`
    yield* record("msg.enviar", { waveId: wave.id, signer: wave.coordinator }, { id, por: by, texto: text })
    return yield* findMessage(id)
  })

export const addReply = (id: number, reply: string): Query<Message> =>
  Effect.gen(function* () {
    const { waveId, coordinator, repliedAt } = yield* findMessage(id)
    if (repliedAt !== null) {
      const message = `a mensagem #${id} já foi respondida em ${localTime(repliedAt)}`
      return yield* problem("mensagem_respondida", message, `\`orq msg ver ${id}\` mostra a resposta`)
    }
    const by = (yield* currentCoordinator)?.name ?? coordinator
    yield* execute`
      UPDATE mensagem SET resposta = ${reply}, respondida_por = ${by}, respondida_em = ${yield* now} WHERE id = ${id}`
    yield* record("msg.responder", { waveId }, { id, por: by, resposta: reply })
    return yield* findMessage(id)
  })
