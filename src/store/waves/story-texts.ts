import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { NullableString } from "../../domain/schema.ts"
import type { DeclaredStory, StoryTexts } from "../../domain/waves/diff.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { execute, listOf, type Query, select } from "../db/query.ts"

const Row = Schema.Struct({ key: Schema.String, title: NullableString, description: NullableString })

/** What wave files have said about these stories. */
export const readStoryTexts = (stories: ReadonlyArray<StoryRef>): Query<StoryTexts> =>
  Effect.map(
    select(Row)`
      SELECT projeto || '/' || ref AS key, titulo AS title, descricao AS description
      FROM ext_us WHERE key IN ${listOf(stories.map(storyKey))}`,
    (rows) => new Map(rows.map(({ key, ...text }) => [key, text])),
  )

export const saveStoryText = ({ project, ref, title, description }: DeclaredStory): Query<void> =>
  execute`
    INSERT OR REPLACE INTO ext_us (projeto, ref, titulo, descricao) VALUES (${project}, ${ref}, ${title}, ${description})`
