import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import { problem } from "../../domain/errors.ts"
import { SourceFailure } from "../../domain/sources/source-failure.ts"
import { suspendedReason } from "../../domain/sources/suspension.ts"
import { isComparisonDue, isMerged, isTipDue, type TrackedSpec } from "../../domain/specs/following.ts"
import { quoted } from "../../domain/text.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { type Controller, type ReconcileError, settled, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import { storeComparison } from "../../store/specs/comparisons.ts"
import {
  type SpecFailure,
  type StoreFailure,
  storeComparisonFailure,
  storeReadingFailure,
} from "../../store/specs/errors.ts"
import { markCurrent, storeVersion } from "../../store/specs/files.ts"
import { followedSpecs, unlessReplaced } from "../../store/specs/tracked.ts"
import { redactor } from "../../system/redactor.ts"
import type { Pace } from "../pace.ts"
import { compareSpec } from "./compare.ts"
import { downloadSpec } from "./download.ts"

type Services = Database | Forge | Suspensions
type SpecTask = Effect.Effect<void, ReconcileError, Services>

const save = (tracked: TrackedSpec, query: Query<unknown>): SpecTask =>
  Effect.flatMap(Database, (database) => database.write(unlessReplaced(tracked, query)))

/** Stores the files at the MR's head, or its target's tip once merged, and at each open validation's commit. */
const readFiles = (tracked: TrackedSpec, force: boolean): SpecTask =>
  Effect.gen(function* () {
    const { spec, mergeRequest, cached, currentSha } = tracked
    if (mergeRequest.error) return yield* new SourceFailure(mergeRequest.error)
    const mr = yield* parseMergeRequestUrl(spec.mergeRequestUrl)
    const contents = (yield* Forge).contents(mr)
    const guarded = (yield* Suspensions).guard(mr)
    const redact = yield* redactor

    /** The query that stores a commit's files, which does nothing if they already are. */
    const fetched = (sha: string): Effect.Effect<Query<void>, ReconcileError> =>
      Effect.gen(function* () {
        if (cached.includes(sha)) return Effect.void
        const files = yield* guarded(downloadSpec(contents, spec.folder, sha))
        if (files.length === 0) {
          return yield* problem(
            "pasta_da_spec_ausente",
            `não há arquivo .md em ${quoted(spec.folder)} no commit ${sha}`,
          )
        }
        return storeVersion(
          tracked,
          sha,
          files.map((file) => ({ ...file, content: redact(file.content) })),
        )
      })

    const { head, targetBranch } = mergeRequest
    const asksTip = isMerged(tracked) && targetBranch && (force || isTipDue(tracked, yield* Clock.currentTimeMillis))
    const sha = asksTip ? yield* guarded(contents.tip(targetBranch)) : isMerged(tracked) ? currentSha : head
    const readCurrent =
      sha && (asksTip || sha !== currentSha || tracked.readingFailed || !cached.includes(sha))
        ? Effect.flatMap(fetched(sha), (store) => save(tracked, Effect.zipRight(store, markCurrent(tracked, sha))))
        : Effect.void
    const readValidated = tracked.validating
      .filter((each) => each !== sha && !cached.includes(each))
      .map((each) => Effect.flatMap(fetched(each), (store) => save(tracked, store)))
    // A commit that cannot be read must not keep the others from being.
    const [[failure]] = yield* Effect.partition([readCurrent, ...readValidated], (step) => step)
    if (failure) return yield* failure
  })

const compare = (tracked: TrackedSpec): SpecTask =>
  Effect.gen(function* () {
    const { spec, mergeRequest } = tracked
    if (spec.approvedSha === null || !isComparisonDue(tracked)) return
    if (mergeRequest.error) return yield* new SourceFailure(mergeRequest.error)
    const known = spec.comparisonError ? null : spec.comparison
    const comparison = yield* compareSpec(spec, spec.approvedSha, { known })
    if (comparison !== known) yield* save(tracked, storeComparison(tracked, comparison))
  })

/** Stores a step's failure, and gives it. A suspension is no news of this spec, and is left to the engine. */
const recording = (
  tracked: TrackedSpec,
  store: StoreFailure,
  step: SpecTask,
): Effect.Effect<SpecFailure | undefined, ReconcileError, Services> =>
  Effect.matchEffect(step, {
    onSuccess: () => Effect.succeed(undefined),
    onFailure: (error) => {
      const keep = (code: SpecFailure["code"]): Effect.Effect<SpecFailure, ReconcileError, Services> => {
        const failure = { code, message: error.message }
        return Effect.as(save(tracked, store(tracked, failure)), failure)
      }
      if (error._tag === "OrqError") return error.code === "pasta_da_spec_ausente" ? keep(error.code) : error
      return error.reason === suspendedReason ? error : keep(error.code)
    },
  })

const generationOf = ({ spec, validating, mergeRequest: { state, head, error } }: TrackedSpec): string =>
  JSON.stringify([spec.version, spec.approvedSha, validating, state, head, error?.code])

/** Per story: its spec's files, and whether an approved one has changed. The MR observer tells it when a head moves. */
export const specReader = (pace: Pace, force = false): Effect.Effect<Controller, never, Services | Changes> =>
  Effect.gen(function* () {
    const database = yield* Database
    const services = yield* Effect.context<Services>()

    const reconcile: Controller["reconcile"] = (key) =>
      Effect.gen(function* () {
        const tracked = (yield* database.read(followedSpecs)).find((each) => storyKey(each) === key)
        if (tracked === undefined) return settled
        yield* database.ensureWritable
        const [failure] = [
          yield* recording(tracked, storeComparisonFailure, compare(tracked)),
          yield* recording(tracked, storeReadingFailure, readFiles(tracked, force)),
        ].filter((each) => each !== undefined)
        return failure ? waiting({ reason: failure.code, message: failure.message, after: "1 minute" }) : settled
      }).pipe(Effect.provide(services))

    return {
      name: "spec",
      every: pace.remote,
      wakeups: (yield* Changes).any,
      targets: Effect.map(database.read(followedSpecs), (specs) =>
        specs.map((tracked) => ({ key: storyKey(tracked), generation: generationOf(tracked) })),
      ),
      reconcile,
    }
  })
