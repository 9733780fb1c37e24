import * as Schema from "effect/Schema"
import { key, NullableString } from "../schema.ts"
import { NullableTimestamp, Timestamp } from "../time.ts"
import { type StoryRef, shortId } from "../waves/refs.ts"

export const questionKinds = ["duvida", "autorizacao", "decisao"] as const
export type QuestionKind = (typeof questionKinds)[number]

export const Question = Schema.Struct({
  id: Schema.String,
  story: key("us", Schema.String),
  number: key("numero", Schema.Int),
  /** Open-ended, because later versions of the Go orq store kinds of their own. */
  kind: key("tipo", Schema.String),
  text: key("texto", Schema.String),
  askedFrom: key("pane_origem", NullableString),
  open: key("aberta", Schema.Boolean),
  answer: key("resposta", NullableString),
  openedAt: key("aberta_em", Timestamp),
  resolvedAt: key("resolvida_em", NullableTimestamp),
  waveId: key("onda_id", Schema.Int),
  coordinator: key("coordenador", Schema.String),
}).annotations({ identifier: "Pendencia" })
export type Question = typeof Question.Type

/** `TG-215#P1`. */
export const questionId = (story: StoryRef, number: number): string => `${shortId(story)}#P${number}`

/** `loja/215#P1`: works in any command, whatever projects the wave mixes. */
export const questionKey = ({ story, number }: Pick<Question, "story" | "number">): string => `${story}#P${number}`
