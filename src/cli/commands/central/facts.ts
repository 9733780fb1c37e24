import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../../domain/errors.ts"
import { storyOfKey } from "../../../domain/waves/refs.ts"
import { Database } from "../../../store/db/database.ts"
import { currentSnapshot } from "../../../store/snapshot.ts"
import { isOnlyABeat, type Pulse, readPulse } from "../../../store/sources/pulse.ts"
import { readJournal } from "../../../store/waves/journal.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { lockHolder } from "../../../system/pid-lock.ts"
import type { Facts } from "../../../tui/model.ts"

const recentEvents = 20

const isDaemonRunning = ({ stateDir }: Database): Effect.Effect<boolean, OrqError> =>
  Effect.map(lockHolder(daemonLockFile(stateDir)), (holder) => holder !== undefined)

export const loadFacts = (story?: string): Effect.Effect<Facts, OrqError, Database> =>
  Effect.gen(function* () {
    const database = yield* Database
    const { read } = database
    return {
      snapshot: yield* read(currentSnapshot),
      journal: story === undefined ? [] : yield* read(readJournal({ story: storyOfKey(story), limit: recentEvents })),
      daemonRunning: yield* isDaemonRunning(database),
    }
  })

/** Ages are shown in minutes, so the passing of time alone is seldom worth a frame. */
const clockMillis = 30_000

/** Gives a check of whether loading the facts again would change the screen. It costs far less than loading them. */
export const watchFacts = (database: Database): Effect.Effect<boolean> => {
  let last: { readonly pulse: Pulse; readonly running: boolean; readonly loadedAt: number } | undefined
  return Effect.gen(function* () {
    const before = last
    last = undefined
    const pulse = yield* database.read(readPulse)
    const running = yield* isDaemonRunning(database)
    const now = yield* Clock.currentTimeMillis
    const isSame =
      before?.running === running && isOnlyABeat(before.pulse, pulse) && Math.abs(now - before.loadedAt) < clockMillis
    last = { pulse, running, loadedAt: isSame ? before.loadedAt : now }
    return !isSame
  }).pipe(
    // The load that follows will show the failure.
    Effect.orElseSucceed(() => true),
  )
}
