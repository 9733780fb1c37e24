import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type TrackedProject, Trackers } from "../adapters/trackers/trackers.ts"
import { openStories } from "../domain/snapshot.ts"
import type { TrackedStory } from "../domain/sources/tracker.ts"
import { storyKey, storyOfKey } from "../domain/waves/refs.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { Projects, type ProjectsBySlug } from "../store/projects/projects.ts"
import { currentSnapshot } from "../store/snapshot.ts"
import type { Suspensions } from "../store/sources/suspensions.ts"
import { trackerCache } from "../store/sources/tracker-cache.ts"
import { type ManualPass, observing, type Source } from "./observer.ts"
import type { Pace } from "./pace.ts"

/** Per project: the title and tracker status of the stories in open waves. */
export const storyObserver = (
  pace: Pace,
  manual?: ManualPass,
): Effect.Effect<Controller, never, Database | Changes | Suspensions | Trackers | Projects> =>
  Effect.gen(function* () {
    const database = yield* Database
    const trackers = yield* Trackers
    const projects = yield* Projects
    let declared: ProjectsBySlug = new Map()
    const projectOf = (slug: string): TrackedProject =>
      declared.get(slug) ?? { slug, tracker: "taiga", states: {}, secrets: {} }

    const source: Source<TrackedStory> = {
      ttl: "5 minutes",
      cache: trackerCache,
      watched: Effect.gen(function* () {
        const stories = openStories(yield* database.read(currentSnapshot))
        if (stories.length > 0) declared = yield* projects.all
        const tracked = stories.filter(({ project }) => projectOf(project).tracker !== "nenhum")
        return new Map(Object.entries(Arr.groupBy(tracked, ({ project }) => project)))
      }),
      calls: (slug, keys) => {
        const project = projectOf(slug)
        const ask = Effect.gen(function* () {
          const tracker = yield* trackers.open(project)
          const readings = tracker && (yield* tracker(({ stories }) => stories(keys.map((key) => storyOfKey(key).ref))))
          return new Map(Array.from(readings ?? [], ([ref, reading]) => [storyKey({ project: slug, ref }), reading]))
        })
        return [{ keys, scope: { tool: project.tracker }, ask }]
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
