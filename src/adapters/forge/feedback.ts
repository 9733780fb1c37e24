import * as Effect from "effect/Effect"
import { ciFeedback, jobsToRead, unhandledJobs } from "../../domain/deliveries/failed-jobs.ts"
import type { Feedback, FeedbackOptions } from "../../domain/deliveries/feedback.ts"
import type { MergeRequestRef } from "../../domain/deliveries/merge-request.ts"
import { peopleToCheck, reviewFeedback } from "../../domain/deliveries/reviews.ts"
import { type Api, type Request, whenRefused } from "./api.ts"
import { dialects } from "./dialect-by-tool.ts"

type Fetch = (api: Api, ref: MergeRequestRef, options: FeedbackOptions) => Request<ReadonlyArray<Feedback>>

/** A log that expired or is too large to read must not hide its job's failure. */
const orNoLog = (log: Request<string>): Request<string> =>
  log.pipe(
    whenRefused(""),
    Effect.catchIf(
      ({ code }) => code === "resposta_invalida",
      () => Effect.succeed(""),
    ),
  )

const fromPipeline: Fetch = (api, ref, { handled }) =>
  Effect.gen(function* () {
    const { head, jobs } = yield* dialects[ref.tool].failedPipeline(api, ref)
    const read = yield* Effect.forEach(unhandledJobs(head, jobs, handled), (job, i) =>
      Effect.map(i < jobsToRead ? orNoLog(job.log) : Effect.succeed(""), (log) => ({ ...job, log })),
    )
    return ciFeedback(head, read)
  })

const fromReviews: Fetch = (api, ref, options) =>
  Effect.gen(function* () {
    const dialect = dialects[ref.tool]
    const discussion = yield* dialect.discussion(api, ref)
    const committers = yield* Effect.filter(peopleToCheck(discussion, options), (person) =>
      dialect.isCommitter(api, ref.path, person),
    )
    return reviewFeedback(discussion, committers, options)
  })

const byKind: Record<Feedback["kind"], Fetch> = { ci: fromPipeline, revisao: fromReviews }

export const fetchFeedback: Fetch = (api, ref, options) =>
  Effect.map(
    Effect.forEach(new Set(options.kinds), (kind) => byKind[kind](api, ref, options)),
    (found) => found.flat(),
  )
