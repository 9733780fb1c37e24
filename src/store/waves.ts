import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../domain/errors.ts"
import { type NextStory, nextStory } from "../domain/next-story.ts"
import { NullableInt, NullableString } from "../domain/schema.ts"
import { isOpen, Limit, Order, type Wave } from "../domain/wave.ts"
import { requireCoordinator } from "./caller.ts"
import { allOf, Flag, type Fragment, fragment, listOf, type Query, select } from "./db/query.ts"
import { dependenciesElsewhere, storiesWhere } from "./stories.ts"

const Row = Schema.Struct({
  id: Schema.Int,
  coordinator: Schema.String,
  title: Schema.String,
  limit: Limit,
  order: Order,
  createdAt: Schema.String,
  closedAt: NullableString,
  name: Schema.String,
  maxParallel: NullableInt,
  waitForMerge: Flag,
})

const wavesWhere = (condition: Fragment): Query<ReadonlyArray<Wave>> =>
  Effect.gen(function* () {
    const rows = yield* select(Row)`
      SELECT id, coordenador AS coordinator, titulo AS title, autorizacao_ate AS "limit", ordem AS "order",
        criada_em AS createdAt, encerrada_em AS closedAt, coalesce(ext_onda.nome, '') AS name,
        max_paralelo AS maxParallel, coalesce(esperar_merge, 0) AS waitForMerge
      FROM onda LEFT JOIN ext_onda ON onda_id = id WHERE ${condition} ORDER BY id`
    const stories = yield* storiesWhere(fragment`us.onda_id IN ${listOf(rows.map(({ id }) => id))}`)
    const byWave = Arr.groupBy(stories, ({ waveId }) => String(waveId))
    return rows.map((row) => ({ ...row, stories: byWave[row.id] ?? [] }))
  })

export interface WaveFilter {
  readonly onlyOpen?: boolean | undefined
  readonly coordinator?: string | undefined
}

export const listWaves = ({ onlyOpen, coordinator }: WaveFilter): Query<ReadonlyArray<Wave>> =>
  wavesWhere(
    allOf(
      onlyOpen && fragment`encerrada_em IS NULL`,
      coordinator !== undefined && fragment`coordenador = ${coordinator}`,
    ),
  )

export const getWave = (id: number): Query<Wave> =>
  Effect.flatMap(wavesWhere(fragment`id = ${id}`), ([wave]) =>
    wave ? Effect.succeed(wave) : problem("nao_encontrado", `onda ${id} não encontrada`, "veja `orq onda list`"),
  )

export const getOpenWave = (id: number): Query<Wave> =>
  Effect.filterOrFail(getWave(id), isOpen, ({ closedAt }) =>
    problem("onda_encerrada", `a onda ${id} foi encerrada em ${closedAt}`),
  )

const onlyOpenWave: Query<Wave> = Effect.gen(function* () {
  const { name } = yield* requireCoordinator
  const [wave, ...others] = yield* listWaves({ onlyOpen: true, coordinator: name })
  if (wave === undefined) {
    return yield* problem("nao_encontrado", `${name} não tem onda aberta`, "crie uma com `orq onda criar`")
  }
  const ids = [wave, ...others].map(({ id }) => id).join(", ")
  return others.length === 0 ? wave : yield* problem("uso", `${name} tem várias ondas abertas: ${ids}`, "informe o id")
})

/** Without an id, the current coordinator's only open wave. */
export const findWave = (id: number | undefined): Query<Wave> => (id === undefined ? onlyOpenWave : getWave(id))

export const nextStoryOf = (wave: Wave): Query<NextStory> =>
  Effect.map(dependenciesElsewhere(wave.stories), (elsewhere) => nextStory(wave, elsewhere))
