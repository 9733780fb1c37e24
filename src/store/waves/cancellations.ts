import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { NullableString } from "../../domain/schema.ts"
import { findFlaw } from "../../domain/waves/plan.ts"
import type { Story } from "../../domain/waves/story.ts"
import { activeStories } from "../../domain/waves/wave.ts"
import { execute, now, type Query, select } from "../db/query.ts"
import { record } from "./journal.ts"
import { getOpenWave } from "./waves.ts"

const Row = Schema.Struct({ key: Schema.String, reason: NullableString, at: Schema.String })

/** By story key. */
export const readCancellations = (waveId: number): Query<ReadonlyMap<string, typeof Row.Type>> =>
  Effect.map(
    select(Row)`
      SELECT projeto || '/' || ref AS key, motivo AS reason, cancelada_em AS at
      FROM ext_cancelamento WHERE onda_id = ${waveId}`,
    (rows) => new Map(rows.map((row) => [row.key, row])),
  )

/** Checks nothing: the caller has judged the wave as a whole. */
export const markCancelled = (story: Story, reason: string | null): Query<void> =>
  Effect.gen(function* () {
    yield* execute`
      INSERT INTO ext_cancelamento (onda_id, projeto, ref, motivo, cancelada_em)
      VALUES (${story.waveId}, ${story.project}, ${story.ref}, ${reason}, ${yield* now})
      ON CONFLICT DO UPDATE SET motivo = excluded.motivo`
    yield* record("us.cancelar", story, { motivo: reason, status: story.status })
  })

export const markResumed = (story: Story): Query<void> =>
  Effect.zipRight(
    execute`
      DELETE FROM ext_cancelamento WHERE onda_id = ${story.waveId} AND projeto = ${story.project} AND ref = ${story.ref}`,
    record("us.retomar", story, { status: story.status }),
  )

/** Whether anything changed. Cancelling again can only correct the reason. */
export const cancelStory = (story: Story, reason: string | undefined): Query<boolean> =>
  Effect.gen(function* () {
    const wave = yield* getOpenWave(story.waveId)
    const standing = (yield* readCancellations(wave.id)).get(story.key)
    if (standing && (!reason || reason === standing.reason)) return false
    const dependents = activeStories(wave).filter(({ dependsOn }) => dependsOn.includes(story.key))
    if (dependents.length > 0) {
      const keys = dependents.map(({ key }) => key).join(", ")
      return yield* problem("us_com_dependentes", `${story.key} é dependência de ${keys}`)
    }
    return yield* Effect.as(markCancelled(story, reason || null), true)
  })

/** Whether anything changed. The wave must still make sense with the story back in it. */
export const resumeStory = (story: Story): Query<boolean> =>
  Effect.gen(function* () {
    const { stories, order } = yield* getOpenWave(story.waveId)
    if (!story.cancelled) return false
    const gone = stories.find(({ key, cancelled }) => cancelled && story.dependsOn.includes(key))
    if (gone) {
      const recovery = `rode antes \`orq us cancelar ${gone.key} --desfazer\``
      return yield* problem("us_cancelada", `${story.key} depende de ${gone.key}, que está cancelada`, recovery)
    }
    const flaw = findFlaw(
      stories.filter(({ key, cancelled }) => !cancelled || key === story.key),
      order,
    )
    if (flaw) return yield* problem("us_cancelada", flaw.reason, "declare-a de novo com `orq exportar` e `orq aplicar`")
    return yield* Effect.as(markResumed(story), true)
  })
