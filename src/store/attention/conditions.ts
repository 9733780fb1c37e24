import * as Effect from "effect/Effect"
import { type Condition, StoredCondition } from "../../domain/attention/condition.ts"
import type { OrqError } from "../../domain/errors.ts"
import { Database } from "../db/database.ts"
import { execute, listOf, now, type Query, remembered, select } from "../db/query.ts"

export const readConditions: Query<ReadonlyArray<StoredCondition>> = remembered(select(StoredCondition)`
  SELECT controlador, chave, motivo, mensagem, recuperacao, desde, proxima_tentativa
  FROM ext_condicao ORDER BY desde, controlador, chave`)

/** `desde` stays for as long as the reason does. */
export const putCondition = (controller: string, key: string, report: Condition): Query<void> =>
  Effect.flatMap(
    now,
    (at) => execute`
      INSERT INTO ext_condicao (controlador, chave, motivo, mensagem, recuperacao, desde, proxima_tentativa)
      VALUES (${controller}, ${key}, ${report.reason}, ${report.message}, ${report.recovery ?? null}, ${at},
        ${report.nextAttempt ?? null})
      ON CONFLICT (controlador, chave) DO UPDATE SET desde = iif(motivo = excluded.motivo, desde, excluded.desde),
        motivo = excluded.motivo, mensagem = excluded.mensagem, recuperacao = excluded.recuperacao,
        proxima_tentativa = excluded.proxima_tentativa`,
  )

export const dropConditions = (controller: string, keys: ReadonlyArray<string>): Query<void> =>
  execute`DELETE FROM ext_condicao WHERE controlador = ${controller} AND chave IN ${listOf(keys)}`

const aspects = ["reason", "message", "recovery", "nextAttempt"] as const

/** Keeps controllers' conditions, writing only what changed. */
export class Conditions extends Effect.Service<Conditions>()("Conditions", {
  effect: Effect.map(Database, (database) => {
    const conditionsOf = (controller: string): Effect.Effect<ReadonlyArray<StoredCondition>, OrqError> =>
      Effect.map(database.read(readConditions), (all) => all.filter((each) => each.controller === controller))

    /** A null report clears the condition. Gives the one that stood before. */
    const set = (
      controller: string,
      key: string,
      report: Condition | null,
    ): Effect.Effect<StoredCondition | undefined, OrqError> =>
      Effect.gen(function* () {
        const before = (yield* conditionsOf(controller)).find((each) => each.key === key)
        if (aspects.every((aspect) => (before?.[aspect] ?? null) === (report?.[aspect] ?? null))) return before
        yield* database.writeQuietly(report ? putCondition(controller, key, report) : dropConditions(controller, [key]))
        return before
      })

    /** Clears the conditions of every key but these. */
    const retain = (controller: string, keys: ReadonlySet<string>): Effect.Effect<void, OrqError> =>
      Effect.flatMap(conditionsOf(controller), (conditions) => {
        const stale = conditions.map(({ key }) => key).filter((key) => !keys.has(key))
        return stale.length === 0 ? Effect.void : database.writeQuietly(dropConditions(controller, stale))
      })

    return { set, retain }
  }),
  dependencies: [Database.Default],
}) {}
