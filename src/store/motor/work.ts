import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { Work } from "../../domain/motor/work.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { execute, type Query, remembered, select } from "../db/query.ts"
import { pairsOf } from "../waves/among.ts"

const WorkJson = Schema.parseJson(Work)
const Row = Schema.Struct({ key: Schema.String, work: WorkJson })

/** By story key. */
export const readWork = (stories: ReadonlyArray<StoryRef>): Query<ReadonlyMap<string, Work>> =>
  Effect.map(
    select(
      Row,
    )`SELECT projeto || '/' || ref AS key, fatos AS work FROM ext_progresso WHERE (projeto, ref) IN ${pairsOf(stories)}`,
    (rows) => new Map(rows.map(({ key, work }) => [key, work])),
  )

export const findWork = (story: StoryRef): Query<Work | undefined> =>
  Effect.map(readWork([story]), (found) => found.get(storyKey(story)))

export const saveWork = ({ project, ref }: StoryRef, work: Work): Query<void> =>
  execute`
    INSERT OR REPLACE INTO ext_progresso (projeto, ref, fatos) VALUES (${project}, ${ref}, ${Schema.encodeSync(WorkJson)(work)})`

/** Changes these facts alone, since other processes write others. */
export const amendWork = (story: StoryRef, change: Partial<Work>): Query<void> =>
  Effect.flatMap(findWork(story), (work) =>
    work ? saveWork(story, { ...work, ...change }) : problem("nao_encontrado", `${storyKey(story)} não foi começada`),
  )

/** The keys of the stories that the motor has delivered and left in `rev`. */
export const deliveredInReview: Query<ReadonlySet<string>> = remembered(
  Effect.map(
    select(Schema.Struct({ key: Schema.String }))`
      SELECT projeto || '/' || ref AS key FROM us JOIN ext_progresso USING (projeto, ref)
      WHERE status = 'rev' AND fatos ->> 'head_anunciado' IS NOT NULL`,
    (rows) => new Set(rows.map(({ key }) => key)),
  ),
)
