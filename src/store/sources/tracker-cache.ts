import * as Schema from "effect/Schema"
import { key, maybe } from "../../domain/schema.ts"
import { Epic, type TrackerView } from "../../domain/sources/observation.ts"
import type { TrackedStory } from "../../domain/sources/tracker.ts"
import { type Cache, type Cached, cacheOf } from "./cache.ts"

/** By a story's full key. The source is called `taiga` whichever tracker answered. */
export const trackerCache: Cache<TrackedStory> = cacheOf(
  "taiga",
  Schema.Struct({
    title: key("titulo", Schema.String),
    status: Schema.String,
    url: Schema.String,
    closed: Schema.fromKey(maybe(Schema.Boolean), "fechada"),
    epics: Schema.fromKey(maybe(Schema.Array(Epic)), "epicos"),
  }),
)

export const trackerView = (cached: Cached<TrackedStory> | undefined): TrackerView => ({
  title: cached?.value?.title || null,
  status: cached?.value?.status || null,
  url: cached?.value?.url || null,
  epics: cached?.value?.epics ?? [],
  updatedAt: cached?.updatedAt ?? null,
  error: cached?.error ?? null,
})
