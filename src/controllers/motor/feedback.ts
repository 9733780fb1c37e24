import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Forge } from "../../adapters/forge/forge.ts"
import { Credentials, Secrets } from "../../adapters/secrets.ts"
import type { Delivery } from "../../domain/deliveries/delivery.ts"
import type { Feedback } from "../../domain/deliveries/feedback.ts"
import { parseMergeRequestUrl } from "../../domain/deliveries/merge-request-url.ts"
import type { OrqError } from "../../domain/errors.ts"
import type { Facts } from "../../domain/motor/facts.ts"
import { activityVersion, unreadMergeRequest } from "../../domain/motor/following.ts"
import { isOpenCause, type NewCause } from "../../domain/motor/turn.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { type Controller, type ReconcileError, settled } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { write } from "../../store/db/database.ts"
import { findClaim } from "../../store/motor/claims.ts"
import { addCause, dropUntouchedCauses, readCauses } from "../../store/motor/turns.ts"
import { amendWork } from "../../store/motor/work.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import type { Variables } from "../../system/settings.ts"
import { defaultPace } from "../pace.ts"
import { readDecisions } from "./read-decisions.ts"
import { type Run, resumeAfter } from "./run-state.ts"
import type { MotorServices } from "./services.ts"
import { pauseOn } from "./setbacks.ts"

const kinds = ["ci", "revisao"] as const

const summaries = { ci: "a pipeline falhou", revisao: "há comentários de revisão" }

const causeOf = (
  { label }: Delivery,
  { kind, evidence, text, thread }: Feedback,
  redact: (text: string) => string,
): NewCause => ({
  kind,
  evidence,
  summary: `${summaries[kind]} em ${label}`,
  text: redact(text),
  thread,
})

/** One story at a time, so that a vault that is down is asked once. Undefined during a pause. */
const credentialsOf = (
  run: Run,
  { secrets }: DeclaredProject,
): Effect.Effect<Variables | undefined, never, MotorServices> =>
  Effect.gen(function* () {
    if (yield* run.isPaused) return undefined
    return yield* Effect.zipLeft((yield* Secrets).resolve(secrets), resumeAfter(run, "feedback"))
  }).pipe(
    Effect.catchAll((error) => Effect.as(pauseOn(run, error, "feedback"), undefined)),
    run.oneAtATime,
  )

/** The open causes become what the MR asks for now, so a thread that was resolved meanwhile costs no turn. */
const readFeedback = (
  run: Run,
  { story, causes }: Facts,
  project: DeclaredProject,
  delivery: Delivery,
): Effect.Effect<void, ReconcileError, MotorServices> =>
  Effect.gen(function* () {
    const credentials = yield* credentialsOf(run, project)
    if (credentials === undefined) return
    const { redact } = yield* Secrets
    const ref = yield* parseMergeRequestUrl(delivery.id)
    const handled = causes.filter((cause) => !isOpenCause(cause)).map(({ evidence }) => evidence)
    const options = { kinds: kinds.filter((kind) => project.reactTo.includes(kind)), bots: project.bots, handled }
    const asking = (yield* Suspensions).guard(ref)((yield* Forge).feedback(ref, options))
    const activity = activityVersion(project, delivery)
    const feedback = activity === null ? [] : yield* Effect.provideService(asking, Credentials, credentials)
    yield* write(
      Effect.gen(function* () {
        // A round that began meanwhile makes this reading stale. It is read again afterwards.
        if (yield* findClaim(story)) return
        yield* dropUntouchedCauses(story, kinds)
        const known = new Set((yield* readCauses([story])).map(({ evidence }) => evidence))
        for (const item of feedback)
          if (!known.has(item.evidence)) yield* addCause(story, causeOf(delivery, item, redact))
        yield* amendWork(story, { activity })
      }),
    )
  })

/** Per delivered story: failed pipelines and review comments become causes. It asks only when the MR shows news. */
export const feedback = (run: Run): Effect.Effect<Controller, never, MotorServices> =>
  Effect.gen(function* () {
    const services = yield* Effect.context<MotorServices>()
    const withNews: Effect.Effect<ReadonlyArray<readonly [Facts, DeclaredProject, Delivery]>, OrqError> = readDecisions(
      run,
    ).pipe(
      Effect.map(({ stories, enabled }) =>
        (enabled ? [...stories.values()] : []).flatMap(({ facts }) => {
          const delivery = unreadMergeRequest(facts)
          return delivery && facts.project ? [[facts, facts.project, delivery] as const] : []
        }),
      ),
      Effect.provide(services),
    )
    return {
      name: "retorno",
      every: defaultPace.remote,
      wakeups: Stream.merge((yield* Changes).any, run.wakeups),
      targets: Effect.map(withNews, (all) =>
        all.map(([{ story }, , { activity }]) => ({ key: story.key, generation: activity ?? "" })),
      ),
      reconcile: (key) =>
        Effect.flatMap(withNews, (all) =>
          Effect.forEach(
            all.filter(([{ story }]) => story.key === key),
            (news) => readFeedback(run, ...news),
          ),
        ).pipe(Effect.as(settled), Effect.provide(services)),
    }
  })
