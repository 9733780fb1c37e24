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

/** How many last good values have grown too old while their readings fail, which no write tells of. */
export const countFailingForLong = (snapshot: Snapshot, now: number): number => {
  const { sources } = snapshot
  const stories = openStories(snapshot)
  const values: Record<SourceName, ReadonlyArray<Pick<SourceHealth, "error" | "updatedAt">>> = {
    herdr: stories.flatMap(({ pane }) => pane ?? []),
    mr: stories.flatMap(({ mergeRequests }) => mergeRequests),
    taiga: stories.map(({ tracker }) => tracker),
  }
  const at = { generatedAt: timestamp(now) }
  return SourceName.literals.flatMap((name) =>
    [sources[name], ...values[name]].filter(
      ({ error, updatedAt }) => (error ?? sources[name].error) && isStale(name, updatedAt, at),
    ),
  ).length
}
