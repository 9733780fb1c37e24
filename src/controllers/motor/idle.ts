import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { waitsForPeople } from "../../domain/motor/night.ts"
import { type Controller, settled } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { write } from "../../store/db/database.ts"
import { record } from "../../store/waves/journal.ts"
import { defaultPace } from "../pace.ts"
import { readDecisions } from "./read-decisions.ts"
import { modeOf, type Run } from "./run-state.ts"
import type { MotorServices } from "./services.ts"

/** Long enough for the intake to start on the next ticket, if there is one. */
const settling = "2 seconds"

/** A run that goes on for days tells the journal when it has finished stories and can only wait for people. */
export const idleObserver = (run: Run): Effect.Effect<Controller, never, MotorServices> =>
  Effect.gen(function* () {
    const provided = Effect.provide(yield* Effect.context<MotorServices>())
    const told = new Set<string>()
    const ended = (): ReadonlyArray<string> => [...run.delivered, ...run.failed.keys()]

    const isNewlyIdle = Effect.gen(function* () {
      if (run.claimed.size > 0 || ended().every((key) => told.has(key)) || (yield* run.isPaused)) return false
      return [...(yield* readDecisions(run)).stories.values()].every(waitsForPeople)
    })

    const tell = Effect.gen(function* () {
      const keys = ended()
      const detail = { modo: modeOf(run), entregues: [...run.delivered], falhas: [...run.failed.keys()] }
      yield* write(record("motor.ocioso", {}, detail))
      for (const key of keys) told.add(key)
    })

    return {
      name: "motor_ocioso",
      every: defaultPace.remote,
      wakeups: Stream.merge((yield* Changes).any, run.wakeups),
      targets: provided(Effect.map(isNewlyIdle, (isIdle) => (isIdle ? [{ key: "noite" }] : []))),
      reconcile: () =>
        run.oneAtATime(Effect.whenEffect(tell, isNewlyIdle)).pipe(Effect.delay(settling), Effect.as(settled), provided),
    }
  })
