import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../domain/errors.ts"
import { channels } from "../domain/phone/channel.ts"
import { runForever } from "../reconcile/engine.ts"
import { Conditions } from "../store/attention/conditions.ts"
import { Database } from "../store/db/database.ts"
import { untilDatabaseIsLost } from "../store/db/lost.ts"
import { Settings } from "../system/settings.ts"
import { central } from "./central/central.ts"
import { rescueExpiry } from "./cleanup/rescue-expiry.ts"
import { storyCleaner } from "./cleanup/story-cleaner.ts"
import { waveCloser } from "./cleanup/wave-closer.ts"
import { dailyBackup } from "./daily-backup.ts"
import { herdrObserver } from "./herdr-observer.ts"
import { issueCloser } from "./issue-closer.ts"
import { mergeRequestObserver } from "./merge-request-observer.ts"
import { deliveryObserver } from "./motor/delivery-observer.ts"
import { motorLivenessObserver } from "./motor/liveness-observer.ts"
import { reaper } from "./motor/reaper.ts"
import { alerts } from "./notices/alerts.ts"
import { phoneNotices } from "./notices/phone.ts"
import { prompts } from "./notices/prompts.ts"
import type { Pace } from "./pace.ts"
import { paneNames } from "./pane-names.ts"
import { questionImporter } from "./questions/importer.ts"
import type { ControllerServices, MakeController } from "./services.ts"
import { sidebar } from "./sidebar.ts"
import { specReader } from "./specs/spec-reader.ts"
import { storyObserver } from "./story-observer.ts"

export const controllersFor = ({ isOn, value }: Settings): ReadonlyArray<MakeController> => [
  herdrObserver,
  mergeRequestObserver,
  storyObserver,
  deliveryObserver,
  issueCloser,
  specReader,
  sidebar,
  prompts,
  questionImporter,
  rescueExpiry,
  dailyBackup,
  () => reaper,
  motorLivenessObserver,
  ...(isOn("ORQ_LIMPEZA_AUTOMATICA", true) ? [storyCleaner, waveCloser] : []),
  ...(isOn("ORQ_NOMEAR_PANE", false) ? [paneNames] : []),
  ...(isOn("ORQ_CENTRAL_AUTOMATICA", false) ? [central] : []),
  ...(isOn("ORQ_AVISOS", true) ? [alerts] : []),
  ...(channels.some(value) ? [phoneNotices] : []),
]

/** A person is watching for what these do, and they read little. */
const prompt: ReadonlyArray<MakeController> = [herdrObserver, sidebar, questionImporter]

/** The others let those go first and a burst of writes end, and then share one reading of the snapshot. */
const gather: Duration.DurationInput = "50 millis"

/** Runs every controller until interrupted, or until the database is replaced or migrated past what we can write. */
export const runDaemon = (
  pace: Pace,
  onReady: Effect.Effect<void, OrqError, ControllerServices | Scope.Scope>,
): Effect.Effect<void, OrqError, ControllerServices> =>
  Effect.gen(function* () {
    const database = yield* Database
    yield* database.ensureWritable
    const enabled = yield* Effect.forEach(controllersFor(yield* Settings), (make) =>
      Effect.map(make(pace), (controller) => (prompt.includes(make) ? controller : { ...controller, gather })),
    )
    yield* onReady

    // Not a race, which would let the database close while the controllers are still shutting down.
    yield* Effect.forkScoped(runForever(enabled, yield* Conditions))
    yield* untilDatabaseIsLost(pace.tick)
  }).pipe(Effect.scoped)
