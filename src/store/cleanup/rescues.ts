import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { type Rescue, RescueContent } from "../../domain/cleanup/rescue.ts"
import { NullableString } from "../../domain/schema.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { allOf, execute, fragment, now, type Query, select, selectOne } from "../db/query.ts"

const StoredContent = Schema.parseJson(RescueContent)

const Row = Schema.Struct({
  id: Schema.Int,
  project: Schema.String,
  ref: Schema.Int,
  content: StoredContent,
  fingerprint: Schema.String,
  startedAt: Schema.String,
  heldAt: NullableString,
})

const columns = fragment`id, projeto AS project, ref, conteudo AS content, impressao AS fingerprint,
  iniciado_em AS startedAt, guardado_em AS heldAt`

/** Newest first, those cut short included. */
export const listRescues = (story?: StoryRef): Query<ReadonlyArray<typeof Row.Type>> =>
  select(Row)`
    SELECT ${columns} FROM ext_resgate WHERE ${allOf(story && fragment`projeto = ${story.project} AND ref = ${story.ref}`)}
    ORDER BY guardado_em DESC, id DESC`

/** Records the intent, so that whatever a crash leaves of the copy can be found and dropped. */
export const startRescue = ({ project, ref }: StoryRef, content: RescueContent, fingerprint: string): Query<Rescue> =>
  Effect.flatMap(
    now,
    (at) => selectOne(Row)`
      INSERT INTO ext_resgate (projeto, ref, conteudo, impressao, iniciado_em)
      VALUES (${project}, ${ref}, ${Schema.encodeSync(StoredContent)(content)}, ${fingerprint}, ${at}) RETURNING ${columns}`,
  )

/** The rescue is whole, and its days count from now. */
export const markHeld = ({ id }: Rescue): Query<void> =>
  Effect.flatMap(now, (at) => execute`UPDATE ext_resgate SET guardado_em = ${at} WHERE id = ${id}`)

export const markPartial = ({ id }: Rescue): Query<void> =>
  execute`UPDATE ext_resgate SET guardado_em = NULL WHERE id = ${id}`

export const forgetRescue = ({ id }: Rescue): Query<void> => execute`DELETE FROM ext_resgate WHERE id = ${id}`
