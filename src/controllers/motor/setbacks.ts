import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { Secrets } from "../../adapters/secrets.ts"
import type { OrqError } from "../../domain/errors.ts"
import {
  type ActionError,
  classify,
  extendStreak,
  Outage,
  outageOfStreak,
  type Setback,
} from "../../domain/motor/failures.ts"
import { fenced } from "../../domain/motor/markdown.ts"
import { lacksOnlyAnnouncement } from "../../domain/motor/work.ts"
import { type StoryKey, storyOfKey } from "../../domain/waves/refs.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { chargeAttempt } from "../../store/motor/attempts.ts"
import { findWork } from "../../store/motor/work.ts"
import { getStory } from "../../store/waves/stories.ts"
import { releaseClaim, releaseTicket } from "./release.ts"
import { isOneShot, pause, type Run } from "./run-state.ts"
import type { MotorServices } from "./services.ts"

/** How long a story that turned out to be someone else's is left alone. */
const asideInterval = Duration.toMillis("10 minutes")

/** Classifies a failure and masks the secrets in its message. Every failure of the motor passes through here. */
export const setbackOf = (error: ActionError): Effect.Effect<Setback, never, Secrets> =>
  Effect.map(Secrets, ({ redact }) => Object.assign(classify(error), { message: redact(error.message) }))

/** Gives a claimed story back, here and in the tracker. `alongside` shares the transaction. */
export const release = (
  run: Run,
  key: StoryKey,
  reason: string,
  alongside: Query<unknown> = Effect.void,
): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const story = storyOfKey(key)
    const claimed = run.claimed.get(key)
    // Dropped from the run at once: a claimed story in `wait` counts as withdrawn, which would interrupt what follows.
    yield* write(Effect.zipRight(alongside, claimed ? releaseClaim(story, reason) : Effect.void)).pipe(
      Effect.ensuring(Effect.sync(() => run.claimed.delete(key))),
    )
    // A story whose delivery only lacks its announcement is still the motor's in the tracker.
    const work = yield* read(findWork(story))
    if (claimed === undefined || (work?.tree && lacksOnlyAnnouncement(work))) return
    yield* releaseTicket(story, claimed.tickets, `O orq devolveu esta US:\n\n${fenced(reason)}`).pipe(
      Effect.catchAll((cause) =>
        Effect.flatMap(setbackOf(cause), ({ message }) =>
          Effect.logWarning(`segue com o motor no tracker: ${message}`),
        ),
      ),
    )
  })

const labels = { StoryFailure: "falhou", Withdrawn: "pulada", Outage: "falha sistêmica" }

/** What follows from a failed action: for the story, and for the rest of the run. */
export const recover = (
  run: Run,
  key: StoryKey,
  action: string,
  error: ActionError,
): Effect.Effect<void, never, MotorServices> =>
  Effect.gen(function* () {
    const setback = yield* setbackOf(error)
    const { message } = setback
    yield* Effect.log(`${labels[setback._tag]}: ${message}`)
    // Recorded in the run before the release, so that no other story takes the freed slot during an outage.
    if (setback._tag === "Outage") {
      run.skipped.set(key, labels.Outage)
      yield* pause(run, setback, key, action)
    } else if (setback._tag === "Withdrawn") {
      run.skipped.set(key, message)
      const until = isOneShot(run) ? Infinity : (yield* Clock.currentTimeMillis) + asideInterval
      run.setAside.set(key, { reason: "com_outro_no_tracker", message, until })
    } else {
      run.failed.set(key, message)
      run.streak = extendStreak(run.streak, key, setback)
      const outage = outageOfStreak(run.streak, setback)
      if (outage) yield* pause(run, outage)
    }
    const charge =
      setback._tag === "StoryFailure" && !setback.charged
        ? Effect.flatMap(getStory(storyOfKey(key)), (story) => chargeAttempt(story, setback))
        : Effect.void
    if (setback._tag !== "StoryFailure" && !run.claimed.has(key)) return
    yield* Effect.catchAll(release(run, key, message, charge), (unrecorded) => pauseOn(run, unrecorded))
  })

/** For a failure that is no story's, such as an unreadable `projetos.yaml` or a tracker that is down. */
export const pauseOn = (run: Run, error: ActionError, action?: string): Effect.Effect<void, never, MotorServices> =>
  Effect.flatMap(setbackOf(error), (setback) =>
    pause(
      run,
      setback._tag === "Outage" ? setback : new Outage({ reason: "indisponivel", message: setback.message }),
      undefined,
      action,
    ),
  )
