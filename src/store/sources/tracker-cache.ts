import * as Schema from "effect/Schema"
import { key } from "../../domain/schema.ts"
import type { TrackerView } from "../../domain/sources/observation.ts"
import type { TrackedStory } from "../../domain/sources/tracker.ts"
import { type Cache, type Cached, cacheOf } from "./cache.ts"

/** By a story's full key. The source is called `taiga` whichever tracker answered. */
export const trackerCache: Cache<TrackedStory> = cacheOf(
  "taiga",
  Schema.Struct({ title: key("titulo", Schema.String), status: Schema.String, url: Schema.String }),
)

export const trackerView = (cached: Cached<TrackedStory> | undefined): TrackerView => ({
  title: cached?.value?.title || null,
  status: cached?.value?.status || null,
  url: cached?.value?.url || null,
  updatedAt: cached?.updatedAt ?? null,
  error: cached?.error ?? null,
})
