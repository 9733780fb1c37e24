import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { openStories } from "../../domain/snapshot.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { storiesWithResources } from "../cleanup/work-folders.ts"
import type { Database } from "../db/database.ts"
import { currentSnapshot } from "../snapshot.ts"
import { storiesAmong } from "../waves/stories.ts"

/** The stories whose deliveries still matter: those of open waves, and any other that has resources to clean. */
export const followedStories = (
  database: Database,
  workRoot: string | undefined,
): Effect.Effect<ReadonlyArray<Story>, OrqError> =>
  Effect.gen(function* () {
    const owning = workRoot === undefined ? [] : yield* storiesWithResources(workRoot)
    return yield* database.read(
      Effect.gen(function* () {
        const open = openStories(yield* currentSnapshot)
        const known = new Set(open.map(({ key }) => key))
        return [...open, ...(yield* storiesAmong(owning.filter((story) => !known.has(storyKey(story)))))]
      }),
    )
  })
