import { type FSWatcher, watch } from "node:fs"
import { basename, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"

/** Gives what `read` gave before, unless the folder has changed since. */
export type Remember<Listing> = (folder: string, read: () => Listing) => Listing

export interface WatchedFolders<A> {
  /** The walk's result. While nothing has changed it costs nothing, and afterwards only the changed folders are read. */
  readonly current: Effect.Effect<A>
  /** Makes the next walk read everything, for the changes that a file system does not report. */
  readonly forgetAll: Effect.Effect<void>
  readonly changes: Stream.Stream<void>
}

/** Changes come in bursts, and one walk after a moment serves them all. */
const burstMillis = 10

/** Watches the folders that `walk` reads: for entries that come or go, and for edits to those that `matters` picks. */
export const watchFolders = <Listing, A>(
  walk: (remember: Remember<Listing>) => A,
  matters: (name: string) => boolean,
): Effect.Effect<WatchedFolders<A>, never, Scope.Scope> =>
  Effect.gen(function* () {
    const touched = yield* Effect.makeLatch()
    const known = new Map<string, { readonly watcher: FSWatcher; readonly listing: Listing }>()
    let latest: { readonly result: A } | undefined
    let watchesAll = true

    const forget = (isStale: (folder: string) => boolean): void => {
      latest = undefined
      for (const [folder, { watcher }] of known) {
        if (!isStale(folder)) continue
        watcher.close()
        known.delete(folder)
      }
    }

    const onEvent = (folder: string, event: string, name: string): void => {
      if (event !== "rename" && !matters(name)) return
      // A watch follows its folder when that is moved, so the watches below a replaced one are on the wrong folders.
      const replaced = name === basename(folder) ? folder : join(folder, name)
      forget((each) => each === folder || `${each}/`.startsWith(`${replaced}/`))
      touched.unsafeOpen()
    }

    const remember: Remember<Listing> = (folder, read) => {
      const before = known.get(folder)
      if (before !== undefined) return before.listing
      // Before reading, so that nothing falls between the two.
      const watching = Either.try(() =>
        watch(folder, { persistent: false }, (event, name) => onEvent(folder, event, name ?? "")),
      )
      const listing = read()
      if (Either.isRight(watching)) known.set(folder, { watcher: watching.right, listing })
      else watchesAll = false
      return listing
    }

    const forgetAll = Effect.sync(() => forget(() => true))
    yield* Effect.addFinalizer(() => forgetAll)
    return {
      current: Effect.sync(() => {
        if (latest !== undefined && watchesAll) return latest.result
        watchesAll = true
        latest = { result: walk(remember) }
        return latest.result
      }),
      forgetAll,
      changes: Stream.repeatEffect(
        Effect.all([touched.await, Effect.sleep(burstMillis), touched.close], { discard: true }),
      ),
    }
  })
