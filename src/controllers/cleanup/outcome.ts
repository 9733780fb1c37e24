import * as Duration from "effect/Duration"
import type { Holdup } from "../../domain/cleanup/report.ts"
import { type Outcome, settled, waiting } from "../../reconcile/controller.ts"

/** What took outside calls to learn is asked again in five minutes, or when the key's generation changes. */
export const outcomeOf = (holdup: Holdup | undefined): Outcome => {
  if (holdup === undefined || holdup.reason === "sem_recursos") return settled
  const isFreeToCheck = holdup.reason === "limpeza_em_andamento" || holdup.reason === "us_reivindicada"
  return waiting({ ...holdup, after: isFreeToCheck ? undefined : Duration.minutes(5) })
}
