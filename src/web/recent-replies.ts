import * as Effect from "effect/Effect"
import type { Reply } from "./responses.ts"

export type RecentReplies<E> = <R>(key: string, make: Effect.Effect<Reply, E, R>) => Effect.Effect<Reply, E, R>

/** Makes a reply once for all who ask with the same key, however many ask at once. A failure is not kept. */
export const recentReplies = <E>(capacity: number): RecentReplies<E> => {
  const replies = new Map<string, Effect.Effect<Reply, E>>()
  return <R>(key: string, make: Effect.Effect<Reply, E, R>) =>
    Effect.gen(function* () {
      const known = replies.get(key)
      if (known) return yield* known
      // The first to ask may leave while others wait.
      const whole = Effect.uninterruptible(Effect.provide(make, yield* Effect.context<R>()))
      const reply = yield* Effect.cached(Effect.onError(whole, () => Effect.sync(() => replies.delete(key))))
      replies.set(key, reply)
      for (const oldest of [...replies.keys()].slice(0, -capacity)) replies.delete(oldest)
      return yield* reply
    })
}
