import * as Effect from "effect/Effect"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { type StatusChange, type Story, statusDifference } from "../../domain/waves/story.ts"
import { execute, now, type Query } from "../db/query.ts"
import { record } from "./journal.ts"

/** To follow every write to `us.atualizado_em` that should keep the time in the status. */
const stampStatus = ({ project, ref }: StoryRef, since: string): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT OR REPLACE INTO ext_status (projeto, ref, desde, atualizado_em) VALUES (${project}, ${ref}, ${since}, ${at})`,
  )

/** Whether anything changed; if not, nothing is written. */
export const changeStatus = (story: Story, change: StatusChange): Query<boolean> =>
  Effect.gen(function* () {
    const difference = yield* statusDifference(story, change)
    if (difference === undefined) return false
    const at = yield* now
    const { status, paneId = story.paneId, role = story.role, round = story.round } = change
    yield* execute`
      UPDATE us SET status = ${status}, pane_id = ${paneId}, papel = ${role}, rodada = ${round}, atualizado_em = ${at}
      WHERE projeto = ${story.project} AND ref = ${story.ref}`
    yield* stampStatus(story, status === story.status ? story.statusSince : at)
    yield* record("us.status", story, difference)
    return true
  })
