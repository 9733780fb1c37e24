import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { appendedText } from "../../domain/questions/file.ts"
import { pathInProject, type QuestionPath } from "../../domain/questions/file-path.ts"
import type { Question } from "../../domain/questions/question.ts"
import { NullableString } from "../../domain/schema.ts"
import { execute, type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { findQuestion, isQuestion, namesakeMark, ownersScope, readDetail } from "./questions.ts"

const Row = Schema.Struct({
  number: Schema.Int,
  file: NullableString,
  hash: NullableString,
  /** The last different content that was seen; null while the file is as it was imported. */
  changedHash: NullableString,
})
type Row = typeof Row.Type

/** The story's questions that came from a file of this name, in any of its folders. */
export const namesakesOf = ({ story, slug }: QuestionPath): Query<ReadonlyArray<Row>> => select(Row)`
  SELECT numero AS number, arquivo AS file, arquivo_hash AS hash, arquivo_alterado AS changedHash FROM pendencia
  WHERE projeto = ${story.project} AND ref = ${story.ref} AND (slug = ${slug} OR slug = ${slug + namesakeMark} || numero)
  ORDER BY numero`

const noteContent = (question: Question, { hash: imported }: Row, hash: string, body: string): Query<void> =>
  Effect.gen(function* () {
    const isRestored = hash === imported
    const event = { id: question.id, slug: question.slug, arquivo: question.file }
    yield* execute`UPDATE pendencia SET arquivo_alterado = ${isRestored ? null : hash} WHERE ${isQuestion(question)}`
    if (isRestored) return yield* record("pend.arquivo_restaurado", ownersScope(question), event)
    const acrescimo = appendedText((yield* readDetail(question)) ?? "", body)
    const change = { hash_registrado: imported, hash_atual: hash, acrescimo }
    yield* record("pend.arquivo_alterado", ownersScope(question), { ...event, ...change })
  })

export interface Imported {
  readonly question: Question
  /** Whether this file differs from what was imported. */
  readonly isChanged: boolean
  /** The write that records that, given the file's present body, if the database does not say so yet. */
  readonly update: ((body: string) => Query<void>) | undefined
}

/**
 * The question that a file already is: the one imported from its path, or one of which it is an exact copy. Any other
 * file of the same name, as in a later round's folder, is a new question.
 */
export const findImported = (path: QuestionPath, hash: string): Query<Imported | undefined> =>
  Effect.gen(function* () {
    const namesakes = yield* namesakesOf(path)
    const own = namesakes.find(({ file }) => file?.endsWith(`/${pathInProject(path)}`))
    const row = own ?? namesakes.find((each) => each.hash === hash)
    if (row === undefined) return undefined
    const question = yield* findQuestion(path.story, row.number)
    const isNews = own !== undefined && hash !== (own.changedHash ?? own.hash)
    const update = isNews ? (body: string) => noteContent(question, row, hash, body) : undefined
    return { question, isChanged: hash !== row.hash, update }
  })
