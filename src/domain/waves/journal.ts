import * as Schema from "effect/Schema"
import { key, NullableInt, NullableString } from "../schema.ts"
import { Timestamp } from "../time.ts"

export const EventDetail = Schema.Record({ key: Schema.String, value: Schema.Unknown })
export type EventDetail = typeof EventDetail.Type

export const JournalEvent = Schema.Struct({
  id: Schema.Int,
  at: key("ts", Timestamp),
  coordinator: key("coordenador", NullableString),
  waveId: key("onda_id", NullableInt),
  story: key("us", NullableString),
  type: key("tipo", Schema.String),
  detail: key("detalhe", EventDetail),
})
export type JournalEvent = typeof JournalEvent.Type
