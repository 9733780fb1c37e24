import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { budgetDay, type DayUse } from "../../domain/motor/budget.ts"
import { Cause, type NewCause, type NextTurn, StoredUsage, Turn, type TurnResult } from "../../domain/motor/turn.ts"
import type { Usage } from "../../domain/motor/usage.ts"
import { timestamp } from "../../domain/time.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { execute, listOf, now, type Query, select, selectOne } from "../db/query.ts"
import { pairsOf } from "../waves/among.ts"
import { record } from "../waves/journal.ts"

/** Oldest first. */
export const readTurns = (stories: ReadonlyArray<StoryRef>): Query<ReadonlyArray<Turn>> =>
  select(
    Turn,
  )`SELECT *, projeto || '/' || ref AS us FROM ext_turno WHERE (projeto, ref) IN ${pairsOf(stories)} ORDER BY id`

export const readCauses = (stories: ReadonlyArray<StoryRef>): Query<ReadonlyArray<Cause>> =>
  select(
    Cause,
  )`SELECT *, projeto || '/' || ref AS us FROM ext_causa WHERE (projeto, ref) IN ${pairsOf(stories)} ORDER BY id`

const DaySum = Schema.Struct({
  project: Schema.String,
  turns: Schema.Int,
  costUsd: Schema.NullOr(Schema.Number),
  inputTokens: Schema.Number,
  outputTokens: Schema.Number,
})

/** What the turns that ended in the last 24 hours used, by project. */
export const readEndedInDay: Query<ReadonlyMap<string, DayUse["ended"]>> = Effect.gen(function* () {
  const since = timestamp((yield* Clock.currentTimeMillis) - Duration.toMillis(budgetDay))
  const sums = yield* select(DaySum)`
    SELECT projeto AS project, count(*) AS turns, sum(custo_usd) AS costUsd,
      total(tokens_entrada) AS inputTokens, total(tokens_saida) AS outputTokens
    FROM ext_turno INDEXED BY ext_turno_por_fim
    WHERE fim > ${since} AND coalesce(custo_usd, tokens_entrada, tokens_saida) IS NOT NULL
    GROUP BY projeto, custo_usd IS NULL`
  return new Map(Object.entries(Arr.groupBy(sums, ({ project }) => project)))
})

/** The stories for which a person has asked for a turn that is still to come. */
export const readRequested: Query<ReadonlyArray<StoryRef>> = select(
  Schema.Struct({ project: Schema.String, ref: Schema.Int }),
)`SELECT DISTINCT projeto AS project, ref FROM ext_causa WHERE causa = 'pedido' AND NOT tratada`

export const addCause = (
  { project, ref }: StoryRef,
  { kind, evidence, summary, text, thread }: NewCause,
): Query<void> =>
  execute`
    INSERT INTO ext_causa (projeto, ref, causa, evidencia, resumo, texto, discussao)
    VALUES (${project}, ${ref}, ${kind}, ${evidence}, ${summary}, ${text ?? ""}, ${thread ?? null})`

export const dropOpenCauses = ({ project, ref }: StoryRef, kinds: ReadonlyArray<Cause["kind"]>): Query<void> =>
  execute`DELETE FROM ext_causa WHERE projeto = ${project} AND ref = ${ref} AND NOT tratada AND causa IN ${listOf(kinds)}`

/** One that a turn has begun on stays, so that no half-done edit is delivered with no turn behind it. */
export const dropUntouchedCauses = ({ project, ref }: StoryRef, kinds: ReadonlyArray<Cause["kind"]>): Query<void> =>
  execute`DELETE FROM ext_causa WHERE projeto = ${project} AND ref = ${ref} AND turno IS NULL AND causa IN ${listOf(kinds)}`

/** Gives the turn's id. */
export const startTurn = (story: Story, role: Turn["role"], { kind, causes, requested }: NextTurn): Query<number> =>
  Effect.gen(function* () {
    const { id } = yield* selectOne(Schema.Struct({ id: Schema.Int }))`
      INSERT INTO ext_turno (projeto, ref, papel, causa, a_pedido, inicio)
      VALUES (${story.project}, ${story.ref}, ${role}, ${kind}, ${Number(requested)}, ${yield* now}) RETURNING id`
    yield* execute`UPDATE ext_causa SET turno = ${id} WHERE id IN ${listOf(causes.map((cause) => cause.id))}`
    return id
  })

export const saveConversation = (turnId: number, conversation: string): Query<void> =>
  execute`UPDATE ext_turno SET conversa = ${conversation} WHERE id = ${turnId}`

export interface TurnEnd {
  readonly result: TurnResult
  readonly title?: string | undefined
  readonly summary?: string | undefined
  readonly usage?: Usage | undefined
  readonly totals?: Usage | undefined
  /** If it did not end just now. */
  readonly at?: string | undefined
}

/** A turn that concluded has dealt with its causes. After any other they stay open. */
export const endTurn = (
  story: Story,
  turnId: number,
  { result, title, summary, usage, totals, at }: TurnEnd,
): Query<void> =>
  Effect.gen(function* () {
    const cost = usage?.costUsd ?? null
    const { causa, papel } = yield* selectOne(Schema.Struct({ causa: Schema.String, papel: Schema.String }))`
      UPDATE ext_turno SET fim = ${at ?? (yield* now)}, resultado = ${result}, titulo = ${title ?? null},
        resumo = ${summary ?? null}, custo_usd = ${cost}, tokens_entrada = ${usage?.inputTokens ?? null},
        tokens_saida = ${usage?.outputTokens ?? null}, totais = ${totals ? Schema.encodeSync(StoredUsage)(totals) : null}
      WHERE id = ${turnId} RETURNING causa, papel`
    if (result === "concluido") yield* markCauses(story, turnId, true)
    yield* record("motor.turno", story, { causa, papel, resultado: result, custo_usd: cost })
  })

const markCauses = ({ project, ref }: StoryRef, turnId: number, handled: boolean): Query<void> =>
  execute`UPDATE ext_causa SET tratada = ${Number(handled)} WHERE projeto = ${project} AND ref = ${ref} AND turno = ${turnId}`

export const markCollected = (turnId: number, collected: boolean): Query<void> =>
  execute`UPDATE ext_turno SET coletado = ${Number(collected)} WHERE id = ${turnId}`

/** The turn said that it concluded, but left nothing that can be used, so its causes are open again. */
export const rejectTurn = (story: StoryRef, turnId: number): Query<void> =>
  Effect.zipRight(
    execute`UPDATE ext_turno SET resultado = 'falhou', coletado = 1 WHERE id = ${turnId}`,
    markCauses(story, turnId, false),
  )

/** At a delivery, or when the story moves to a new branch. */
export const closeTurns = ({ project, ref }: StoryRef): Query<void> =>
  execute`UPDATE ext_turno SET encerrado = 1 WHERE projeto = ${project} AND ref = ${ref}`
