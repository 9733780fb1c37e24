import { existsSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { currentAmong, gate, isMerged, storyDeliveries } from "../../domain/cleanup/gate.ts"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import { isStoryKey, type StoryKey, storyOfKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { type Outcome, skipped, type Target, waiting } from "../../reconcile/controller.ts"
import { readConditions } from "../../store/attention/conditions.ts"
import { cleanupController, restoredStories, withWaveState } from "../../store/cleanup/cleanup.ts"
import { startedRemovals } from "../../store/cleanup/journal.ts"
import { readResources, type StoredResources } from "../../store/cleanup/resources.ts"
import { resourcesFile, storiesWithResources } from "../../store/cleanup/work-folders.ts"
import { Changes } from "../../store/db/changes.ts"
import { read } from "../../store/db/database.ts"
import { getStory, storiesAmong } from "../../store/waves/stories.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { unfinishedDeliveries } from "./context.ts"
import { outcomeOf } from "./outcome.ts"
import type { Cleaning, CleanupServices } from "./services.ts"
import { cleanStory } from "./story.ts"

/** A file that cannot be read is for the gate to refuse, once the story gets there. */
const resourcesOf = (story: Story): Cleaning<StoredResources | undefined, never> =>
  Effect.map(Effect.either(readResources(story)), Either.getOrUndefined)

/** By the cache alone, so that a pass with nothing to clean calls nobody. */
const isDue = (story: Story, stored: StoredResources | undefined): boolean => {
  const current = currentAmong(storyDeliveries(story, stored?.resources))
  return current.some(isMerged) && current.every(isFinished)
}

/** A finalizer: a merged story owns no resources. */
export const storyCleaner: MakeController<StoryKey> = (pace) =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const [workRoot] = yield* Either.all([settings.workRoot, settings.tmpRoot])
    const provided = Effect.provide(yield* Effect.context<CleanupServices>())
    // A project's stories share repositories, and git does not like a fetch beside a worktree's removal.
    const turnOf = yield* Effect.cachedFunction((_project: string) => Effect.makeSemaphore(1))

    const targets = Effect.gen(function* () {
      const owners = storiesAmong(yield* storiesWithResources(workRoot))
      const [stories, restored, conditions] = yield* read(Effect.all([owners, restoredStories, readConditions]))
      // A condition that `orq limpar` left lasts only while its story is a target.
      const noted = new Set(conditions.filter((each) => each.controller === cleanupController).map(({ key }) => key))
      const found = new Map<string, Target<StoryKey>>()
      // A run that was killed after removing recursos.json still owes the journal its last removal.
      for (const { key } of yield* read(startedRemovals)) if (isStoryKey(key)) found.set(key, { key })
      const delivered = yield* Effect.cached(unfinishedDeliveries)
      for (const story of stories) {
        const { key, status } = story
        const deliveries = storyDeliveries(story, undefined)
        if (!noted.has(key) && !deliveries.some(isMerged)) continue
        const stored = yield* resourcesOf(story)
        if (!noted.has(key) && !isDue(story, stored)) continue
        // Its remote branch waits for these to get another target.
        const stacked = (yield* delivered).filter(({ targetBranch }) =>
          deliveries.some(({ sourceBranch }) => sourceBranch === targetBranch),
        )
        found.set(key, {
          key,
          generation: JSON.stringify([stored?.content, status, restored.has(key), deliveries, stacked]),
        })
      }
      return [...found.values()]
    })

    const reconcile = (key: StoryKey): Cleaning<Outcome> =>
      Effect.gen(function* () {
        const story = yield* read(Effect.flatMap(getStory(storyOfKey(key)), withWaveState))
        const stored = yield* resourcesOf(story)
        if (existsSync(resourcesFile(workRoot, story)) && !isDue(story, stored)) {
          const condition = story.cancelled ? undefined : gate(story, storyDeliveries(story, stored?.resources))
          return condition?.reason === "aguardando_merge" ? waiting(condition) : skipped
        }
        const cleanup = yield* (yield* turnOf(story.project)).withPermits(1)(cleanStory(story, { trigger: "daemon" }))
        return outcomeOf(cleanup, `orq limpar ${key}`)
      })

    return {
      name: cleanupController,
      every: pace.remote,
      wakeups: (yield* Changes).any,
      targets: provided(targets),
      reconcile: (key) => provided(reconcile(key)),
    }
  })
