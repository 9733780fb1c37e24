import { watch } from "node:fs"
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Stream from "effect/Stream"
import * as SubscriptionRef from "effect/SubscriptionRef"
import { Database } from "./database.ts"
import { readVersions } from "./tracks.ts"

/** The kernel reports a write to the WAL just before its commit becomes visible, so we look more than once. */
const recheckPauses = [1, 4, 15, 50, 200, 1000]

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
    const wal = `${basename(database.path)}-wal`
    const startWatching = (): { close(): void } =>
      watch(database.stateDir, { persistent: false }, (_, file) => file === wal && touched.unsafeOpen())
    yield* Effect.ignore(
      Effect.acquireRelease(Effect.try(startWatching), (watcher) => Effect.sync(() => watcher.close())),
    )

    // A failure counts as a change: whoever listens should meet it too.
    const dataVersion = Effect.map(
      Effect.either(database.read(readVersions)),
      (versions) => Either.getOrUndefined(versions)?.data,
    )
    let seen = yield* dataVersion
    const look = Effect.flatMap(dataVersion, (current) => {
      if (current === seen) return Effect.void
      seen = current
      return Effect.zipRight(announce(foreign), announce(any))
    })
    const follow = Effect.gen(function* () {
      yield* touched.await
      yield* touched.close
      for (const pause of recheckPauses) {
        const again = yield* Effect.race(Effect.as(touched.await, true), Effect.as(Effect.sleep(pause), false))
        yield* look
        if (again) return
      }
    })
    yield* Effect.forkScoped(Effect.interruptible(Effect.forever(follow)))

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
