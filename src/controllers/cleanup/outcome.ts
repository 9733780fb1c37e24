import { type Cleanup, type CleanupReason, conditionOf } from "../../domain/cleanup/report.ts"
import { type Outcome, settled, waiting } from "../../reconcile/controller.ts"

const freeToCheck: ReadonlyArray<CleanupReason> = ["limpeza_em_andamento", "us_reivindicada", "us_ativa"]

/**
 * What was cut short is tried again within seconds. Any other answer that took outside calls is asked for again in five
 * minutes, or when the key's generation changes. `retry` is the command that runs the cleanup by hand.
 */
export const outcomeOf = (cleanup: Cleanup, retry: string): Outcome => {
  const condition = conditionOf(cleanup, retry)
  if (condition === undefined || condition.reason === "sem_recursos") return settled
  if (freeToCheck.includes(condition.reason)) return waiting(condition)
  const wasCutShort = condition.reason === "mr_nao_conferida" || cleanup.items.some(({ inconclusive }) => inconclusive)
  return waiting({ ...condition, after: wasCutShort ? "backoff" : "5 minutes" })
}
