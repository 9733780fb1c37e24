import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { Flag } from "../../domain/schema.ts"
import { quoted } from "../../domain/text.ts"
import { findFlaw, type PlannedStory } from "../../domain/waves/plan.ts"
import { storyKey, storyOfKey } from "../../domain/waves/refs.ts"
import { Status } from "../../domain/waves/story.ts"
import { isSharedName, Limit, type Wave } from "../../domain/waves/wave.ts"
import { execute, now, type Query, selectFirst, selectOne } from "../db/query.ts"
import { assignTones } from "../herdr/tones.ts"
import { type EventScope, record } from "./journal.ts"
import { getOpenWave, getWave, listHeaders } from "./waves.ts"

export type WaveOptions = Pick<Wave, "name" | "maxParallel" | "waitForMerge">

export interface NewWave extends Pick<Wave, "coordinator" | "title" | "limit" | "order">, Partial<WaveOptions> {
  readonly stories: ReadonlyArray<PlannedStory>
}

const Id = Schema.Struct({ id: Schema.Int })
const Origin = Schema.Struct({ waveId: Schema.Int, limit: Limit, held: Flag, status: Status })

/** A story that came from another wave. */
export interface Arrival extends PlannedStory {
  readonly from: typeof Origin.Type
}

export const saveWaveOptions = (
  { id, coordinator }: Pick<Wave, "id" | "coordinator">,
  { name, maxParallel, waitForMerge }: WaveOptions,
): Query<void> =>
  Effect.gen(function* () {
    const namesakes =
      name === "" ? [] : (yield* listHeaders({ onlyOpen: true, coordinator })).filter((wave) => wave.name === name)
    // The Go orq lets waves share a name, and each of those may keep it.
    if (namesakes[0] && !namesakes.some((wave) => wave.id === id)) {
      return yield* problem("onda_duplicada", `a onda ${namesakes[0].id} já se chama ${quoted(name)}`)
    }
    yield* execute`UPDATE onda SET nome = ${isSharedName(name) ? name : null} WHERE id = ${id}`
    yield* execute`
      INSERT OR REPLACE INTO ext_onda (onda_id, nome, max_paralelo, esperar_merge)
      VALUES (${id}, ${name}, ${maxParallel}, ${Number(waitForMerge)})`
  })

/** Puts a story in a wave: a new one, or one that its wave has let go by closing or by cancelling it. */
export const admitStory = (
  wave: Pick<Wave, "id" | "limit">,
  story: PlannedStory,
  position: number,
): Query<Arrival | undefined> =>
  Effect.gen(function* () {
    const from = yield* selectFirst(Origin)`
      SELECT onda_id AS waveId, autorizacao_ate AS "limit", status,
        encerrada_em IS NULL AND cancelada_em IS NULL AS held
      FROM us LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref) JOIN onda ON onda.id = onda_id
      WHERE projeto = ${story.project} AND ref = ${story.ref}`
    if (from?.held)
      return yield* problem("us_em_outra_onda", `${storyKey(story)} já está na onda aberta ${from.waveId}`)
    // `done` meant reaching the old wave's limit, so it says nothing about another.
    const status = from?.limit === wave.limit ? from.status : "wait"
    yield* execute`
      INSERT INTO us (projeto, ref, onda_id, posicao, status, atualizado_em)
      VALUES (${story.project}, ${story.ref}, ${wave.id}, ${position}, ${status}, ${yield* now})
      ON CONFLICT (projeto, ref) DO UPDATE SET onda_id = excluded.onda_id, posicao = excluded.posicao,
        status = excluded.status, atualizado_em = excluded.atualizado_em`
    // It may be coming back to a wave that once cancelled it.
    yield* execute`
      DELETE FROM ext_cancelamento WHERE onda_id = ${wave.id} AND projeto = ${story.project} AND ref = ${story.ref}`
    return from && { ...story, from }
  })

export const replaceDependencies = ({ project, ref, dependsOn }: PlannedStory): Query<void> =>
  Effect.gen(function* () {
    yield* execute`DELETE FROM dependencia WHERE projeto = ${project} AND ref = ${ref}`
    for (const on of dependsOn.map(storyOfKey)) {
      yield* execute`
        INSERT INTO dependencia (projeto, ref, dep_projeto, dep_ref) VALUES (${project}, ${ref}, ${on.project}, ${on.ref})`
    }
  })

/** The event that tells of stories entering a wave, then one for each whose status that reset. */
export const recordAdmissions = (
  type: string,
  wave: Pick<Wave, "id" | "limit" | "coordinator"> & Pick<EventScope, "signer">,
  { stories, arrivals }: { readonly stories: ReadonlyArray<PlannedStory>; readonly arrivals: ReadonlyArray<Arrival> },
  detail: Readonly<Record<string, unknown>> = {},
): Query<void> =>
  Effect.gen(function* () {
    const scope = { signer: wave.signer, waveId: wave.id }
    const dependents = stories.filter(({ dependsOn }) => dependsOn.length > 0)
    const moved = arrivals.map((story) => `${storyKey(story)} (da onda ${story.from.waveId})`)
    yield* assignTones(
      stories.map(({ project }) => project),
      wave.coordinator,
    )
    yield* record(type, scope, {
      ...detail,
      us: stories.map(storyKey),
      depende_de: Object.fromEntries(dependents.map((story) => [storyKey(story), story.dependsOn])),
      movidas: moved.length > 0 ? moved : undefined,
    })
    for (const { project, ref, from } of arrivals) {
      if (from.limit === wave.limit || from.status === "wait") continue
      const motivo = `o limite passou de ${from.limit} para ${wave.limit}`
      yield* record("us.status", { ...scope, project, ref }, { de: from.status, para: "wait", status: "wait", motivo })
    }
  })

export const createWave = (declared: NewWave): Query<Wave> =>
  Effect.gen(function* () {
    const { coordinator, title, limit, order, stories, name = "", maxParallel = null, waitForMerge = false } = declared
    const flaw = findFlaw(stories, order)
    if (flaw) return yield* problem("uso", flaw.reason)

    const { id } = yield* selectOne(Id)`
      INSERT INTO onda (coordenador, titulo, autorizacao_ate, ordem, criada_em)
      VALUES (${coordinator}, ${title}, ${limit}, ${order}, ${yield* now}) RETURNING id`
    const wave = { id, coordinator, limit, signer: coordinator }
    yield* saveWaveOptions(wave, { name, maxParallel, waitForMerge })
    const admitted = yield* Effect.forEach(stories, (story, index) => admitStory(wave, story, index + 1))
    yield* Effect.forEach(stories, replaceDependencies, { discard: true })
    yield* recordAdmissions(
      "onda.criar",
      wave,
      { stories, arrivals: admitted.flatMap((arrival) => arrival ?? []) },
      {
        titulo: title,
        autorizacao_ate: limit,
        ordem: order,
        nome: name || undefined,
        max_paralelo: maxParallel ?? undefined,
        esperar_merge: waitForMerge || undefined,
      },
    )
    return yield* getWave(id)
  })

/** Needs no readiness: the stories stay as they are, free to enter another wave. */
export const closeWave = (id: number): Query<Wave> =>
  Effect.gen(function* () {
    const wave = yield* getOpenWave(id)
    const closedAt = yield* now
    yield* execute`UPDATE onda SET encerrada_em = ${closedAt} WHERE id = ${id}`
    yield* record("onda.encerrar", { waveId: id })
    return { ...wave, closedAt }
  })
