import * as Effect from "effect/Effect"
import { problem } from "../../domain/errors.ts"
import { type Answer, checkAnswer, choiceLabel, PastAnswer, relayedInChat } from "../../domain/questions/answer.ts"
import type { Question } from "../../domain/questions/question.ts"
import { localTime } from "../../domain/time.ts"
import { type StoryRef, storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, now, type Query, select } from "../db/query.ts"
import { record } from "../waves/journal.ts"
import { findQuestion, isQuestion, ownersScope } from "./questions.ts"

const findOpenQuestion = (story: StoryRef, number: number): Query<Question> =>
  Effect.filterOrFail(
    findQuestion(story, number),
    ({ open }) => open,
    ({ id, resolvedAt }) => problem("pendencia_resolvida", `${id} já foi resolvida em ${localTime(resolvedAt ?? "")}`),
  )

/** Replaces any earlier answer. The question stays open. */
export const recordAnswer = (story: Story, number: number, answer: Answer): Query<Question> =>
  Effect.gen(function* () {
    const question = yield* findOpenQuestion(story, number)
    const option = yield* checkAnswer(question, answer)
    const [text, optionId, at] = [answer.text || null, option?.id ?? null, yield* now]
    const isRelayed = answer.by === relayedInChat
    yield* execute`
      UPDATE pendencia SET resposta = ${text}, resposta_opcao = ${optionId}, respondida_em = ${at},
        respondida_por = ${answer.by}, resposta_versao = resposta_versao + 1, aviso_falhou_em = NULL,
        avisada_em = ${isRelayed ? at : null}
      WHERE ${isQuestion(question)}`
    const { answeredAt, answeredBy } = question
    yield* record("pend.responder", isRelayed ? story : ownersScope(question), {
      id: question.id,
      por: answer.by,
      opcao: optionId,
      texto: text,
      titulo_opcao: option?.title,
      ...(answeredAt && {
        anterior: { em: answeredAt, opcao: question.optionId, por: answeredBy, texto: question.answer },
      }),
    })
    return yield* findQuestion(story, number)
  })

/** Without a text, the recorded answer stands. */
export const resolveQuestion = (story: Story, number: number, given: string | undefined): Query<Question> =>
  Effect.gen(function* () {
    const question = yield* findOpenQuestion(story, number)
    const answer = given || question.answer || choiceLabel(question)
    yield* execute`
      UPDATE pendencia SET aberta = 0, resposta = ${answer}, resolvida_em = ${yield* now} WHERE ${isQuestion(question)}`
    yield* record("pend.resolver", story, { id: question.id, resposta: answer })
    return yield* findQuestion(story, number)
  })

/** Oldest first. Only the journal keeps the answers that were replaced. */
export const readPastAnswers = ({ id, story }: Question): Query<ReadonlyArray<PastAnswer>> => {
  const { project, ref } = storyOfKey(story)
  return select(PastAnswer)`
    SELECT ts AS em, coalesce(detalhe ->> 'por', '') AS por, detalhe ->> 'opcao' AS opcao,
      detalhe ->> 'titulo_opcao' AS titulo_opcao, detalhe ->> 'texto' AS texto
    FROM evento WHERE projeto = ${project} AND ref = ${ref} AND tipo = 'pend.responder' AND detalhe ->> 'id' = ${id}
    ORDER BY id`
}
