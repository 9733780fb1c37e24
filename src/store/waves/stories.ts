import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { BranchDelivery } from "../../domain/deliveries/delivery.ts"
import { problem } from "../../domain/errors.ts"
import { Flag, NullableInt, NullableString } from "../../domain/schema.ts"
import {
  chooseStory,
  StoryKey,
  type StoryQuery,
  type StoryRef,
  shortId,
  storyKey,
  storyOfKey,
} from "../../domain/waves/refs.ts"
import { Role, Status, type Story } from "../../domain/waves/story.ts"
import { allOf, type Fragment, fragment, type Query, select } from "../db/query.ts"
import { mergeRequestsWhere } from "../deliveries/merge-requests.ts"
import { paneView, readHerdrCache } from "../herdr/session-cache.ts"
import { questionsWhere } from "../questions/questions.ts"
import { trackerCache, trackerView } from "../sources/tracker-cache.ts"
import { specsWhere } from "../specs/specs.ts"
import { pairsOf } from "./among.ts"
import { currentCoordinator } from "./caller.ts"

const Row = Schema.Struct({
  project: Schema.String,
  ref: Schema.Number,
  waveId: Schema.Number,
  position: Schema.Number,
  status: Status,
  paneId: NullableString,
  role: Schema.NullOr(Role),
  round: NullableInt,
  model: NullableString,
  effort: NullableString,
  waitReason: NullableString,
  updatedAt: Schema.String,
  title: NullableString,
  statusSince: Schema.String,
  cancelled: Flag,
  hasSpec: Flag,
  managed: Flag,
})
const Dependency = Schema.Struct({ story: Schema.String, on: StoryKey })
const Branch = Schema.Struct({ story: Schema.String, ...BranchDelivery.fields })

const byStory = <A extends { readonly story: string }>(rows: ReadonlyArray<A>): Record<string, ReadonlyArray<A>> =>
  Arr.groupBy(rows, ({ story }) => story)

/** Whole stories, by wave and position. The condition names columns as `us.<column>`. */
export const storiesWhere = (condition: Fragment): Query<ReadonlyArray<Story>> =>
  Effect.gen(function* () {
    const rows = yield* select(Row)`
      SELECT projeto AS project, ref, onda_id AS waveId, posicao AS position, status, pane_id AS paneId, papel AS role,
        rodada AS round, atualizado_em AS updatedAt, titulo AS title, coalesce(desde, atualizado_em) AS statusSince,
        cancelada_em IS NOT NULL AS cancelled, modelo AS model, esforco AS effort, espera_motivo AS waitReason,
        EXISTS (SELECT 1 FROM spec WHERE spec.projeto = us.projeto AND spec.ref = us.ref) AS hasSpec,
        EXISTS (SELECT 1 FROM ext_progresso work WHERE work.projeto = us.projeto AND work.ref = us.ref) AS managed
      FROM us LEFT JOIN ext_us USING (projeto, ref)
        LEFT JOIN ext_status USING (projeto, ref, atualizado_em)
        LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref)
      WHERE ${condition} ORDER BY onda_id, posicao`
    const dependencies = byStory(
      yield* select(Dependency)`
        SELECT us.projeto || '/' || us.ref AS story, dep_projeto || '/' || dep_ref AS "on"
        FROM us CROSS JOIN dependencia USING (projeto, ref)
          CROSS JOIN us other ON other.projeto = dep_projeto AND other.ref = dep_ref
        WHERE ${condition} ORDER BY other.posicao`,
    )
    const branches = byStory(
      yield* select(Branch)`
        SELECT projeto || '/' || ref AS story, repo, remoto, branch, base, head, estado, entregue_em, desde
        FROM us CROSS JOIN ext_entrega USING (projeto, ref) WHERE ${condition} ORDER BY ext_entrega.id`,
    )
    const mergeRequests = byStory(yield* mergeRequestsWhere(condition))
    const questions = byStory(yield* questionsWhere(condition))
    const specs = rows.some(({ hasSpec }) => hasSpec) ? yield* specsWhere(condition) : undefined
    const tracked = yield* trackerCache.read(rows.map(storyKey))
    const herdr = rows.some(({ paneId }) => paneId) ? yield* readHerdrCache : undefined

    return rows.map((row) => {
      const key = storyKey(row)
      const tracker = trackerView(tracked.get(key))
      // A spread followed by more fields takes several times as long.
      return Object.assign(row, {
        id: shortId(row),
        key,
        title: row.title ?? tracker.title,
        dependsOn: (dependencies[key] ?? []).map(({ on }) => on),
        mergeRequests: mergeRequests[key] ?? [],
        branches: branches[key] ?? [],
        questions: questions[key] ?? [],
        pane: paneView(herdr, row.paneId),
        tracker,
        spec: specs?.get(key) ?? null,
      })
    })
  })

/** Those of the given stories that exist. */
export const storiesAmong = (refs: ReadonlyArray<StoryRef>): Query<ReadonlyArray<Story>> =>
  refs.length === 0 ? Effect.succeed([]) : storiesWhere(fragment`(us.projeto, us.ref) IN ${pairsOf(refs)}`)

export const storiesOfProject = (project: string): Query<ReadonlyArray<Story>> =>
  storiesWhere(fragment`us.projeto = ${project}`)

export const getStory = ({ project, ref }: StoryRef): Query<Story> =>
  Effect.flatMap(storiesWhere(fragment`us.projeto = ${project} AND us.ref = ${ref}`), ([story]) =>
    story ? Effect.succeed(story) : problem("nao_encontrado", `US ${storyKey({ project, ref })} não encontrada`),
  )

const Candidate = Schema.Struct({ project: Schema.String, ref: Schema.Number, inOwnOpenWave: Flag })

/** Which story someone meant, in the light of the current coordinator. */
export const resolveRef = (query: StoryQuery): Query<StoryRef> =>
  Effect.gen(function* () {
    const coordinator = yield* currentCoordinator
    const candidates = yield* select(Candidate)`
      SELECT projeto AS project, ref, coordenador IS ${coordinator?.name ?? null} AND encerrada_em IS NULL AS inOwnOpenWave
      FROM us JOIN onda ON onda.id = onda_id
      WHERE ${allOf(fragment`ref = ${query.ref}`, query.project !== undefined && fragment`projeto = ${query.project}`)}
      ORDER BY projeto`
    return yield* chooseStory(query, candidates, coordinator?.defaultProject ?? null)
  })

export const findStory = (query: StoryQuery): Query<Story> => Effect.flatMap(resolveRef(query), getStory)

/** The dependencies of these stories that are not among them, having moved to another wave. */
export const dependenciesElsewhere = (stories: ReadonlyArray<Story>): Query<ReadonlyArray<Story>> => {
  const present = new Set(stories.map(({ key }) => key))
  const absent = stories.flatMap(({ dependsOn }) => dependsOn).filter((key) => !present.has(key))
  return storiesAmong(absent.map(storyOfKey))
}
