import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import {
  type Question,
  type QuestionContent,
  QuestionOption,
  QuestionState,
  questionId,
  questionKey,
} from "../../domain/questions/question.ts"
import { Flag, NullableInt, NullableString } from "../../domain/schema.ts"
import { type StoryRef, storyKey, storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import type { Listing } from "../db/paging.ts"
import {
  allOf,
  execute,
  type Fragment,
  fragment,
  now,
  type Query,
  select,
  selectFirst,
  selectOne,
} from "../db/query.ts"
import { type EventScope, record } from "../waves/journal.ts"

const Row = Schema.Struct({
  project: Schema.String,
  ref: Schema.Number,
  number: Schema.Number,
  kind: Schema.String,
  text: Schema.String,
  askedFrom: NullableString,
  open: Flag,
  answer: NullableString,
  openedAt: Schema.String,
  resolvedAt: NullableString,
  waveId: Schema.Number,
  coordinator: Schema.String,
  state: QuestionState,
  hasDetail: Flag,
  options: NullableString,
  slug: NullableString,
  file: NullableString,
  author: NullableString,
  optionId: NullableInt,
  answeredAt: NullableString,
  answeredBy: NullableString,
  announcedAt: NullableString,
  answerVersion: Schema.Number,
  fileChanged: Flag,
  validationSha: NullableString,
  noCoordinator: Flag,
})

const StoredOptions = Schema.parseJson(Schema.Array(QuestionOption))

const optionsIn = (json: string | null): ReadonlyArray<QuestionOption> =>
  json ? Option.getOrElse(Schema.decodeOption(StoredOptions)(json), () => []) : []

/** A story's slugs are unique in the table, so a file whose name is taken is stored as `<slug>~<question number>`. */
export const namesakeMark = "~"

const stateColumn = fragment`iif(aberta, iif(respondida_em IS NULL, 'aberta', 'respondida'), 'resolvida')`

/** The condition may name `pendencia`, `us` and `onda`. Oldest first, unless an order is given. */
export const questionsWhere = (
  condition: Fragment,
  order: Fragment = fragment`aberta_em, pendencia.id`,
): Query<ReadonlyArray<Question>> =>
  Effect.map(
    select(Row)`
      SELECT projeto AS project, ref, numero AS number, tipo AS kind, texto AS text, pane_origem AS askedFrom,
        aberta AS open, resposta AS answer, aberta_em AS openedAt, resolvida_em AS resolvedAt,
        onda_id AS waveId, coordenador AS coordinator, ${stateColumn} AS state, detalhe IS NOT NULL AS hasDetail,
        opcoes AS options, slug, arquivo AS file, autor AS author, resposta_opcao AS optionId,
        respondida_em AS answeredAt, respondida_por AS answeredBy, avisada_em AS announcedAt,
        resposta_versao AS answerVersion, arquivo_alterado IS NOT NULL AS fileChanged, sha_validacao AS validationSha,
        ${stateColumn} = 'respondida' AND aviso_falhou_em IS NOT NULL AND avisada_em IS NULL AS noCoordinator
      FROM us JOIN pendencia USING (projeto, ref) JOIN onda ON onda.id = us.onda_id
      WHERE ${condition} ORDER BY ${order}`,
    (rows) =>
      rows.map(({ project, ref, ...row }) => {
        const story = storyKey({ project, ref })
        return Object.assign(row, {
          id: questionId({ project, ref }, row.number),
          story,
          key: questionKey({ story, number: row.number }),
          options: optionsIn(row.options),
          slug: row.slug?.split(namesakeMark)[0] ?? null,
        })
      }),
  )

export interface QuestionFilter {
  /** Answered ones included. */
  readonly onlyOpen?: boolean | undefined
  /** The resolved come latest first. */
  readonly state?: QuestionState | undefined
  readonly coordinator?: string | undefined
  readonly waveId?: number | undefined
  readonly project?: string | undefined
}

export const listQuestions = (filter: QuestionFilter): Query<ReadonlyArray<Question>> => {
  const { onlyOpen, state, coordinator, waveId, project } = filter
  return questionsWhere(
    allOf(
      onlyOpen && fragment`aberta = 1`,
      state !== undefined && fragment`${stateColumn} = ${state}`,
      coordinator !== undefined && fragment`coordenador = ${coordinator}`,
      waveId !== undefined && fragment`onda_id = ${waveId}`,
      project !== undefined && fragment`projeto = ${project}`,
    ),
    state === "resolvida" ? fragment`resolvida_em DESC, pendencia.id DESC` : undefined,
  )
}

export const resolvedQuestions: Listing<Question> = {
  source: fragment`pendencia WHERE NOT aberta`,
  rows: (window) => questionsWhere(fragment`NOT aberta`, fragment`resolvida_em DESC, pendencia.id DESC ${window}`),
}

/** The condition that picks one row of `pendencia`. */
export const isQuestion = ({ story, number }: Pick<Question, "story" | "number">): Fragment => {
  const { project, ref } = storyOfKey(story)
  return fragment`projeto = ${project} AND ref = ${ref} AND numero = ${number}`
}

/** For an event about the question that is signed by its wave's owner, whoever caused it. */
export const ownersScope = ({ story, waveId, coordinator }: Question): EventScope => ({
  ...storyOfKey(story),
  waveId,
  signer: coordinator,
})

export const findQuestion = (story: StoryRef, number: number): Query<Question> =>
  Effect.flatMap(questionsWhere(isQuestion({ story: storyKey(story), number })), ([found]) =>
    found
      ? Effect.succeed(found)
      : problem("nao_encontrado", `pendência ${questionId(story, number)} não encontrada`, "veja `orq pend list`"),
  )

/** The Markdown body, which listings leave out for its size. */
export const readDetail = (question: Question): Query<string | null> =>
  Effect.map(
    selectOne(Schema.Struct({ detail: NullableString }))`
      SELECT detalhe AS detail FROM pendencia WHERE ${isQuestion(question)}`,
    ({ detail }) => detail,
  )

/** What its file has gained at the end since the import. Only the journal keeps that, as the question never changes. */
export const readAppendedText = ({ id, story, fileChanged }: Question): Query<string | null> => {
  if (!fileChanged) return Effect.succeed(null)
  const { project, ref } = storyOfKey(story)
  return Effect.map(
    selectFirst(Schema.Struct({ text: NullableString }))`
      SELECT detalhe ->> 'acrescimo' AS text FROM evento
      WHERE projeto = ${project} AND ref = ${ref} AND tipo = 'pend.arquivo_alterado' AND detalhe ->> 'id' = ${id}
      ORDER BY id DESC LIMIT 1`,
    (event) => event?.text ?? null,
  )
}

/** All the Markdown that a person should read before answering. */
export const readShownDetail = (question: Question): Query<string | null> =>
  Effect.zipWith(readDetail(question), readAppendedText(question), (detail, appended) =>
    appended === null ? detail : `${detail}\n## Acrescentado ao arquivo depois\n\n${appended}\n`,
  )

/** Undoes `splitQuestion`: the detail of a question that came from no file is its whole text. */
export const withWholeText = (question: Question): Query<Question> =>
  question.hasDetail && question.slug === null
    ? Effect.map(readDetail(question), (detail) => ({ ...question, text: detail?.trim() ?? question.text }))
    : Effect.succeed(question)

/** The story as a brief tells it. */
export const withWholeQuestions = (story: Story): Query<Story> =>
  Effect.map(Effect.forEach(story.questions, withWholeText), (questions) => ({ ...story, questions }))

export interface SourceFile {
  readonly slug: string
  readonly path: string
  /** SHA-256 of its bytes. */
  readonly hash: string
  readonly author: string
  /** Another question of the story came from a file of the same name. */
  readonly isNamesake: boolean
}

export interface NewQuestion extends QuestionContent {
  readonly askedFrom?: string | undefined
  readonly validationSha?: string | undefined
  readonly source?: SourceFile | undefined
}

export const askQuestion = (story: Story, asked: NewQuestion): Query<Question> =>
  Effect.gen(function* () {
    const { kind, text, detail = null, options, validationSha: sha, source } = asked
    const { number } = yield* selectOne(Schema.Struct({ number: Schema.Int }))`
      UPDATE us SET proxima_pendencia = proxima_pendencia + 1 WHERE projeto = ${story.project} AND ref = ${story.ref}
      RETURNING proxima_pendencia - 1 AS number`
    const pane = asked.askedFrom || null
    const slug = source?.isNamesake ? `${source.slug}${namesakeMark}${number}` : source?.slug
    yield* execute`
      INSERT INTO pendencia (projeto, ref, numero, tipo, texto, pane_origem, aberta, aberta_em, detalhe, opcoes,
        sha_validacao, slug, arquivo, arquivo_hash, autor)
      VALUES (${story.project}, ${story.ref}, ${number}, ${kind}, ${text}, ${pane}, 1, ${yield* now}, ${detail},
        ${options ? Schema.encodeSync(StoredOptions)(options) : null}, ${sha ?? null},
        ${slug ?? null}, ${source?.path ?? null}, ${source?.hash ?? null}, ${source?.author ?? null})`
    const question = yield* findQuestion(story, number)
    const origin = source
      ? { origem: "arquivo", slug: source.slug, arquivo: source.path, autor: source.author, opcoes: options?.length }
      : { pane_origem: pane }
    const event = { id: question.id, tipo: kind, texto: text, sha, ...origin }
    yield* record("pend.add", source ? ownersScope(question) : story, event)
    return question
  })
