import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Attempts } from "../../domain/motor/facts.ts"
import type { StoryFailure } from "../../domain/motor/failures.ts"
import { splitQuestion } from "../../domain/motor/questions.ts"
import { Flag } from "../../domain/schema.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, type Query, remembered, select } from "../db/query.ts"
import { resolveQuestion } from "../questions/answers.ts"
import { askQuestion, findQuestion, isQuestion } from "../questions/questions.ts"
import { record } from "../waves/journal.ts"

const Row = Schema.Struct({
  story: Schema.String,
  failures: Schema.Int,
  question: Schema.Int,
  needsAnswer: Flag,
  answered: Flag,
})

/** By story key, oldest question first. */
export const readAttempts: Query<ReadonlyMap<string, Attempts>> = remembered(
  Effect.map(
    select(Row)`
    SELECT t.projeto || '/' || t.ref AS story, falhas AS failures, numero AS question,
      exige_resposta AS needsAnswer, NOT aberta OR respondida_em IS NOT NULL AS answered
    FROM ext_tentativa t JOIN pendencia p ON (p.projeto, p.ref, p.numero) = (t.projeto, t.ref, t.pendencia)
    ORDER BY p.id`,
    (rows) => new Map(rows.map(({ story, ...attempts }) => [story, attempts])),
  ),
)

/** Resolves the story's question with `answer`, if it is still open. */
export const clearAttempts = (story: Story, answer: string | undefined): Query<void> =>
  Effect.gen(function* () {
    const attempts = (yield* readAttempts).get(story.key)
    if (attempts === undefined) return
    if ((yield* findQuestion(story, attempts.question)).open) yield* resolveQuestion(story, attempts.question, answer)
    yield* execute`DELETE FROM ext_tentativa WHERE projeto = ${story.project} AND ref = ${story.ref}`
  })

/** Counts the attempt, and keeps its cause in the story's one open question. The agent's own is always asked anew. */
export const chargeAttempt = (story: Story, { kind, message, needsAnswer = false, asked }: StoryFailure): Query<void> =>
  Effect.gen(function* () {
    const stored = (yield* readAttempts).get(story.key)
    const before = stored?.answered ? undefined : stored
    const failures = (before?.failures ?? 0) + 1
    const text = needsAnswer ? `O motor parou: ${message}` : `O motor falhou (tentativa ${failures}): ${message}`
    const kept = asked ? undefined : before?.question
    if (kept === undefined) yield* clearAttempts(story, undefined)
    else {
      yield* execute`
        UPDATE pendencia SET texto = ${text}, detalhe = NULL, opcoes = NULL
        WHERE ${isQuestion({ story: story.key, number: kept })}`
    }
    const content = asked ? { ...splitQuestion(asked.question), options: asked.options } : { text }
    const question = kept ?? (yield* askQuestion(story, { kind: "decisao", ...content })).number
    yield* execute`
      INSERT OR REPLACE INTO ext_tentativa (projeto, ref, falhas, pendencia, exige_resposta)
      VALUES (${story.project}, ${story.ref}, ${failures}, ${question}, ${Number(needsAnswer)})`
    yield* record("motor.falha", story, { tipo: kind, motivo: message, tentativa: failures })
  })
