import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { newestFirst, type Rescue, RescueContent, rescueName } from "../../domain/cleanup/rescue.ts"
import type { OrqError } from "../../domain/errors.ts"
import { NullableString } from "../../domain/schema.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { Database } from "../db/database.ts"
import {
  allOf,
  execute,
  type Fragment,
  fragment,
  now,
  type Query,
  select,
  selectFirst,
  selectOne,
} from "../db/query.ts"
import { rescuesOnDisk } from "./rescue-files.ts"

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

export interface StoredRescue extends Rescue {
  /** Of the original when it was copied; undefined for a rescue that the database does not know. */
  readonly fingerprint?: string
}

/** Newest first, those cut short included. The manifests supply what a lost or an older database lacks. */
export const listRescues = (story?: StoryRef): Effect.Effect<ReadonlyArray<StoredRescue>, OrqError, Database> =>
  Effect.gen(function* () {
    const { read, stateDir } = yield* Database
    const rows = yield* read(select(Row)`
      SELECT ${columns} FROM ext_resgate WHERE ${allOf(story && fragment`projeto = ${story.project} AND ref = ${story.ref}`)}`)
    const byName = new Map<string, StoredRescue>(
      (yield* rescuesOnDisk(stateDir, story)).map((each) => [rescueName(each), each]),
    )
    for (const row of rows)
      byName.set(rescueName(row), { ...row, heldAt: row.heldAt ?? byName.get(rescueName(row))?.heldAt ?? null })
    return newestFirst([...byName.values()])
  })

/** Records the intent, so that whatever a crash leaves of the copy can be found and dropped. */
export const startRescue = ({ project, ref }: StoryRef, content: RescueContent, fingerprint: string): Query<Rescue> =>
  Effect.flatMap(
    now,
    (at) => selectOne(Row)`
      INSERT INTO ext_resgate (projeto, ref, conteudo, impressao, iniciado_em)
      VALUES (${project}, ${ref}, ${Schema.encodeSync(StoredContent)(content)}, ${fingerprint}, ${at}) RETURNING ${columns}`,
  )

/** The id alone may be another rescue's, in a database that was restored or started anew. */
const isRowOf = ({ id, project, ref, startedAt }: Rescue): Fragment =>
  fragment`id = ${id} AND projeto = ${project} AND ref = ${ref} AND iniciado_em = ${startedAt}`

/** Its days count from `heldAt`; with null, it is not whole. */
export const setHeldAt = (rescue: Rescue, heldAt: string | null): Query<void> =>
  execute`UPDATE ext_resgate SET guardado_em = ${heldAt} WHERE ${isRowOf(rescue)}`

export const forgetRescue = (rescue: Rescue): Query<void> => execute`DELETE FROM ext_resgate WHERE ${isRowOf(rescue)}`

export const announcementEvent = "resgate.expirando"

/** When the journal told that the rescue is about to expire, if it has since the rescue was last held. */
export const announcedAt = (rescue: Rescue): Query<string | undefined> =>
  Effect.map(
    selectFirst(Schema.Struct({ at: Schema.String }))`
      SELECT ts AS at FROM evento
      WHERE projeto = ${rescue.project} AND ref = ${rescue.ref} AND tipo = ${announcementEvent}
        AND detalhe ->> 'resgate' = ${rescueName(rescue)} AND ts >= ${rescue.heldAt}
      ORDER BY id LIMIT 1`,
    (row) => row?.at,
  )
