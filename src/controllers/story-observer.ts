import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type TrackerAccess, Trackers } from "../adapters/trackers/trackers.ts"
import { openStories } from "../domain/snapshot.ts"
import type { SourceFailure } from "../domain/sources/source-failure.ts"
import type { TrackedStory } from "../domain/sources/tracker.ts"
import { isStoryKey, storyKey, storyOfKey } from "../domain/waves/refs.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { Projects } from "../store/projects/projects.ts"
import { currentSnapshot } from "../store/snapshot.ts"
import type { Suspensions } from "../store/sources/suspensions.ts"
import { trackerCache } from "../store/sources/tracker-cache.ts"
import { redactor } from "../system/redactor.ts"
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
    const redact = yield* redactor
    /** From the latest pass. A tracker that cannot be found fails its own project's stories, and no others. */
    let accesses = new Map<string, Either.Either<TrackerAccess, SourceFailure>>()

    const masked = (story: TrackedStory): TrackedStory => ({
      ...story,
      title: redact(story.title),
      epics: story.epics?.map((epic) => ({ ...epic, title: redact(epic.title) })),
    })

    const source: Source<TrackedStory> = {
      ttl: "5 minutes",
      cache: trackerCache,
      watched: Effect.gen(function* () {
        const stories = openStories(yield* database.read(currentSnapshot))
        const found: typeof accesses = new Map()
        const declared = stories.length > 0 ? yield* projects.all : undefined
        for (const slug of new Set(stories.map(({ project }) => project))) {
          const project = declared?.get(slug)
          const access = yield* Effect.either(project ? trackers.of(project) : trackers.ofUnlisted(slug))
          if (Either.isLeft(access)) found.set(slug, Either.left(access.left))
          else if (access.right) found.set(slug, Either.right(access.right))
        }
        accesses = found
        const tracked = stories.filter(({ project }) => found.has(project))
        return new Map(Object.entries(Arr.groupBy(tracked, ({ project }) => project)))
      }),
      calls: (slug, keys) =>
        Arr.fromNullable(accesses.get(slug)).map((access) => ({
          keys,
          scope: Either.getOrUndefined(access)?.scope,
          ask: Effect.gen(function* () {
            const tracker = yield* (yield* access).open
            const readings = yield* tracker(({ stories }) =>
              stories(keys.filter(isStoryKey).map((key) => storyOfKey(key).ref)),
            )
            return new Map(Array.from(readings, ([ref, reading]) => [storyKey({ project: slug, ref }), reading]))
          }),
        })),
      store: (stories) =>
        Effect.forEach(stories, ([key, story]) => trackerCache.put(key, masked(story)), {
          discard: true,
        }),
    }
    return {
      name: "taiga",
      every: pace.remote,
      wakeups: (yield* Changes).foreign,
      ...(yield* observing(source, manual)),
    }
  })
