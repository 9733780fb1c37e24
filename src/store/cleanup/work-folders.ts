import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { type StoryRef, shortId } from "../../domain/waves/refs.ts"

/** A story's own folder under the work root or the temporary root. */
export const storyFolder = (root: string, story: StoryRef): string => join(root, story.project, shortId(story))

export const resourcesFile = (workRoot: string, story: StoryRef): string =>
  join(storyFolder(workRoot, story), "recursos.json")

export const entriesOf = (directory: string): ReadonlyArray<string> =>
  Either.getOrElse(
    Either.try(() => readdirSync(directory)),
    () => [],
  )

/** The stories that have a folder under this root. */
export const storiesUnder = (root: string): ReadonlyArray<StoryRef> =>
  entriesOf(root).flatMap((project) =>
    entriesOf(join(root, project))
      .filter((name) => /^TG-[1-9]\d*$/.test(name))
      .map((name) => ({ project, ref: Number(name.slice("TG-".length)) })),
  )

/** The stories that have a `recursos.json`. Asking the disk keeps the cost apart from the number of closed stories. */
export const storiesWithResources = (workRoot: string): Effect.Effect<ReadonlyArray<StoryRef>> =>
  Effect.sync(() => storiesUnder(workRoot).filter((story) => existsSync(resourcesFile(workRoot, story))))
