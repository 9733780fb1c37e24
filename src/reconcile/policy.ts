import * as Duration from "effect/Duration"
import type * as Either from "effect/Either"
import type { Condition } from "../domain/attention/condition.ts"
import type { FailureClass } from "../domain/sources/source-failure.ts"
import { timestamp } from "../domain/time.ts"
import type { Controller, Outcome, ReconcileError } from "./controller.ts"

/** What follows one attempt at a key. */
export interface FollowUp {
  /** Null clears the key's condition; undefined leaves it alone. */
  readonly condition: Condition | null | undefined
  /** Milliseconds until the next attempt; undefined leaves it to the next pass. */
  readonly delay: number | undefined
  /** Whether passes and wake-ups must respect the delay. */
  readonly held: boolean
  readonly failed: boolean
}

export interface AttemptContext {
  readonly now: number
  /** How many attempts in a row had failed before this one. */
  readonly failures: number
  /** From 0 to 1. */
  readonly jitter: number
}

const firstBackoff = Duration.toMillis("2 seconds")
const defaultMaxBackoff = Duration.minutes(5)

const recoveries: Record<FailureClass, string | null> = {
  autenticacao: "faça o login na ferramenta e rode `orq atualizar --forcar`",
  limite_de_taxa: null,
  indisponivel: null,
  ferramenta_ausente: "instale a ferramenta; `orq plugin doctor` mostra onde o orq a procura",
  nao_encontrado: null,
  proibido: null,
}

type Timing = Pick<Controller, "every" | "maxBackoff">

const backoffOf = ({ maxBackoff = defaultMaxBackoff }: Timing, { failures, jitter }: AttemptContext): number =>
  Math.round(Math.min(firstBackoff * 2 ** failures, Duration.toMillis(maxBackoff)) * (1 - jitter / 2))

const afterOutcome = (timing: Timing, outcome: Outcome, context: AttemptContext): FollowUp => {
  const calm = { condition: null, delay: undefined, held: false, failed: false }
  switch (outcome._tag) {
    case "Settled":
      return calm
    case "Skipped":
      return { ...calm, condition: undefined }
    case "Again":
      return { ...calm, delay: Duration.toMillis(outcome.after) }
    case "Waiting": {
      const { reason, message, recovery = null, after } = outcome
      const failed = after === "backoff"
      const delay = failed ? backoffOf(timing, context) : after === undefined ? undefined : Duration.toMillis(after)
      const nextAttempt = delay === undefined ? null : timestamp(context.now + delay)
      return { condition: { reason, message, recovery, nextAttempt }, delay, held: delay !== undefined, failed }
    }
  }
}

const afterFailure = (timing: Timing, error: ReconcileError, context: AttemptContext): FollowUp => {
  const { now } = context
  const retry = (delay: number, held: boolean): FollowUp => ({
    condition: {
      reason: error._tag === "OrqError" ? error.code : error.class,
      message: error.message,
      recovery: error._tag === "OrqError" ? (error.recovery ?? null) : recoveries[error.class],
      nextAttempt: timestamp(now + delay),
    },
    delay,
    held,
    failed: true,
  })
  if (error._tag === "SourceFailure") {
    // The stored suspension refuses earlier calls itself, and someone may lift it before its time.
    if (error.retryAt !== undefined && error.retryAt > now) return retry(error.retryAt - now, false)
    const asksNoBackoff = ["ferramenta_ausente", "nao_encontrado", "proibido"].includes(error.class)
    if (asksNoBackoff) return retry(Duration.toMillis(timing.every), true)
  }
  return retry(backoffOf(timing, context), true)
}

export const followUpOf = (
  timing: Timing,
  result: Either.Either<Outcome, ReconcileError>,
  context: AttemptContext,
): FollowUp =>
  result._tag === "Right" ? afterOutcome(timing, result.right, context) : afterFailure(timing, result.left, context)
