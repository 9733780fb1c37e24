import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"

/** Finishes even after Ctrl-C. Unlike in a merely uninterruptible region, the timeouts inside it still work. */
export const toCompletion = <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> =>
  Effect.uninterruptible(Effect.flatMap(Effect.forkDaemon(Effect.interruptible(effect)), Fiber.join))
