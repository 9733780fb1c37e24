import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Workload } from "../../domain/herdr/token-text.ts"
import { Flag, NullableString } from "../../domain/schema.ts"
import { Status } from "../../domain/waves/story.ts"
import { fragment, type Query, remembered, select } from "../db/query.ts"
import { listCoordinators } from "../waves/coordinators.ts"

// The sidebar must follow a change at once, so it reads these few columns rather than the snapshot.

const StoryRow = Schema.Struct({
  coordinator: Schema.String,
  status: Status,
  paneId: NullableString,
  model: NullableString,
  updatedAt: Schema.String,
  openQuestions: Schema.Number,
})

const MergeRequestRow = Schema.Struct({
  coordinator: Schema.String,
  url: Schema.String,
  path: Schema.String,
  number: Schema.Number,
  ready: Flag,
})

const activeStories = fragment`
  (SELECT us.*, coordenador FROM onda CROSS JOIN us ON us.onda_id = onda.id
    LEFT JOIN ext_cancelamento USING (onda_id, projeto, ref)
  WHERE encerrada_em IS NULL AND cancelada_em IS NULL) us`

export const readWorkloads: Query<ReadonlyArray<Workload>> = Effect.gen(function* () {
  const stories = yield* select(StoryRow)`
    SELECT coordenador AS coordinator, status, pane_id AS paneId, modelo AS model, atualizado_em AS updatedAt,
      (SELECT count(*) FROM pendencia p WHERE p.projeto = us.projeto AND p.ref = us.ref AND aberta) AS openQuestions
    FROM ${activeStories} ORDER BY onda_id, posicao`
  // Of those that are not ready, only one with the same number can change how a ready one is named.
  const mergeRequests = yield* select(MergeRequestRow)`
    WITH linked AS (SELECT mr.*, coordenador, onda_id, posicao FROM ${activeStories} CROSS JOIN mr USING (projeto, ref))
    SELECT coordenador AS coordinator, url, projeto_path AS path, iid AS number, estado IS 'pronta' AS ready
    FROM linked WHERE iid IN (SELECT iid FROM linked WHERE estado = 'pronta') ORDER BY onda_id, posicao, id`
  return (yield* listCoordinators).map(({ name, paneId, workspaceId }) => ({
    paneId,
    workspaceId,
    stories: stories.filter(({ coordinator }) => coordinator === name),
    mergeRequests: mergeRequests.filter(({ coordinator }) => coordinator === name),
  }))
}).pipe(remembered)

/** The panes of the coordinators, and of the stories of open waves. */
export const recordedPanes: Query<ReadonlyArray<string>> = Effect.map(
  select(Schema.Struct({ id: Schema.String }))`
    SELECT pane_id AS id FROM coordenador WHERE pane_id <> ''
    UNION SELECT pane_id FROM onda CROSS JOIN us ON us.onda_id = onda.id WHERE encerrada_em IS NULL AND pane_id <> ''`,
  (rows) => rows.map(({ id }) => id),
)
