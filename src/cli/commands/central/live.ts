import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { OrqError } from "../../../domain/errors.ts"
import { Changes } from "../../../store/db/changes.ts"
import { Database } from "../../../store/db/database.ts"
import type { Projects } from "../../../store/projects/projects.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { Settings } from "../../../system/settings.ts"
import { disableOptimiser } from "../../../system/v8-flags.ts"
import { type Host, runScreen, type Wakeup } from "../../../tui/loop.ts"
import { loadFacts, watchFacts } from "./facts.ts"

/** Loaded on first use, so that the first frame does not wait for it. */
const focus: Host["focus"] = (paneId) =>
  Effect.flatMap(
    Effect.promise(() => import("../../../operations/focus-pane.ts")),
    ({ focusPane }) => focusPane(paneId),
  )

/** Writes come in bursts, and one read after a moment serves them all. */
const burstMillis = 25

const watching =
  (check: Effect.Effect<Wakeup | undefined>, database: Database, interval: Duration.Duration): Host["watch"] =>
  (wake) =>
    Effect.gen(function* () {
      const turn = yield* Effect.makeSemaphore(1)
      const look = turn.withPermits(1)(Effect.map(check, (wakeup) => wakeup && wake(wakeup)))
      yield* Effect.fork(Effect.forever(Effect.delay(look, interval)))
      yield* Stream.runForEach((yield* Changes).any, () => Effect.delay(look, burstMillis))
    }).pipe(Effect.provide(Changes.DefaultWithoutDependencies), Effect.provideService(Database, database))

export const runLive = (
  screen: Pick<Host, "coordinator" | "theme">,
  interval: Duration.Duration,
): Effect.Effect<void, OrqError, Database | Projects | Settings> =>
  Effect.gen(function* () {
    yield* disableOptimiser
    const services = yield* Effect.context<Database | Projects | Settings>()
    const database = yield* Database
    const check = watchFacts(database)
    // Its first answer is always to load, which the screen is about to do.
    yield* check
    yield* runScreen({
      ...screen,
      isPopup: (yield* Settings).env.HERDR_PLUGIN_ENTRYPOINT_ID === "todos",
      load: (story) => Effect.provide(loadFacts(story), services),
      watch: watching(check, database, interval),
      focus,
      send: (request, text) =>
        Effect.promise(() => import("./requests.ts")).pipe(
          Effect.flatMap(({ send }) => send(request, text)),
          // Signed by the wave's owner: the pane that shows a story need not be the one it belongs to.
          Effect.provideService(Caller, {}),
          Effect.provide(services),
        ),
    })
  }).pipe(Effect.scoped)
