import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { problem } from "../../domain/errors.ts"
import { type Question, type QuestionKind, questionId } from "../../domain/questions/question.ts"
import { NullableString } from "../../domain/schema.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { allOf, execute, Flag, type Fragment, fragment, now, type Query, select, selectOne } from "../db/query.ts"
import { record } from "../waves/journal.ts"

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
})

/** The condition may name `pendencia`, `us` and `onda`. Oldest first. */
export const questionsWhere = (condition: Fragment): Query<ReadonlyArray<Question>> =>
  Effect.map(
    select(Row)`
      SELECT projeto AS project, ref, numero AS number, tipo AS kind, texto AS text, pane_origem AS askedFrom,
        aberta AS open, resposta AS answer, aberta_em AS openedAt, resolvida_em AS resolvedAt,
        onda_id AS waveId, coordenador AS coordinator
      FROM us JOIN pendencia USING (projeto, ref) JOIN onda ON onda.id = us.onda_id
      WHERE ${condition} ORDER BY aberta_em, pendencia.id`,
    (rows) =>
      rows.map(({ project, ref, ...row }) => ({
        id: questionId({ project, ref }, row.number),
        story: storyKey({ project, ref }),
        ...row,
      })),
  )

export interface QuestionFilter {
  readonly onlyOpen?: boolean | undefined
  readonly coordinator?: string | undefined
  readonly waveId?: number | undefined
}

export const listQuestions = ({ onlyOpen, coordinator, waveId }: QuestionFilter): Query<ReadonlyArray<Question>> =>
  questionsWhere(
    allOf(
      onlyOpen && fragment`aberta = 1`,
      coordinator !== undefined && fragment`coordenador = ${coordinator}`,
      waveId !== undefined && fragment`onda_id = ${waveId}`,
    ),
  )

export const findQuestion = (story: StoryRef, number: number): Query<Question> =>
  Effect.flatMap(
    questionsWhere(fragment`projeto = ${story.project} AND ref = ${story.ref} AND numero = ${number}`),
    ([found]) =>
      found
        ? Effect.succeed(found)
        : problem("nao_encontrado", `pendência ${questionId(story, number)} não encontrada`, "veja `orq pend list`"),
  )

export interface NewQuestion {
  readonly kind: QuestionKind
  readonly text: string
  readonly askedFrom?: string | undefined
}

export const askQuestion = (story: Story, { kind, text, askedFrom }: NewQuestion): Query<Question> =>
  Effect.gen(function* () {
    const { number } = yield* selectOne(Schema.Struct({ number: Schema.Int }))`
      UPDATE us SET proxima_pendencia = proxima_pendencia + 1 WHERE projeto = ${story.project} AND ref = ${story.ref}
      RETURNING proxima_pendencia - 1 AS number`
    const pane = askedFrom || null
    yield* execute`
      INSERT INTO pendencia (projeto, ref, numero, tipo, texto, pane_origem, aberta, aberta_em)
      VALUES (${story.project}, ${story.ref}, ${number}, ${kind}, ${text}, ${pane}, 1, ${yield* now})`
    yield* record("pend.add", story, { id: questionId(story, number), tipo: kind, texto: text, pane_origem: pane })
    return yield* findQuestion(story, number)
  })

/** What the person has already answered: their text, or else the option that they picked. */
const recordedAnswer = ({ project, ref }: StoryRef, number: number): Query<string | null> =>
  Effect.map(
    selectOne(Schema.Struct({ answer: NullableString }))`
      SELECT coalesce(resposta, 'opção ' || resposta_opcao || coalesce((
        SELECT ' (' || (value ->> 'titulo') || ')' FROM json_each(CASE WHEN json_valid(opcoes) THEN opcoes END)
        WHERE type = 'object' AND value ->> 'id' = resposta_opcao), '')) AS answer
      FROM pendencia WHERE projeto = ${project} AND ref = ${ref} AND numero = ${number}`,
    ({ answer }) => answer,
  )

export const resolveQuestion = (story: Story, number: number, given: string | undefined): Query<Question> =>
  Effect.gen(function* () {
    const { id, open, resolvedAt } = yield* findQuestion(story, number)
    if (!open) return yield* problem("pendencia_resolvida", `${id} já foi resolvida em ${resolvedAt}`)
    const answer = given || (yield* recordedAnswer(story, number))
    yield* execute`
      UPDATE pendencia SET aberta = 0, resposta = ${answer}, resolvida_em = ${yield* now}
      WHERE projeto = ${story.project} AND ref = ${story.ref} AND numero = ${number}`
    yield* record("pend.resolver", story, { id, resposta: answer })
    return yield* findQuestion(story, number)
  })
