import * as Schema from "effect/Schema"
import { key, NullableInt } from "../schema.ts"
import type { Turn } from "./turn.ts"

/** Sums over turns. A sum is null when no turn told its part, and never counts an unknown as zero silently. */
export const Spending = Schema.Struct({
  turns: key("turnos", Schema.Int),
  costUsd: key("custo_usd", Schema.NullOr(Schema.Number)),
  turnsOfUnknownCost: key("turnos_sem_custo", Schema.Int),
  inputTokens: key("tokens_entrada", NullableInt),
  outputTokens: key("tokens_saida", NullableInt),
  seconds: key("segundos", Schema.Int),
})
export type Spending = typeof Spending.Type

/** Rounded to millionths, so that 0.1 + 0.2 is 0.3. */
const sum = (values: ReadonlyArray<number | null>): number | null =>
  values.every((value) => value === null)
    ? null
    : Math.round(values.reduce<number>((total, value) => total + (value ?? 0), 0) * 1e6) / 1e6

export const spendingOf = (turns: ReadonlyArray<Turn>): Spending => {
  const ended = turns.flatMap(({ endedAt, ...turn }) => (endedAt === null ? [] : { ...turn, endedAt }))
  const millis = sum(ended.map(({ startedAt, endedAt }) => Math.max(0, Date.parse(endedAt) - Date.parse(startedAt))))
  return {
    turns: turns.length,
    costUsd: sum(ended.map(({ costUsd }) => costUsd)),
    turnsOfUnknownCost: ended.filter(({ costUsd }) => costUsd === null).length,
    inputTokens: sum(ended.map(({ inputTokens }) => inputTokens)),
    outputTokens: sum(ended.map(({ outputTokens }) => outputTokens)),
    seconds: Math.round((millis ?? 0) / 1000),
  }
}

export const formatUsd = (amount: number): string => `US$ ${amount.toFixed(2).replace(".", ",")}`

export const formatCost = ({ costUsd, turnsOfUnknownCost }: Spending): string =>
  costUsd === null ? "custo desconhecido" : `${turnsOfUnknownCost > 0 ? "ao menos " : ""}${formatUsd(costUsd)}`
