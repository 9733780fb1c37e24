import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Question } from "../../domain/questions/question.ts"
import { type Fragment, fragment, now, type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { isQuestion, ownersScope, questionsWhere } from "./questions.ts"

/**
 * The questions that have news for their coordinator, oldest news first: those just opened from a file, and those just
 * answered. The motor acts on the answers to its own.
 */
export const unannouncedQuestions: Query<ReadonlyArray<Question>> = questionsWhere(
  fragment`aberta = 1 AND iif(respondida_em IS NULL, slug IS NOT NULL AND abertura_avisada_em IS NULL, avisada_em IS NULL)
    AND (projeto, ref, numero) NOT IN (SELECT projeto, ref, pendencia FROM ext_tentativa)`,
  fragment`coalesce(respondida_em, aberta_em), pendencia.id`,
)

/** Does nothing if the question has been answered since it was read: that answer is still to be announced. */
const mark = (question: Question, change: Fragment, column: Fragment, type: string, more = {}): Query<boolean> =>
  Effect.gen(function* () {
    const changed = yield* select(Schema.Unknown)`
      UPDATE pendencia SET ${change}
      WHERE ${isQuestion(question)} AND ${column} IS NULL AND resposta_versao = ${question.answerVersion} RETURNING id`
    if (changed.length === 0) return false
    const aviso = question.state === "aberta" ? "abertura" : "resposta"
    yield* record(type, ownersScope(question), { id: question.id, aviso, coordenador: question.coordinator, ...more })
    return true
  })

export const markQuestionAnnounced = (question: Question): Query<boolean> => {
  const column = question.state === "aberta" ? fragment`abertura_avisada_em` : fragment`avisada_em`
  return Effect.flatMap(now, (at) =>
    mark(question, fragment`${column} = ${at}, aviso_falhou_em = NULL`, column, "pend.avisada"),
  )
}

/** Records, once for each notice, that it found no agent. */
export const markQuestionMissed = (question: Question): Query<boolean> =>
  Effect.flatMap(now, (at) =>
    mark(question, fragment`aviso_falhou_em = ${at}`, fragment`aviso_falhou_em`, "pend.aviso_falhou", {
      motivo: "agent_not_found",
    }),
  )

/** The keys of the questions whose present notice has already found no agent. */
export const missedQuestions: Query<ReadonlySet<string>> = Effect.map(
  select(Schema.Struct({ key: Schema.String }))`
    SELECT projeto || '/' || ref || '#P' || numero AS key FROM pendencia WHERE aberta = 1 AND aviso_falhou_em IS NOT NULL`,
  (rows) => new Set(rows.map(({ key }) => key)),
)
