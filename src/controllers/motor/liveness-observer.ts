import * as Effect from "effect/Effect"
import { settled } from "../../reconcile/controller.ts"
import { Database } from "../../store/db/database.ts"
import { amendRun, readMotorState } from "../../store/motor/state.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { Liveness } from "../../system/liveness.ts"
import type { MakeController } from "../services.ts"

/** A motor that is killed writes nothing, so open screens and notices learn of it from this write. */
export const motorLivenessObserver: MakeController = (pace) =>
  Effect.map(Database, ({ read, write }) => {
    const hasDied = Effect.gen(function* () {
      const { run } = yield* readMotorState
      return run?.endedAt === null && run.process !== null && !(yield* (yield* Liveness).isAlive(run.process))
    })
    return {
      name: "motor_vivo",
      every: pace.tick,
      targets: Effect.map(read(currentSnapshot), ({ motor }) =>
        motor.run?.pid && motor.run.endedAt === null ? [{ key: "processo" }] : [],
      ),
      reconcile: () =>
        write(Effect.whenEffect(amendRun({ process: null }), hasDied)).pipe(
          Effect.whenEffect(read(hasDied)),
          Effect.as(settled),
        ),
    }
  })
