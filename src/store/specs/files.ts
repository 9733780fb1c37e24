import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Flag, NullableString } from "../../domain/schema.ts"
import type { SpecContent, SpecFile, SpecVersion } from "../../domain/specs/files.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { execute, fragment, now, type Query, select, selectFirst } from "../db/query.ts"
import { errorColumns, errorFields, storedError } from "./errors.ts"
import { isStory } from "./registration.ts"
import { isItsValidation } from "./specs.ts"

/** The versions that count: read for the present registration, and not empty. */
export const validVersions = fragment`(
  SELECT projeto, ref, sha, lida_em FROM spec_versao JOIN spec USING (projeto, ref, caminho, mr_url)
  WHERE EXISTS (
    SELECT 1 FROM spec_arquivo file WHERE file.projeto = spec.projeto AND file.ref = spec.ref AND file.sha = spec_versao.sha))`

const FileRow = Schema.Struct({
  path: Schema.String,
  role: Schema.Literal("pasta", "epico"),
  content: Schema.String,
  size: Schema.Number,
  tooLarge: Flag,
})

const readVersion = (story: StoryRef, sha: string): Query<SpecVersion | undefined> =>
  Effect.gen(function* () {
    const version = yield* selectFirst(Schema.Struct({ readAt: Schema.String }))`
      SELECT lida_em AS readAt FROM ${validVersions} WHERE ${isStory(story)} AND sha = ${sha}`
    if (version === undefined) return undefined
    const files = yield* select(FileRow)`
      SELECT caminho AS path, papel AS role, conteudo AS content, tamanho AS size, grande_demais AS tooLarge
      FROM spec_arquivo WHERE ${isStory(story)} AND sha = ${sha} ORDER BY ordem, caminho`
    return { sha, readAt: version.readAt, files }
  })

/** The spec at a commit; without one, its current version. */
export const readSpecContent = (story: StoryRef, sha?: string): Query<SpecContent> =>
  Effect.gen(function* () {
    const reading = yield* selectFirst(Schema.Struct({ sha: NullableString, ...errorFields }))`
      SELECT sha, ${errorColumns} FROM spec_leitura WHERE ${isStory(story)}`
    const wanted = sha ?? reading?.sha
    return { version: wanted ? yield* readVersion(story, wanted) : undefined, error: storedError(reading) }
  })

export const storeVersion = (story: StoryRef, sha: string, files: ReadonlyArray<SpecFile>): Query<void> =>
  Effect.gen(function* () {
    yield* execute`
      INSERT OR REPLACE INTO spec_versao (projeto, ref, sha, lida_em, caminho, mr_url)
      SELECT projeto, ref, ${sha}, ${yield* now}, caminho, mr_url FROM spec WHERE ${isStory(story)}`
    yield* execute`DELETE FROM spec_arquivo WHERE ${isStory(story)} AND sha = ${sha}`
    for (const [order, { path, role, content, size, tooLarge }] of files.entries()) {
      yield* execute`
        INSERT INTO spec_arquivo (projeto, ref, sha, caminho, papel, ordem, conteudo, tamanho, grande_demais)
        VALUES (${story.project}, ${story.ref}, ${sha}, ${path}, ${role}, ${order}, ${content}, ${size}, ${Number(tooLarge)})`
    }
  })

/** Makes a stored version the current one, and drops every other that no open validation asks about. */
export const markCurrent = (story: StoryRef, sha: string): Query<void> =>
  Effect.gen(function* () {
    yield* execute`
      INSERT OR REPLACE INTO spec_leitura (projeto, ref, sha, consultado_em)
      VALUES (${story.project}, ${story.ref}, ${sha}, ${yield* now})`
    const isUnused = fragment`${isStory(story)} AND sha <> ${sha} AND sha NOT IN (
      SELECT sha_validacao FROM spec JOIN pendencia validation ON ${isItsValidation}
      WHERE spec.projeto = ${story.project} AND spec.ref = ${story.ref} AND aberta AND sha_validacao IS NOT NULL)`
    yield* execute`DELETE FROM spec_arquivo WHERE ${isUnused}`
    yield* execute`DELETE FROM spec_versao WHERE ${isUnused}`
  })
