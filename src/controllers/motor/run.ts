import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type { OrqError } from "../../domain/errors.ts"
import { extendStreak, noStreak, type Outage, outageOfStreak } from "../../domain/motor/failures.ts"
import { motorCoordinator } from "../../domain/motor/queue.ts"
import { type CycleResult, type Mode, type RunReport, withResult } from "../../domain/motor/report.ts"
import type { StoryRef } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import type { Limit, Wave } from "../../domain/waves/wave.ts"
import { runOnce } from "../../reconcile/attempt.ts"
import { Conditions } from "../../store/attention/conditions.ts"
import { write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { saveMode } from "../../store/motor/motor.ts"
import { findCoordinator } from "../../store/waves/caller.ts"
import { registerCoordinator } from "../../store/waves/coordinators.ts"
import { createWave } from "../../store/waves/edits.ts"
import { record } from "../../store/waves/journal.ts"
import { mergeRequestObserver } from "../merge-request-observer.ts"
import { defaultPace } from "../pace.ts"
import { endOrphans, runCycle } from "./cycle.ts"
import { deliveryObserver } from "./delivery-observer.ts"
import type { MotorServices } from "./services.ts"

/** What the two modes share. */
export interface Run {
  /** One cycle, entered in the report. `outage` says that the loop cannot go on as it is. */
  readonly cycle: (
    story: Story,
  ) => Effect.Effect<{ readonly result: CycleResult; readonly outage: Outage | undefined }, never, MotorServices>
  /** Looks for merges, as the daemon would if there were one. */
  readonly observe: Effect.Effect<void>
}

export const startRun = (mode: Mode, report: Ref.Ref<RunReport>): Effect.Effect<Run, OrqError, MotorServices> =>
  Effect.gen(function* () {
    yield* write(saveMode(mode))
    yield* endOrphans
    const conditions = yield* Conditions
    const observers = [yield* mergeRequestObserver(defaultPace), yield* deliveryObserver(defaultPace)]
    let streak = noStreak

    // Whoever starts a list is at hand, and may have just logged in again.
    const cycle: Run["cycle"] = (story) =>
      Effect.gen(function* () {
        const result = yield* runCycle(story, { force: mode === "A" })
        yield* Ref.update(report, (before) => withResult(before, story.key, result))
        if (result._tag === "Delivered") streak = noStreak
        if (result._tag !== "StoryFailure") return { result, outage: result._tag === "Outage" ? result : undefined }
        streak = extendStreak(streak, story.key, result)
        return { result, outage: outageOfStreak(streak, result) }
      })

    return {
      cycle,
      observe: Effect.forEach(observers, (each) => Effect.ignore(runOnce(each, conditions)), { discard: true }),
    }
  })

/** The journal may be out of reach for the very reason that is being told. */
export const recordOutage = (mode: Mode, { reason, message }: Outage): Effect.Effect<void, never, MotorServices> =>
  Effect.ignore(write(record("motor.sistemico", {}, { modo: mode, classe: reason, causa: message })))

/** A wave of the motor's own, for stories that are in no open one. */
export const adopt = (title: string, limit: Limit, stories: ReadonlyArray<StoryRef>): Query<Wave> =>
  Effect.gen(function* () {
    if (!(yield* findCoordinator(motorCoordinator))) yield* registerCoordinator({ name: motorCoordinator })
    return yield* createWave({
      coordinator: motorCoordinator,
      title,
      limit,
      order: "livre",
      waitForMerge: true,
      stories: stories.map(({ project, ref }) => ({ project, ref, dependsOn: [] })),
    })
  })
