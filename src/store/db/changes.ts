import { watch } from "node:fs"
import { basename, dirname } from "node:path"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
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

/**
 * Wake-ups from the database. Each stream emits once on subscription, so nothing is missed between subscribing and
 * reading. They are hints: a file system without change events yields none, and callers keep a timer for that.
 */
export class Changes extends Effect.Service<Changes>()("Changes", {
  scoped: Effect.gen(function* () {
    const database = yield* Database
    const any = yield* SubscriptionRef.make<void>(undefined)
    const foreign = yield* SubscriptionRef.make<void>(undefined)
    const announce = (ref: SubscriptionRef.SubscriptionRef<void>): Effect.Effect<void> =>
      SubscriptionRef.set(ref, undefined)
    yield* database.onWrite(announce(any))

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
      if (seen !== before) yield* Effect.zipRight(announce(foreign), announce(any))
    })
    yield* Effect.forkScoped(Effect.interruptible(Effect.forever(look)))

    const folded = (ref: SubscriptionRef.SubscriptionRef<void>): Stream.Stream<void> =>
      Stream.buffer(ref.changes, { capacity: 1, strategy: "sliding" })
    return {
      /** After a write by anyone. */
      any: folded(any),
      /** After a write by another process. */
      foreign: folded(foreign),
    }
  }),
  dependencies: [Database.Default],
}) {}
