import * as Effect from "effect/Effect"
import { Notice } from "../../domain/attention/notice.ts"
import type { Question } from "../../domain/questions/question.ts"
import { execute, fragment, listOf, now, type Query, select } from "../db/query.ts"
import { questionsWhere } from "../questions/questions.ts"

export const readNotices: Query<ReadonlyArray<Notice>> = select(Notice)`
  SELECT tipo, chave, pane_id, estado, em FROM ext_aviso ORDER BY em, tipo, chave`

export const putNotice = ({ kind, key, paneId, state }: Omit<Notice, "at">): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT OR REPLACE INTO ext_aviso (tipo, chave, pane_id, estado, em)
      VALUES (${kind}, ${key}, ${paneId}, ${state}, ${at})`,
  )

export const dropNotices = (kind: Notice["kind"], keys: ReadonlyArray<string>): Query<void> =>
  execute`DELETE FROM ext_aviso WHERE tipo = ${kind} AND chave IN ${listOf(keys)}`

/** A notice comes after its answer, so these are about answers that `untoldAnswers(since)` no longer sees. */
export const forgetOldAnswers = (since: string): Query<void> =>
  execute`DELETE FROM ext_aviso WHERE tipo = 'resposta' AND em < ${since}`

/** The questions of open waves that were resolved from `since` on, and of which nobody has been told. */
export const untoldAnswers = (since: string): Query<ReadonlyArray<Question>> =>
  questionsWhere(fragment`
    aberta = 0 AND resolvida_em >= ${since} AND encerrada_em IS NULL AND NOT EXISTS (
      SELECT 1 FROM ext_aviso WHERE ext_aviso.tipo = 'resposta' AND chave = projeto || '/' || ref || '#P' || numero)`)
