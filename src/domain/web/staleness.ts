import { isFinished } from "../deliveries/delivery.ts"
import { openStories, type Snapshot } from "../snapshot.ts"
import { type SourceHealth, SourceName } from "../sources/observation.ts"
import { timestamp } from "../time.ts"

const limitMillis: Record<SourceName, number> = { herdr: 15_000, mr: 3 * 60_000, taiga: 15 * 60_000 }

/** Whether a value is too old to pass for current. One that was never read is unknown, not stale. */
export const isStale = (
  source: SourceName,
  updatedAt: string | null,
  { generatedAt }: Pick<Snapshot, "generatedAt">,
): boolean => updatedAt !== null && Date.parse(generatedAt) - Date.parse(updatedAt) > limitMillis[source]

export interface SourceState extends SourceHealth {
  readonly name: SourceName
  /** Something on the page depends on it. A source is not asked while nothing does. */
  readonly inUse: boolean
  readonly stale: boolean
}

export const sourceStates = (snapshot: Snapshot): ReadonlyArray<SourceState> => {
  const stories = openStories(snapshot)
  const inUse: Record<SourceName, boolean> = {
    herdr: [...stories, ...snapshot.coordinators].some(({ paneId }) => paneId),
    mr: stories.some(({ mergeRequests }) => !mergeRequests.every(isFinished)),
    taiga: stories.some(({ tracker }) => tracker.updatedAt !== null || tracker.error !== null),
  }
  const items: Record<SourceName, ReadonlyArray<Pick<SourceHealth, "error">>> = {
    herdr: [],
    mr: stories.flatMap(({ mergeRequests }) => mergeRequests.filter((mr) => !isFinished(mr))),
    taiga: stories.map(({ tracker }) => tracker),
  }
  return SourceName.literals.map((name) => {
    const health = snapshot.sources[name]
    // A forge's or a tracker's own error is only a suspension. Any other is told by what was asked for.
    const error = health.error ?? items[name].find((item) => item.error)?.error ?? null
    return {
      ...health,
      error,
      name,
      inUse: inUse[name],
      stale: inUse[name] && isStale(name, health.updatedAt, snapshot),
    }
  })
}

/** Those whose last good value has grown too old while they fail, which no write tells of. */
export const failingForLong = ({ sources }: Snapshot, now: number): ReadonlyArray<SourceName> =>
  SourceName.literals.filter(
    (name) => sources[name].error && isStale(name, sources[name].updatedAt, { generatedAt: timestamp(now) }),
  )
