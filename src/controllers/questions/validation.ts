import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Forge } from "../../adapters/forge/forge.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { problem } from "../../domain/errors.ts"
import { validationOf } from "../../domain/questions/question.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import type { NewQuestion } from "../../store/questions/questions.ts"
import { type GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"
import { requireSpec } from "../../store/specs/registration.ts"
import { getStory } from "../../store/waves/stories.ts"

export const validationServices = Layer.merge(Forge.Default, Suspensions.DefaultWithoutDependencies)

/**
 * Reads the head of the spec's MR, and gives the question about it as a query for the transaction that opens it. That
 * query fails if the spec has been replaced meanwhile, since the head would be the old one's.
 */
export const prepareValidation = (
  story: StoryRef,
  options?: GuardOptions,
): Effect.Effect<Query<NewQuestion>, ReconcileError, Database | Forge | Suspensions> =>
  Effect.gen(function* () {
    const database = yield* Database
    const { guard } = yield* Suspensions
    const findSpec = Effect.flatMap(getStory(story), (found) => requireSpec(found, "uso"))
    yield* database.ensureWritable
    const { mergeRequestUrl: url, version } = yield* database.read(findSpec)
    const mr = yield* parseMergeRequestUrl(url)
    const { head } = yield* guard(mr, options)((yield* Forge).get(mr))
    if (!head) return yield* problem("forja_indisponivel", `a forja não deu o head de ${url}`)
    return Effect.flatMap(findSpec, (present) =>
      present.version === version
        ? Effect.succeed({ ...validationOf(story), validationSha: head })
        : problem("forja_indisponivel", `a spec de ${storyKey(story)} foi substituída agora`, "repita o comando"),
    )
  })
