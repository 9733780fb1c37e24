import * as Effect from "effect/Effect"
import type { Herdr } from "../../adapters/herdr/herdr.ts"
import { serverIdentity } from "../../adapters/herdr/socket.ts"
import { type Controller, type Outcome, settled, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { Database } from "../../store/db/database.ts"
import { Settings } from "../../system/settings.ts"
import type { MakeController } from "../services.ts"
import { centralName, convergeCentral, coordinatorsAtWork } from "./converge.ts"

/**
 * Keeps an existing Central in step with the open waves. It acts at start-up, when the coordinators at work change, and
 * when Herdr restarts, which leaves every pane at a shell. In between, someone who quits a TUI or drags a divider is left
 * in peace.
 */
export const central: MakeController = (pace) =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const name = centralName(settings)
    const services = yield* Effect.context<Database | Herdr | Settings>()
    const inputs = Effect.map(
      Effect.all([serverIdentity(settings), (yield* Database).read(coordinatorsAtWork)]),
      ([server, roster]) => ({ server, roster, generation: [server, ...roster].join("\n") }),
    )
    const wait = (reason: string, message: string): Outcome => waiting({ reason, message, after: pace.tick })
    let settledFor: string | undefined
    let knownServer: string | undefined

    const reconcile: Controller["reconcile"] = () =>
      Effect.gen(function* () {
        const { server, roster, generation } = yield* inputs
        if (generation === settledFor) return settled
        settledFor = undefined
        const request = { name, focus: false, unattended: true, shellsAreNew: server !== knownServer }
        const { panes, warnings } = yield* convergeCentral(request)
        knownServer = server
        if (warnings[0]) return wait("aba_ampliada", warnings[0])
        const busy = panes.find(({ action, coordinator }) => action === "ocupado" && !roster.includes(coordinator))
        if (busy)
          return wait("pane_ocupado", `${busy.paneId}, de ${busy.coordinator}, só fecha depois de: ${busy.detail}`)
        // The pass reads the waves for itself, so it may have answered a roster that came and went meanwhile.
        if ((yield* inputs).generation === generation) settledFor = generation
        return settled
      }).pipe(Effect.provide(services))

    return {
      name: "central",
      every: pace.tick,
      wakeups: (yield* Changes).any,
      maxBackoff: "30 seconds",
      targets: Effect.map(inputs, ({ generation }) => [{ key: name, generation }]),
      reconcile,
    }
  })
