import * as Duration from "effect/Duration"
import type { CleanupCondition } from "../../domain/cleanup/report.ts"
import { type Outcome, settled, waiting } from "../../reconcile/controller.ts"

/** What took outside calls to learn is asked again in five minutes, or when the key's generation changes. */
export const outcomeOf = (condition: CleanupCondition | undefined): Outcome => {
  if (condition === undefined || condition.reason === "sem_recursos") return settled
  const isFreeToCheck = condition.reason === "limpeza_em_andamento" || condition.reason === "us_reivindicada"
  return waiting({ ...condition, after: isFreeToCheck ? undefined : Duration.minutes(5) })
}
