import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { Backend, Marks } from "./backend.ts"
import { heartbeatMillis, type Revision } from "./client/protocol.ts"
import { type Refusal, refusal } from "./responses.ts"

const maxStreams = 200

/** A page keeps its own ages up to date, except for when each source was last read. */
const renewalMillis = 5 * 60_000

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
    let advancedAt = yield* Clock.currentTimeMillis
    // Counting from the clock, no revision repeats one from before a restart.
    let revision: Revision = { data: advancedAt, logs: 0 }
    let seen: Marks | undefined
    let isClosed = false
    /** One for each stream, open while it has something to send. A slow reader skips to the latest revision. */
    const streams = new Set<Effect.Latch>()
    const watched = yield* Effect.makeLatch()

    const publish = (change: Partial<Revision>): void => {
      revision = { ...revision, ...change }
      for (const stream of streams) stream.unsafeOpen()
    }

    const readMarks = Effect.orElseSucceed(backend.marks, () => seen)
    const advance = Effect.gen(function* () {
      advancedAt = yield* Clock.currentTimeMillis
      if (streams.size > 0) seen = yield* readMarks
      publish({ data: revision.data + 1 })
    })

    /** For what no write announces: a controller's conditions, a growing log, and time itself, which ages the data. */
    const look = Effect.gen(function* () {
      const marks = yield* readMarks
      const isDue = Math.abs((yield* Clock.currentTimeMillis) - advancedAt) >= renewalMillis
      if (isDue || marks?.data !== seen?.data) return yield* advance
      if (marks?.logs !== seen?.logs) publish({ logs: revision.logs + 1 })
      seen = marks
    })
    const pause = Effect.suspend(() => Effect.sleep(seen?.logs ? 500 : 800))
    const heartbeat = Effect.sync(() => publish({}))

    // The sleep folds a burst of writes, each of which would make every open page render.
    yield* Effect.forkScoped(Stream.runForEach(backend.changes, () => Effect.zipRight(advance, Effect.sleep(100))))
    yield* Effect.forkScoped(Effect.forever(Effect.zipRight(watched.whenOpen(look), pause)))
    yield* Effect.forkScoped(Effect.forever(Effect.delay(heartbeat, heartbeatMillis)))

    const follow = Effect.gen(function* () {
      if (streams.size >= maxStreams) return yield* Effect.fail(refusal(503, "Há páginas abertas demais."))
      const due = yield* Effect.makeLatch(true)
      yield* Effect.acquireRelease(
        Effect.tap(watched.open, () => void streams.add(due)),
        () => Effect.suspend(() => (streams.delete(due) && streams.size === 0 ? watched.close : Effect.void)),
      )
      const next = Effect.map(Effect.zipRight(due.await, due.close), () => revision)
      return Stream.takeWhile(Stream.repeatEffect(next), () => !isClosed)
    })

    return {
      current: Effect.sync(() => revision),
      follow,
      advance,
      close: Effect.sync(() => {
        isClosed = true
        publish({})
      }),
    }
  })
