import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { StoryInWave } from "../../domain/cleanup/gate.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { dropConditions } from "../attention/conditions.ts"
import { execute, type Query, select, selectFirst } from "../db/query.ts"
import { findWaveHeader } from "../waves/waves.ts"

/** The names under which conditions are kept. */
export const cleanupController = "limpeza"
export const closingController = "encerramento"

/** For a write that changes what the last cleanup saw. */
export const dropCleanupCondition = ({ key }: { readonly key: string }): Query<void> =>
  dropConditions(cleanupController, [key])

export const restoredStories: Query<ReadonlySet<string>> = Effect.map(
  select(Schema.Struct({ key: Schema.String }))`SELECT projeto || '/' || ref AS key FROM ext_restaurada`,
  (rows) => new Set(rows.map(({ key }) => key)),
)

export const setRestored = ({ project, ref }: StoryRef, restored: boolean): Query<void> =>
  restored
    ? execute`INSERT OR IGNORE INTO ext_restaurada (projeto, ref) VALUES (${project}, ${ref})`
    : execute`DELETE FROM ext_restaurada WHERE projeto = ${project} AND ref = ${ref}`

export const withWaveState = (story: Story): Query<StoryInWave> =>
  Effect.map(findWaveHeader(story.waveId), (wave) => ({ ...story, waveIsOpen: isOpen(wave) }))

/** `key` is a story's or a wave's. */
export const dockerSignOf = (key: string): Query<string | undefined> =>
  Effect.map(
    selectFirst(Schema.Struct({ sign: Schema.String }))`SELECT sinal AS sign FROM ext_uso_docker WHERE chave = ${key}`,
    (row) => row?.sign,
  )

export const rememberDockerSign = (key: string, sign: string | undefined): Query<void> =>
  sign === undefined
    ? Effect.void
    : execute`INSERT OR IGNORE INTO ext_uso_docker (chave, sinal) VALUES (${key}, ${sign})`

export const forgetDockerSign = (key: string): Query<void> => execute`DELETE FROM ext_uso_docker WHERE chave = ${key}`
