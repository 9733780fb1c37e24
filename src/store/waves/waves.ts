import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { MergeState } from "../../domain/deliveries/merge-request.ts"
import { problem } from "../../domain/errors.ts"
import { Flag, NullableInt, NullableString, orNull } from "../../domain/schema.ts"
import { closingOf } from "../../domain/waves/closing.ts"
import { limitInstruction, type NextStory, type Queued, whoseTurn } from "../../domain/waves/next-story.ts"
import { StoryKey, shortId, storyOfKey } from "../../domain/waves/refs.ts"
import { Status } from "../../domain/waves/story.ts"
import { isSharedName, Limit, Order, requireOpen, type Wave, type WaveHeader } from "../../domain/waves/wave.ts"
import { allOf, type Fragment, fragment, listOf, type Query, select } from "../db/query.ts"
import { listMessages, messagesWhere } from "../messages/messages.ts"
import { isOfSpec } from "../specs/specs.ts"
import { requireCoordinator } from "./caller.ts"
import { getStory, storiesWhere } from "./stories.ts"

const Row = Schema.Struct({
  id: Schema.Int,
  coordinator: Schema.String,
  title: Schema.String,
  limit: Limit,
  order: Order,
  createdAt: Schema.String,
  closedAt: NullableString,
  name: Schema.String,
  sharedName: Schema.String,
  maxParallel: NullableInt,
  waitForMerge: Flag,
})

const headersWhere = (condition: Fragment): Query<ReadonlyArray<WaveHeader>> =>
  Effect.map(
    select(Row)`
      SELECT id, coordenador AS coordinator, titulo AS title, autorizacao_ate AS "limit", ordem AS "order",
        criada_em AS createdAt, encerrada_em AS closedAt,
        coalesce(ext_onda.nome, '') AS name, coalesce(onda.nome, '') AS sharedName,
        max_paralelo AS maxParallel, coalesce(esperar_merge, 0) AS waitForMerge
      FROM onda LEFT JOIN ext_onda ON onda_id = id WHERE ${condition} ORDER BY id`,
    (rows) =>
      rows.map(({ sharedName, ...row }) =>
        row.name === "" && isSharedName(sharedName) ? { ...row, name: sharedName } : row,
      ),
  )

export interface WaveFilter {
  readonly onlyOpen?: boolean | undefined
  readonly coordinator?: string | undefined
}

export const listHeaders = ({ onlyOpen, coordinator }: WaveFilter): Query<ReadonlyArray<WaveHeader>> =>
  headersWhere(
    allOf(
      onlyOpen && fragment`encerrada_em IS NULL`,
      coordinator !== undefined && fragment`coordenador = ${coordinator}`,
    ),
  )

const byWave = <A extends { readonly waveId: number }>(rows: ReadonlyArray<A>): Record<string, ReadonlyArray<A>> =>
  Arr.groupBy(rows, ({ waveId }) => String(waveId))

export const listWaves = (filter: WaveFilter): Query<ReadonlyArray<Wave>> =>
  Effect.gen(function* () {
    const headers = yield* listHeaders(filter)
    const ids = listOf(headers.map(({ id }) => id))
    const stories = byWave(yield* storiesWhere(fragment`us.onda_id IN ${ids}`))
    const messages = byWave(yield* messagesWhere(fragment`onda_id IN ${ids}`))
    return headers.map((header) => ({
      ...header,
      stories: stories[header.id] ?? [],
      messages: messages[header.id] ?? [],
    }))
  })

const onlyOpenWave: Query<WaveHeader> = Effect.gen(function* () {
  const { name } = yield* requireCoordinator
  const [wave, ...others] = yield* listHeaders({ onlyOpen: true, coordinator: name })
  if (wave === undefined) {
    return yield* problem("nao_encontrado", `${name} não tem onda aberta`, "crie uma com `orq onda criar`")
  }
  const ids = [wave, ...others].map(({ id }) => id).join(", ")
  return others.length === 0 ? wave : yield* problem("uso", `${name} tem várias ondas abertas: ${ids}`, "informe o id")
})

/** Without an id, the current coordinator's only open wave. */
export const findWaveHeader = (id: number | undefined): Query<WaveHeader> =>
  id === undefined
    ? onlyOpenWave
    : Effect.flatMap(headersWhere(fragment`id = ${id}`), ([wave]) =>
        wave ? Effect.succeed(wave) : problem("nao_encontrado", `onda ${id} não encontrada`, "veja `orq onda list`"),
      )

export const findWave = (id: number | undefined): Query<Wave> =>
  Effect.gen(function* () {
    const header = yield* findWaveHeader(id)
    const stories = yield* storiesWhere(fragment`us.onda_id = ${header.id}`)
    return { ...header, stories, messages: yield* listMessages({ waveId: header.id }) }
  })

export const getWave: (id: number) => Query<Wave> = findWave

export const getOpenWave = (id: number): Query<Wave> => Effect.flatMap(getWave(id), requireOpen)

const QueueRow = Schema.Struct({ key: StoryKey, ref: Schema.Number, status: Status, inReview: Flag })
const PrerequisiteRow = Schema.Struct({
  of: Schema.String,
  key: StoryKey,
  status: Status,
  deliveries: Schema.parseJson(Schema.Array(Schema.Struct({ state: orNull(MergeState) }))),
})

/** The unfinished stories. Only a waiting one's prerequisites matter, and of their deliveries only the states. */
const readQueue = ({ id }: WaveHeader): Query<ReadonlyArray<Queued>> =>
  Effect.gen(function* () {
    const stories = yield* select(QueueRow)`
      SELECT projeto || '/' || ref AS key, ref, status, status = 'rev' AND fatos ->> 'head_anunciado' IS NOT NULL AS inReview
      FROM us LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref) LEFT JOIN ext_progresso USING (projeto, ref)
      WHERE onda_id = ${id} AND status <> 'done' AND cancelada_em IS NULL ORDER BY posicao`
    const edges = yield* select(PrerequisiteRow)`
      SELECT us.projeto || '/' || us.ref AS of, dep_projeto || '/' || dep_ref AS key, other.status,
        (SELECT json_group_array(json_object('state', estado)) FROM (
          SELECT estado FROM mr WHERE projeto = dep_projeto AND ref = dep_ref AND NOT ${isOfSpec}
          UNION ALL SELECT estado FROM ext_entrega WHERE projeto = dep_projeto AND ref = dep_ref)) AS deliveries
      FROM us CROSS JOIN dependencia USING (projeto, ref)
        CROSS JOIN us other ON other.projeto = dep_projeto AND other.ref = dep_ref
      WHERE us.onda_id = ${id} AND us.status = 'wait' ORDER BY other.posicao`
    const prerequisites = Arr.groupBy(edges, ({ of }) => of)
    return stories.map((row) => ({ ...row, id: shortId(row), prerequisites: prerequisites[row.key] ?? [] }))
  })

/** Coordinators ask this all day, so whole stories are loaded only where the answer shows them. */
export const nextStoryOf = (wave: WaveHeader): Query<NextStory> =>
  Effect.gen(function* () {
    const queue = yield* readQueue(wave)
    const turn = whoseTurn(wave, queue)
    const [next] = turn.eligible
    return {
      ...turn,
      waveId: wave.id,
      limit: wave.limit,
      instruction: limitInstruction[wave.limit],
      order: wave.order,
      story: next === undefined ? null : yield* getStory(storyOfKey(next)),
      closing: queue.length === 0 ? closingOf(yield* getWave(wave.id)) : null,
    }
  })
