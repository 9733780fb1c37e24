import * as Effect from "effect/Effect"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { type StatusChange, type Story, statusDifference } from "../../domain/waves/story.ts"
import { execute, now, type Query } from "../db/query.ts"
import { record } from "./journal.ts"

/** To follow every write to `us.atualizado_em` that should keep the time in the status. */
const stampStatus = ({ project, ref }: StoryRef, since: string, updatedAt: string): Query<void> =>
  execute`
    INSERT OR REPLACE INTO ext_status (projeto, ref, desde, atualizado_em)
    VALUES (${project}, ${ref}, ${since}, ${updatedAt})`

/** For when a merge is seen. If the clock was set back, the status would otherwise seem to have changed after it. */
export const keepStatusInThePast = (story: Story): Query<void> =>
  Effect.flatMap(now, (at) => (story.statusSince > at ? stampStatus(story, at, story.updatedAt) : Effect.void))

const writeWaitReason = (story: Story, reason: string | null, clearedBy?: string): Query<void> =>
  Effect.gen(function* () {
    const at = yield* now
    yield* execute`
      UPDATE us SET espera_motivo = ${reason}, atualizado_em = ${at}
      WHERE projeto = ${story.project} AND ref = ${story.ref}`
    yield* stampStatus(story, story.statusSince, at)
    yield* record("us.espera", story, {
      ...(reason === null ? { limpou: true } : { motivo: reason }),
      motivo_antes: story.waitReason ?? undefined,
      motivo_da_limpeza: clearedBy,
    })
  })

/** Whether it changed. The time in the status goes on. */
export const setWaitReason = (story: Story, reason: string | null): Query<boolean> =>
  reason === story.waitReason ? Effect.succeed(false) : Effect.as(writeWaitReason(story, reason), true)

/** Whether anything changed; if not, nothing is written. */
export const changeStatus = (story: Story, change: StatusChange): Query<boolean> =>
  Effect.gen(function* () {
    const difference = yield* statusDifference(story, change)
    const { status, paneId = story.paneId, role = story.role, round = story.round } = change
    const endsWait = status !== "wait" && story.waitReason !== null
    if (endsWait) yield* writeWaitReason(story, null, `status ${status}`)
    if (difference === undefined) return endsWait
    const at = yield* now
    yield* execute`
      UPDATE us SET status = ${status}, pane_id = ${paneId}, papel = ${role}, rodada = ${round},
        modelo = ${change.model ?? story.model}, esforco = ${change.effort ?? story.effort}, atualizado_em = ${at}
      WHERE projeto = ${story.project} AND ref = ${story.ref}`
    yield* stampStatus(story, status === story.status ? story.statusSince : at, at)
    yield* record("us.status", story, difference)
    return true
  })
