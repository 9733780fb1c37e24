import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Taiga } from "../adapters/taiga.ts"
import { storyKey, storyOfKey } from "../domain/refs.ts"
import { openStories } from "../domain/snapshot.ts"
import type { TrackedStory } from "../domain/tracker.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { currentSnapshot } from "../store/snapshot.ts"
import type { Suspensions } from "../store/suspensions.ts"
import { trackerCache } from "../store/tracker-cache.ts"
import { type ManualPass, observing, type Source } from "./observer.ts"
import type { Pace } from "./pace.ts"

/** Per project: the title and tracker status of the stories in open waves. */
export const storyObserver = (
  pace: Pace,
  manual?: ManualPass,
): Effect.Effect<Controller, never, Database | Changes | Suspensions | Taiga> =>
  Effect.gen(function* () {
    const database = yield* Database
    const taiga = yield* Taiga

    const source: Source<TrackedStory> = {
      ttl: "5 minutes",
      cache: trackerCache,
      watched: Effect.map(
        database.read(currentSnapshot),
        (snapshot) => new Map(Object.entries(Arr.groupBy(openStories(snapshot), ({ project }) => project))),
      ),
      calls: (project, keys) => {
        const refs = keys.map((key) => storyOfKey(key).ref)
        const ask = Effect.map(
          taiga.stories(project, refs),
          (readings) => new Map(Array.from(readings, ([ref, reading]) => [storyKey({ project, ref }), reading])),
        )
        return [{ keys, scope: { tool: "taiga" }, ask }]
      },
      store: (stories) => Effect.forEach(stories, ([key, story]) => trackerCache.put(key, story), { discard: true }),
    }
    return {
      name: "taiga",
      every: pace.remote,
      wakeups: (yield* Changes).foreign,
      ...(yield* observing(source, manual)),
    }
  })
