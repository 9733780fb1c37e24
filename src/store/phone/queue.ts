import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { nightReason, type PhoneNotice, type QueuedNotice, type StandingNotices } from "../../domain/phone/notice.ts"
import { Flag, NullableString } from "../../domain/schema.ts"
import { execute, listOf, now, type Query, select } from "../db/query.ts"

const Row = Schema.Struct({
  id: Schema.Int,
  key: Schema.String,
  reason: Schema.String,
  subject: NullableString,
  path: Schema.String,
  queuedAt: Schema.Number,
  sent: Flag,
})

const rowsOf = (channel: string): Query<ReadonlyArray<typeof Row.Type>> =>
  select(Row)`
    SELECT id, chave AS key, motivo AS reason, alvo AS subject, caminho AS path, criado_em AS queuedAt,
      enviado_em IS NOT NULL AS sent
    FROM ext_envio WHERE canal = ${channel} ORDER BY id`

/** Oldest first. */
export const unsentNotices = (channel: string): Query<ReadonlyArray<QueuedNotice>> =>
  Effect.map(rowsOf(channel), (rows) => rows.filter(({ sent }) => !sent))

export const markSent = (notices: ReadonlyArray<QueuedNotice>): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`UPDATE ext_envio SET enviado_em = ${at} WHERE id IN ${listOf(notices.map(({ id }) => id))}`,
  )

const enqueue = (channel: string, { key, reason, subject, path }: PhoneNotice): Query<void> =>
  Effect.flatMap(
    Clock.currentTimeMillis,
    (at) => execute`
      INSERT OR IGNORE INTO ext_envio (canal, chave, motivo, alvo, caminho, criado_em)
      VALUES (${channel}, ${key}, ${reason}, ${subject}, ${path}, ${at})`,
  )

/**
 * The writes that bring a channel's queue into line with what stands. What no longer stands is forgotten, sent or not,
 * and so is new if it comes back. Only a night stays until it is sent, and what was sent while it is set aside.
 */
export const queueChanges = (
  channel: string,
  { notices, setAside }: StandingNotices,
): Query<ReadonlyArray<Query<void>>> =>
  Effect.map(rowsOf(channel), (rows) => {
    const known = new Set(rows.map(({ key }) => key))
    const wanted = new Set(notices.map(({ key }) => key))
    return [
      ...rows
        .filter(({ key, reason, sent }) => !wanted.has(key) && (sent ? !setAside.has(key) : reason !== nightReason))
        .map(({ id }) => execute`DELETE FROM ext_envio WHERE id = ${id}`),
      ...notices.filter(({ key }) => !known.has(key)).map((notice) => enqueue(channel, notice)),
    ]
  })
