import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { type Status, type StatusChange, type Story, statusDifference } from "../../domain/waves/story.ts"
import { execute, fragment, now, type Query, selectFirst } from "../db/query.ts"
import { record } from "./journal.ts"

/** To follow every write to `us.atualizado_em` that should keep the time in the status. */
const stampStatus = ({ project, ref }: StoryRef, since: string): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT OR REPLACE INTO ext_status (projeto, ref, desde, atualizado_em) VALUES (${project}, ${ref}, ${since}, ${at})`,
  )

const clearWaitReason = (story: Story, status: Status): Query<void> =>
  Effect.gen(function* () {
    const isStory = fragment`projeto = ${story.project} AND ref = ${story.ref}`
    const waiting = yield* selectFirst(Schema.Struct({ reason: Schema.String }))`
      SELECT espera_motivo AS reason FROM us WHERE ${isStory} AND espera_motivo IS NOT NULL`
    if (waiting === undefined) return
    yield* execute`UPDATE us SET espera_motivo = NULL WHERE ${isStory}`
    yield* record("us.espera", story, {
      limpou: true,
      motivo_antes: waiting.reason,
      motivo_da_limpeza: `status ${status}`,
    })
  })

/** Whether anything changed; if not, nothing is written. */
export const changeStatus = (story: Story, change: StatusChange): Query<boolean> =>
  Effect.gen(function* () {
    const difference = yield* statusDifference(story, change)
    if (difference === undefined) return false
    const at = yield* now
    const { status, paneId = story.paneId, role = story.role, round = story.round } = change
    if (status !== "wait") yield* clearWaitReason(story, status)
    yield* execute`
      UPDATE us SET status = ${status}, pane_id = ${paneId}, papel = ${role}, rodada = ${round}, atualizado_em = ${at}
      WHERE projeto = ${story.project} AND ref = ${story.ref}`
    yield* stampStatus(story, status === story.status ? story.statusSince : at)
    yield* record("us.status", story, difference)
    return true
  })
