import * as Effect from "effect/Effect"
import { branchMark, unanswered, unapproved, unfinished } from "../../domain/cleanup/gate.ts"
import { noResources } from "../../domain/cleanup/resources.ts"
import { problem } from "../../domain/errors.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import { dropCleanupCondition, setRestored } from "../../store/cleanup/cleanup.ts"
import { holdStoryLock, type RecordedResources, readResources, saveResources } from "../../store/cleanup/resources.ts"
import { Database, read } from "../../store/db/database.ts"
import { record } from "../../store/waves/journal.ts"
import { getStory } from "../../store/waves/stories.ts"
import { freshDeliveries } from "./deliveries.ts"
import type { Cleaning } from "./services.ts"

/** Starts a new generation: until it has a delivery of its own, the story is not cleaned. */
export const reopenStory = (ref: StoryRef): Cleaning<RecordedResources> =>
  Effect.gen(function* () {
    yield* (yield* Database).ensureWritable
    yield* holdStoryLock(ref)
    const story = yield* read(getStory(ref))
    const before = yield* readResources(story)
    const deliveries = yield* freshDeliveries(story, before?.resources, "command")
    if (deliveries.length === 0) return yield* problem("uso", `${story.key} não tem MR: só se reabre depois do merge`)
    const silence = unanswered(story, deliveries)
    if (silence) return yield* problem("mr_nao_conferida", silence.message, silence.recovery)
    // With no file, a complete cleanup has already checked the approvals.
    const condition = unfinished(deliveries) ?? (before && unapproved(story, deliveries))
    if (condition) return yield* problem("reabrir_recusado", condition.message, condition.recovery)

    const resources = before?.resources ?? noResources(story)
    const generation = (resources.generation ?? 0) + 1
    const urls = story.mergeRequests.map(({ url }) => url).toSorted()
    const branches = deliveries.filter(({ kind }) => kind === "branch").map(branchMark)
    const pastBranches = branches.length > 0 ? branches.toSorted() : undefined
    return yield* saveResources({ ...resources, generation, pastMergeRequests: urls, pastBranches }, before, () =>
      Effect.all(
        [
          record("recursos.reabrir", story, {
            geracao: generation,
            mrs_encerradas: urls,
            entregas_encerradas: pastBranches,
          }),
          setRestored(story, false),
          dropCleanupCondition(story),
        ],
        { discard: true },
      ),
    )
  }).pipe(Effect.scoped)
