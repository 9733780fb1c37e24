import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { askForge } from "../controllers/cleanup/deliveries.ts"
import { type Cleaning, cleanupServices } from "../controllers/cleanup/services.ts"
import { onlyMergeRequest } from "../domain/cleanup/approval.ts"
import type { MergeRequestRef } from "../domain/deliveries/merge-request.ts"
import { type OrqError, problem } from "../domain/errors.ts"
import { key } from "../domain/schema.ts"
import { asProblem } from "../domain/sources/source-failure.ts"
import type { StoryQuery } from "../domain/waves/refs.ts"
import { dropCleanupCondition } from "../store/cleanup/cleanup.ts"
import { readResources, recordResources } from "../store/cleanup/resources.ts"
import { read } from "../store/db/database.ts"
import { linkMergeRequest } from "../store/deliveries/merge-requests.ts"
import { record } from "../store/waves/journal.ts"
import { findStory, getStory } from "../store/waves/stories.ts"

export const Approved = Schema.Struct({
  story: key("us", Schema.String),
  url: Schema.String,
  sha: Schema.String,
  file: key("arquivo", Schema.String),
})
export type Approved = typeof Approved.Type

export interface Approval {
  /** By default, the story's only one. */
  readonly mr?: MergeRequestRef | undefined
  /** The commit that was reviewed; by default, the MR's head at this moment. */
  readonly sha?: string | undefined
}

const presentHead = (mr: MergeRequestRef): Cleaning<string, OrqError> =>
  askForge(mr, "command").pipe(
    Effect.catchTag("SourceFailure", asProblem("mr_nao_conferida")),
    Effect.flatMap(({ head }) =>
      head ? Effect.succeed(head) : problem("mr_nao_conferida", `a forja não deu o head de ${mr.url}`, "passe --sha"),
    ),
  )

/** Records a head as approved, which the cleanup asks for, and links the MR if need be. The forge is told nothing. */
export const approve = (ref: StoryQuery, approval: Approval = {}): Effect.Effect<Approved, OrqError> =>
  Effect.gen(function* () {
    const story = yield* read(findStory(ref))
    const mr = approval.mr ?? (yield* onlyMergeRequest(story, (yield* readResources(story))?.resources))
    const { url } = mr
    const sha = approval.sha ?? (yield* presentHead(mr))
    const alongside = Effect.all([
      Effect.flatMap(getStory(story), (current) => linkMergeRequest(current, mr)),
      record("mr.aprovar", story, { url, sha }),
      dropCleanupCondition(story),
    ])
    const { file } = yield* recordResources(story, { approved: { [url]: sha } }, alongside)
    return { story: story.key, url, sha, file }
  }).pipe(Effect.provide(cleanupServices))
