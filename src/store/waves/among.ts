import type { StoryRef } from "../../domain/waves/refs.ts"
import { type Fragment, fragment } from "../db/query.ts"

/** The right side of `(projeto, ref) IN`. One parameter holds the list, so its length has no limit. */
export const pairsOf = (stories: ReadonlyArray<StoryRef>): Fragment =>
  fragment`(SELECT value ->> 0, value ->> 1 FROM json_each(${JSON.stringify(stories.map(({ project, ref }) => [project, ref]))}))`
