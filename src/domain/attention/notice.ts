import * as Schema from "effect/Schema"
import { type Question, questionKey } from "../questions/question.ts"
import { key, NullableString } from "../schema.ts"
import { shellWord } from "../text.ts"
import { Timestamp } from "../time.ts"

/** A prompt that told an agent of a question, a message or an instruction, or a Herdr notification that told the person of an attention item. */
export const Notice = Schema.Struct({
  kind: key("tipo", Schema.Literal("resposta", "pendencia", "mensagem", "instrucao", "atencao")),
  /** The question's key, or the item's id. */
  key: key("chave", Schema.String),
  paneId: key("pane_id", NullableString),
  /** `incerto` when it was typed and the agent was not seen to take it; `oculto` when Herdr took it and had nowhere to show it. */
  state: key("estado", Schema.Literal("entregue", "incerto", "oculto")),
  at: key("em", Timestamp),
}).annotations({ identifier: "Aviso" })
export type Notice = typeof Notice.Type

/** An older answer is no longer news, so turning notices on does not replay a wave's history. */
export const answerLifetimeMillis = 24 * 3600_000

/** Only what orq itself made: a person's words must never be typed into a terminal. */
export const answerPrompt = (question: Question): string => {
  const key = questionKey(question)
  return `[orq] A pendência ${key} foi respondida. Leia a resposta com: orq pend ver ${shellWord(key)}`
}
