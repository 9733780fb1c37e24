import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import type { Backend, Marks } from "./backend.ts"
import { heartbeatMillis, type Revision } from "./client/protocol.ts"
import { type Refusal, refusal } from "./responses.ts"

const maxStreams = 200

/** Pages tell ages in minutes. */
export const agingMillis = 60_000

/** Tells open pages when to ask for themselves again. */
export interface Live {
  readonly current: Effect.Effect<Revision>
  /** The present revision, then each new one. The place that it takes is held until the scope closes. */
  readonly follow: Effect.Effect<Stream.Stream<Revision>, Refusal, Scope.Scope>
  /** After the web's own write, so that the page which made it cannot be given an older one. */
  readonly advance: Effect.Effect<void>
  /** Ends every stream. */
  readonly close: Effect.Effect<void>
}

export const makeLive = (backend: Backend): Effect.Effect<Live, never, Scope.Scope> =>
  Effect.gen(function* () {
    // Counting from the clock, no revision repeats one from before a restart.
    let advancedAt = yield* Clock.currentTimeMillis
    const revision = yield* SubscriptionRef.make<Revision>({ data: advancedAt, logs: 0 })
    const closed = yield* Effect.makeLatch()
    const watched = yield* Effect.makeLatch()
    let streams = 0
    let seen: Marks | undefined

    const readMarks = Effect.orElseSucceed(backend.marks, () => seen)
    const advance = Effect.gen(function* () {
      advancedAt = yield* Clock.currentTimeMillis
      if (streams > 0) seen = yield* readMarks
      yield* SubscriptionRef.update(revision, ({ data, logs }) => ({ data: data + 1, logs }))
    })

    /** For what no write announces: a controller's conditions, a growing log, and time itself, which ages the data. */
    const look = Effect.gen(function* () {
      const marks = yield* readMarks
      const isDue = Math.abs((yield* Clock.currentTimeMillis) - advancedAt) >= agingMillis
      if (isDue || marks?.data !== seen?.data) return yield* advance
      if (marks?.logs === seen?.logs) return
      seen = marks
      yield* SubscriptionRef.update(revision, ({ data, logs }) => ({ data, logs: logs + 1 }))
    })

    const pause = Effect.suspend(() => Effect.sleep(seen?.logs ? 500 : 800))

    // The sleep folds a burst of writes, each of which would make every open page render.
    yield* Effect.forkScoped(Stream.runForEach(backend.changes, () => Effect.zipRight(advance, Effect.sleep(100))))
    yield* Effect.forkScoped(Effect.forever(Effect.zipRight(watched.whenOpen(look), pause)))
    const heartbeat = SubscriptionRef.update(revision, (same) => same)
    yield* Effect.forkScoped(Effect.forever(Effect.delay(watched.whenOpen(heartbeat), heartbeatMillis)))

    const count = (change: number): Effect.Effect<number> =>
      Effect.suspend(() => {
        streams += change
        return Effect.as(streams > 0 ? watched.open : watched.close, streams)
      })

    return {
      current: revision,
      follow: Effect.acquireRelease(count(1), () => count(-1)).pipe(
        Effect.filterOrFail(
          (open) => open <= maxStreams,
          () => refusal(503, "Há páginas abertas demais."),
        ),
        Effect.as(
          revision.changes.pipe(
            Stream.buffer({ capacity: 1, strategy: "sliding" }),
            Stream.interruptWhen(closed.await),
          ),
        ),
      ),
      advance,
      close: closed.open,
    }
  })
