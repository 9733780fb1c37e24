import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import type { StoryQuery } from "../domain/waves/refs.ts"
import type { Story } from "../domain/waves/story.ts"
import { type Database, write } from "../store/db/database.ts"
import type { Query } from "../store/db/query.ts"
import { cancelStory, resumeStory } from "../store/waves/cancellations.ts"
import { findStory, getStory } from "../store/waves/stories.ts"
import { storableText } from "./storable-text.ts"

type Outcome = Effect.Effect<{ readonly changed: boolean; readonly story: Story }, OrqError, Database>

const changing = (ref: StoryQuery, change: (story: Story) => Query<boolean>): Outcome =>
  write(
    Effect.gen(function* () {
      const story = yield* findStory(ref)
      const changed = yield* change(story)
      return { changed, story: yield* getStory(story) }
    }),
  )

/** Takes a story out of its wave's count. Its status stays as it is. */
export const cancel = (ref: StoryQuery, typedReason: string | undefined): Outcome =>
  Effect.flatMap(storableText(typedReason), (reason) => changing(ref, (story) => cancelStory(story, reason)))

export const undoCancel = (ref: StoryQuery): Outcome => changing(ref, resumeStory)
