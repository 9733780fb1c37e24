import * as Effect from "effect/Effect"
import { toolFoldersFrom } from "../../domain/cleanup/disposable.ts"
import type { CleanupContext, OtherDelivery, OtherStory } from "../../domain/cleanup/facts.ts"
import { isGivenUp, isMergedAndIdle, storyDeliveries } from "../../domain/cleanup/gate.ts"
import { isFinished } from "../../domain/deliveries/delivery.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { centralId } from "../../store/cleanup/central-id.ts"
import { restoredStories, withWaveState } from "../../store/cleanup/cleanup.ts"
import { readResources, storyPaths } from "../../store/cleanup/resources.ts"
import { storiesWithResources } from "../../store/cleanup/work-folders.ts"
import { Database, read } from "../../store/db/database.ts"
import { hasLiveClaim } from "../../store/motor/claims.ts"
import { followedStories } from "../../store/sources/followed-stories.ts"
import { storiesAmong } from "../../store/waves/stories.ts"
import { resolveLinks } from "../../system/links.ts"
import { Settings } from "../../system/settings.ts"
import { worktreePath } from "./observe-checkout.ts"
import type { Cleaning } from "./services.ts"

/** The other stories that still need what they recorded. One that this Central does not know is taken to. */
const unfinishedStories = (own: StoryRef, workRoot: string, discard: boolean): Cleaning<ReadonlyArray<OtherStory>> =>
  Effect.gen(function* () {
    const refs = (yield* storiesWithResources(workRoot)).filter((ref) => storyKey(ref) !== storyKey(own))
    const [stories, restored] = yield* read(
      Effect.all([Effect.flatMap(storiesAmong(refs), Effect.forEach(withWaveState)), restoredStories]),
    )
    const found: Array<OtherStory> = []
    for (const ref of refs) {
      const key = storyKey(ref)
      const resources = (yield* Effect.orElseSucceed(readResources(ref), () => undefined))?.resources
      const story = stories.find((each) => each.key === key)
      // Two stories that were both given up would otherwise wait for each other.
      const hasEnded = story !== undefined && (isMergedAndIdle(story, resources) || (discard && isGivenUp(story)))
      if (resources === undefined || (hasEnded && !restored.has(key) && !(yield* read(hasLiveClaim(ref))))) continue
      const checkouts = resources.checkouts.map((each) => ({
        ...each,
        repo: resolveLinks(each.repo),
        worktree: resolveLinks(each.worktree),
      }))
      found.push({ key, checkouts, panes: resources.panes })
    }
    return found
  })

/** Every followed story's, by the cache. */
export const unfinishedDeliveries: Cleaning<ReadonlyArray<OtherDelivery>> = Effect.gen(function* () {
  const stories = yield* followedStories(yield* Database, yield* (yield* Settings).workRoot)
  return stories.flatMap((story) =>
    storyDeliveries(story, undefined)
      .filter((delivery) => !isFinished(delivery))
      .map(({ kind, id, origin, sourceBranch, targetBranch }) => ({
        story: story.key,
        kind,
        id,
        origin,
        sourceBranch,
        targetBranch,
      })),
  )
})

export const contextOf = (
  request: Pick<CleanupContext, "trigger" | "discard" | "resources" | "deliveries">,
): Cleaning<CleanupContext> =>
  Effect.gen(function* () {
    const { resources, discard } = request
    const { workRoot, tmpRoot, workFolder, tmpFolder } = yield* storyPaths(resources)
    return {
      ...request,
      centralId: yield* centralId,
      otherStories: yield* unfinishedStories(resources, workRoot, discard),
      otherDeliveries: (yield* unfinishedDeliveries).filter(({ story }) => story !== storyKey(resources)),
      toolFolders: toolFoldersFrom((yield* Settings).value("ORQ_REGENERAVEIS")),
      folders: [...resources.checkouts.map(worktreePath), resolveLinks(workFolder), resolveLinks(tmpFolder)],
      currentDirectory: resolveLinks("."),
      ownPaths: [(yield* Database).stateDir, workRoot, tmpRoot].map(resolveLinks),
    }
  })
