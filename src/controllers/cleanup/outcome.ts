import * as Duration from "effect/Duration"
import type { CleanupCondition, CleanupReason } from "../../domain/cleanup/report.ts"
import { type Outcome, settled, waiting } from "../../reconcile/controller.ts"

const freeToCheck: ReadonlyArray<CleanupReason> = ["limpeza_em_andamento", "us_reivindicada", "us_ativa"]

/** What took outside calls to learn is asked again in five minutes, or when the key's generation changes. */
export const outcomeOf = (condition: CleanupCondition | undefined): Outcome =>
  condition === undefined || condition.reason === "sem_recursos"
    ? settled
    : waiting({ ...condition, after: freeToCheck.includes(condition.reason) ? undefined : Duration.minutes(5) })
