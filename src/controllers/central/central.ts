import * as Effect from "effect/Effect"
import type { Herdr } from "../../adapters/herdr/herdr.ts"
import { type Controller, type Outcome, settled, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { centralName, convergeCentral, coordinatorsAtWork } from "./converge.ts"

/**
 * Keeps an existing Central in step with the open waves. It acts at start-up and when the coordinators at work change:
 * in between, someone who quits a TUI or drags a divider is left in peace.
 */
export const central: MakeController = (pace) =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const name = yield* centralName(settings)
    const services = yield* Effect.context<Database | Herdr | Settings>()
    const roster = Effect.map((yield* Database).read(coordinatorsAtWork), (names) => names.join("\n"))
    let settledFor: string | undefined

    const reconcile: Controller["reconcile"] = () =>
      Effect.gen(function* () {
        const current = yield* roster
        if (current === settledFor) return settled
        settledFor = undefined
        const { panes, warnings } = yield* convergeCentral({ name, focus: false, unattended: true })
        const busy = panes.find(({ action }) => action === "ocupado")
        const wait = (reason: string, message: string): Outcome => waiting({ reason, message, after: pace.tick })
        if (warnings[0]) return wait("aba_ampliada", warnings[0])
        if (busy && !current.split("\n").includes(busy.coordinator)) {
          return wait("pane_ocupado", `${busy.paneId}, de ${busy.coordinator}, só fecha depois de: ${busy.detail}`)
        }
        // The pass reads the waves for itself, so it may have answered a roster that came and went meanwhile.
        if ((yield* roster) === current) settledFor = current
        return settled
      }).pipe(Effect.provide(services))

    return {
      name: "central",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.map(roster, (generation) => [{ key: name, generation }]),
      reconcile,
    }
  })
