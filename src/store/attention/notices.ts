import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Notice } from "../../domain/attention/notice.ts"
import type { NoticeAttempt } from "../../domain/attention/notice-step.ts"
import type { Question } from "../../domain/questions/question.ts"
import { key, NullableInt } from "../../domain/schema.ts"
import { execute, fragment, listOf, now, type Query, select, selectFirst } from "../db/query.ts"
import { questionsWhere } from "../questions/questions.ts"
import { Caller, findCoordinator } from "../waves/caller.ts"

/** Release 1.0.0 fails on any other value in `tipo`, so a notice's kind has a column of its own. */
const releasedKind = (kind: Notice["kind"]): string => (kind === "atencao" ? kind : "resposta")

const kindColumn = fragment`coalesce(especie, tipo)`

const noticeColumns = fragment`${kindColumn} AS tipo, chave, pane_id, estado, em`

export const readNotices: Query<ReadonlyArray<Notice>> = select(Notice)`
  SELECT ${noticeColumns} FROM ext_aviso ORDER BY em, tipo, chave`

export const putNotice = ({ kind, key, paneId, state }: Omit<Notice, "at">, attempt?: NoticeAttempt): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT OR REPLACE INTO ext_aviso
        (tipo, especie, chave, pane_id, estado, em, tentativas, vezes_na_tela, versao_do_status)
      VALUES (${releasedKind(kind)}, ${kind}, ${key}, ${paneId}, ${state}, ${at},
        ${attempt?.count ?? 1}, ${attempt?.timesShown ?? 0}, ${attempt?.statusVersion ?? null})`,
  )

const StoredPrompt = Schema.Struct({
  ...Notice.fields,
  count: key("tentativas", Schema.Int),
  timesShown: key("vezes_na_tela", Schema.Int),
  statusVersion: key("versao_do_status", NullableInt),
})
type StoredPrompt = typeof StoredPrompt.Type

type NoticeId = Pick<Notice, "kind" | "key">

export const findPrompt = ({ kind, key }: NoticeId): Query<StoredPrompt | undefined> =>
  selectFirst(StoredPrompt)`
    SELECT ${noticeColumns}, tentativas, vezes_na_tela, versao_do_status FROM ext_aviso
    WHERE ext_aviso.tipo = ${releasedKind(kind)} AND chave = ${key}`

/** The keys of the prompts that have been typed, whether or not the agent took them. */
export const typedPrompts: Query<ReadonlySet<string>> = Effect.map(
  select(Schema.Struct({ key: Schema.String }))`SELECT chave AS key FROM ext_aviso WHERE tipo <> 'atencao'`,
  (rows) => new Set(rows.map(({ key }) => key)),
)

/** Takes back the record of an attempt in which nothing was typed. */
export const restorePrompt = ({ kind, key }: NoticeId, earlier: StoredPrompt | undefined): Query<void> =>
  earlier === undefined ? dropNotices(kind, [key]) : putNotice(earlier, earlier)

export const dropNotices = (kind: Notice["kind"], keys: ReadonlyArray<string>): Query<void> =>
  execute`DELETE FROM ext_aviso WHERE tipo = ${releasedKind(kind)} AND chave IN ${listOf(keys)}`

/** For notices of things that are no longer due, and so cannot be sent again. */
export const forgetDelivered = (kind: Notice["kind"], before: string): Query<void> =>
  execute`DELETE FROM ext_aviso WHERE ${kindColumn} = ${kind} AND estado = 'entregue' AND em < ${before}`

/** An agent that resolves a question in the very pane that would be told needs no notice of it. */
export const skipNoticeToResolver = ({ key, askedFrom, coordinator }: Question): Query<void> =>
  Effect.gen(function* () {
    const { paneId } = yield* Caller
    if (!paneId || paneId !== (askedFrom ?? (yield* findCoordinator(coordinator))?.paneId)) return
    yield* putNotice({ kind: "resposta", key, paneId, state: "entregue" })
  })

const questionKey = fragment`projeto || '/' || ref || '#P' || numero`

/**
 * The resolved questions of open waves of which nobody has been told. One from before `since` counts only if its notice
 * is already on its way to an agent: typed and not taken, or held for a person.
 */
export const untoldAnswers = (since: string): Query<ReadonlyArray<Question>> =>
  questionsWhere(fragment`
    aberta = 0 AND encerrada_em IS NULL AND (respondida_em IS NULL OR pane_origem IS NOT NULL) AND coalesce(
      (SELECT ext_aviso.estado = 'incerto' FROM ext_aviso WHERE ext_aviso.tipo = 'resposta' AND chave = ${questionKey}),
      resolvida_em >= ${since} OR EXISTS (
        SELECT 1 FROM ext_condicao
        WHERE controlador = 'avisos' AND chave = ${questionKey} AND motivo <> 'sem_destinatario'))`)
