import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../../domain/errors.ts"
import { isRunning } from "../../../domain/motor/state.ts"
import type { Snapshot } from "../../../domain/snapshot.ts"
import { type StoryKey, storyOfKey } from "../../../domain/waves/refs.ts"
import { Database } from "../../../store/db/database.ts"
import type { Query } from "../../../store/db/query.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { readShownDetail } from "../../../store/questions/questions.ts"
import { currentSnapshot, readSnapshot } from "../../../store/snapshot.ts"
import { isOnlyABeat, type Pulse, readPulse } from "../../../store/sources/pulse.ts"
import { readJournal } from "../../../store/waves/journal.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { isLocked } from "../../../system/flock.ts"
import { motorLockFile } from "../../../system/motor-files.ts"
import { Settings } from "../../../system/settings.ts"
import type { Wakeup } from "../../../tui/loop.ts"
import type { CentralFacts } from "../../../tui/model.ts"
import { withoutUnusedTracker } from "../../../tui/sources.ts"

const recentEvents = 20

/** A motor that is killed writes nothing, so the snapshot of the last write would go on saying that it runs. */
const liveSnapshot = ({ read, stateDir }: Database): Effect.Effect<Snapshot, OrqError> =>
  Effect.gen(function* () {
    const snapshot = yield* read(currentSnapshot)
    const isOutdated = isRunning(snapshot.motor) && !(yield* isLocked(motorLockFile(stateDir)))
    return isOutdated ? yield* read(readSnapshot({ includeClosed: false })) : snapshot
  })

const readDetails = ({ openQuestions }: Snapshot, story: string): Query<CentralFacts["details"]> =>
  Effect.map(
    Effect.forEach(
      openQuestions.filter((question) => question.story === story && question.hasDetail),
      (question) => Effect.map(readShownDetail(question), (detail) => [question.key, detail ?? ""] as const),
    ),
    (entries) => new Map(entries),
  )

/** A `projetos.yaml` that cannot be read is for the commands that need it to report. */
const declaredTrackers: Effect.Effect<CentralFacts["trackers"], never, Projects> = Effect.flatMap(
  Projects,
  ({ all }) => all,
).pipe(
  Effect.map((projects) => new Map(Array.from(projects, ([slug, { tracker }]) => [slug, tracker]))),
  Effect.orElseSucceed(() => new Map()),
)

export const loadFacts = (story?: StoryKey): Effect.Effect<CentralFacts, OrqError, Database | Projects | Settings> =>
  Effect.gen(function* () {
    const database = yield* Database
    const { read, stateDir } = database
    const snapshot = yield* liveSnapshot(database)
    const trackers = yield* declaredTrackers
    return {
      snapshot: withoutUnusedTracker(snapshot, trackers),
      journal: story === undefined ? [] : yield* read(readJournal({ story: storyOfKey(story), limit: recentEvents })),
      details: story === undefined ? new Map() : yield* read(readDetails(snapshot, story)),
      daemonRunning: yield* isLocked(daemonLockFile(stateDir)),
      trackers,
      webUrl: (yield* Settings).value("ORQ_WEB_URL"),
    }
  })

/** Ages are shown in minutes, so the passing of time alone is seldom worth a frame. */
const redrawMillis = 30_000

/** For a write that the pulse does not cover and that came together with one of the daemon's. */
const reloadMillis = 120_000

/** Gives a check of what the screen has to do, if anything. It costs far less than loading the facts. */
export const watchFacts = ({ read, stateDir }: Database): Effect.Effect<Wakeup | undefined> => {
  const locks = Effect.all([isLocked(daemonLockFile(stateDir)), isLocked(motorLockFile(stateDir))])
  let last: { readonly pulse: Pulse; readonly running: string } | undefined
  let [loadedAt, drawnAt] = [0, 0]
  return Effect.gen(function* () {
    const before = last
    last = undefined
    const pulse = yield* read(readPulse)
    const running = String(yield* locks)
    const now = yield* Clock.currentTimeMillis
    last = { pulse, running }
    if (before?.running !== running || !isOnlyABeat(before.pulse, pulse) || Math.abs(now - loadedAt) >= reloadMillis) {
      loadedAt = now
      drawnAt = now
      return { _tag: "Stale" } as const
    }
    if (Math.abs(now - drawnAt) < redrawMillis) return undefined
    drawnAt = now
    return { _tag: "Aged", answeredAt: pulse } as const
  }).pipe(
    // The load that follows will show the failure.
    Effect.orElseSucceed(() => ({ _tag: "Stale" }) as const),
  )
}
