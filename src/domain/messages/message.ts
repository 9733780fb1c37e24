import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"

/** What a person wrote to a wave's coordinator, and its one reply. */
export const Message = Schema.Struct({
  id: Schema.Int,
  waveId: key("onda_id", Schema.Int),
  coordinator: key("coordenador", Schema.String),
  text: key("texto", Schema.String),
  sentBy: key("enviada_por", Schema.String),
  sentAt: key("enviada_em", Timestamp),
  /** When the coordinator was told. */
  announcedAt: key("avisada_em", NullableTimestamp),
  /** When its notice first found no agent. */
  missedAt: key("aviso_falhou_em", NullableTimestamp),
  /** Markdown. */
  reply: key("resposta", NullableString),
  repliedBy: key("respondida_por", NullableString),
  repliedAt: key("respondida_em", NullableTimestamp),
  noCoordinator: key("sem_coordenador", Schema.Boolean),
}).annotations({ identifier: "Mensagem" })
export type Message = typeof Message.Type

export const maxMessageBytes = 8 * 1024
export const maxReplyBytes = 64 * 1024

export type MessageState = "na fila" | "sem coordenador" | "entregue" | "respondida"

export const messageState = ({ repliedAt, announcedAt, noCoordinator }: Message): MessageState => {
  if (repliedAt !== null) return "respondida"
  if (announcedAt !== null) return "entregue"
  return noCoordinator ? "sem coordenador" : "na fila"
}
