import { watch } from "node:fs"
import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Database } from "./database.ts"

/** The kernel reports a write to the WAL just before its commit becomes visible, so we look more than once. */
const recheckMillis = [20, 150, 1000]

/** Gives the function that stops watching. */
const watchFile = (path: string, look: () => void): (() => void) => {
  const rechecks = recheckMillis.map((delay) => setTimeout(look, delay).unref())
  const watcher = watch(dirname(path), { persistent: false }, (_, file) => {
    if (file !== `${basename(path)}-wal` && file !== basename(path)) return
    look()
    for (const timer of rechecks) timer.refresh()
  })
  return () => {
    watcher.close()
    for (const timer of rechecks) clearTimeout(timer)
  }
}

interface Signal {
  readonly raise: Effect.Effect<void>
  /** However often it is raised while a reader is busy, the reader gets one element. */
  readonly stream: Stream.Stream<void>
}

const makeSignal = (): Signal => {
  const readers = new Set<Effect.Latch>()
  const subscribe = Effect.acquireRelease(
    Effect.tap(Effect.makeLatch(true), (latch) => void readers.add(latch)),
    (latch) => Effect.sync(() => readers.delete(latch)),
  )
  return {
    raise: Effect.suspend(() => Effect.forEach([...readers], (latch) => latch.open, { discard: true })),
    stream: Stream.unwrapScoped(
      Effect.map(subscribe, (latch) => Stream.repeatEffect(Effect.zipRight(latch.await, latch.close))),
    ),
  }
}

/**
 * Wake-ups from the database. Each stream emits once on subscription, so nothing is missed between subscribing and
 * reading. They are hints: a file system without change events yields none, and callers keep a timer for that.
 */
export class Changes extends Effect.Service<Changes>()("Changes", {
  scoped: Effect.gen(function* () {
    const database = yield* Database
    const any = makeSignal()
    const foreign = makeSignal()
    yield* database.onWrite(any.raise)

    const touched = yield* Effect.makeLatch()
    const watching = Effect.try(() => watchFile(database.path, () => touched.unsafeOpen()))
    yield* Effect.ignore(Effect.acquireRelease(watching, (stop) => Effect.sync(stop)))

    // A failure counts as a change: whoever listens should meet it too.
    const dataVersion = Effect.orElseSucceed(database.dataVersion, () => undefined)
    let seen = yield* dataVersion
    const look = Effect.gen(function* () {
      yield* Effect.zipRight(touched.await, touched.close)
      const before = seen
      seen = yield* dataVersion
      if (seen !== before) yield* Effect.zipRight(foreign.raise, any.raise)
    })
    yield* Effect.forkScoped(Effect.interruptible(Effect.forever(look)))

    return {
      /** After a write by anyone. */
      any: any.stream,
      /** After a write by another process. */
      foreign: foreign.stream,
    }
  }),
  dependencies: [Database.Default],
}) {}
