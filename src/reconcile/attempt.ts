import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Random from "effect/Random"
import type { Condition, StoredCondition } from "../domain/attention/condition.ts"
import { messageOf, type OrqError, problem } from "../domain/errors.ts"
import type { Controller, ReconcileError } from "./controller.ts"
import { type FollowUp, followUpOf } from "./policy.ts"

/** Where conditions are kept. */
export interface ConditionStore {
  /** A null report clears the condition. Gives the one that stood before. */
  readonly set: (
    controller: string,
    key: string,
    report: Condition | null,
  ) => Effect.Effect<StoredCondition | undefined, OrqError>
  /** Clears the conditions of every key but these. */
  readonly retain: (controller: string, keys: ReadonlySet<string>) => Effect.Effect<void, OrqError>
}

/** A bug in one controller must not stop the others. */
export const containing = <A>(effect: Effect.Effect<A, ReconcileError>): Effect.Effect<A, ReconcileError> =>
  Effect.catchAllDefect(effect, (defect) => problem("inesperado", messageOf(defect)))

/** Stores the condition, and logs it only if it says something new. */
export const publish = (
  store: ConditionStore,
  controller: string,
  key: string,
  report: Condition | null,
): Effect.Effect<void> =>
  Effect.matchEffect(store.set(controller, key, report), {
    onFailure: ({ code, message }) => Effect.logWarning(`condição não gravada (${code}): ${message}`),
    onSuccess: (before) => {
      if (before?.reason === report?.reason && before?.message === report?.message) return Effect.void
      return Effect.log(report ? `${report.reason}: ${report.message}` : "resolvido")
    },
  }).pipe(Effect.annotateLogs({ controller, key }))

/** Reconciles one key once, and records how that ended. */
export const attempt = (
  controller: Controller,
  store: ConditionStore,
  key: string,
  failures = 0,
): Effect.Effect<FollowUp> =>
  Effect.gen(function* () {
    const reconciling = Effect.suspend(() => controller.reconcile(key))
    const result = yield* reconciling.pipe(containing, Effect.annotateLogs({ key }), Effect.either)
    const context = { now: yield* Clock.currentTimeMillis, failures, jitter: yield* Random.next }
    const followUp = followUpOf(controller, result, context)
    if (followUp.condition !== undefined) yield* publish(store, controller.name, key, followUp.condition)
    return followUp
  })

/** One pass over every key, for a command that does by hand what the daemon does for ever. */
export const runOnce = (
  controller: Controller,
  store: ConditionStore,
  concurrency: number | "unbounded" = 1,
): Effect.Effect<void, ReconcileError> =>
  Effect.gen(function* () {
    const keys = (yield* controller.targets).map(({ key }) => key)
    yield* store.retain(controller.name, new Set(keys))
    yield* Effect.forEach(keys, (key) => attempt(controller, store, key), { concurrency, discard: true })
  })
