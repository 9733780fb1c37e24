import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { OrqError } from "../domain/errors.ts"
import { runForever } from "../reconcile/engine.ts"
import { Conditions } from "../store/conditions.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { centralControllers } from "./central/index.ts"
import { cleanupControllers } from "./cleanup/index.ts"
import { herdrObserver } from "./herdr-observer.ts"
import { mergeRequestObserver } from "./merge-request-observer.ts"
import { motorControllers } from "./motor/index.ts"
import { noticesControllers } from "./notices/index.ts"
import type { Pace } from "./pace.ts"
import type { ControllerServices, MakeController } from "./services.ts"
import { sidebar } from "./sidebar.ts"
import { storyObserver } from "./story-observer.ts"

const controllers: ReadonlyArray<MakeController> = [
  herdrObserver,
  mergeRequestObserver,
  storyObserver,
  sidebar,
  ...cleanupControllers,
  ...centralControllers,
  ...noticesControllers,
  ...motorControllers,
]

const isOutgrown = ({ code }: OrqError): boolean => code === "banco_somente_leitura" || code === "versao_do_banco"

/** Runs every controller until interrupted, or until another program migrates the database past what we can write. */
export const runDaemon = (
  pace: Pace,
  onReady: Effect.Effect<void>,
): Effect.Effect<void, OrqError, ControllerServices> =>
  Effect.gen(function* () {
    const database = yield* Database
    const changes = yield* Changes
    yield* database.ensureWritable
    const enabled = (yield* Effect.forEach(controllers, (make) => make(pace))).flatMap((made) => made ?? [])
    yield* onReady

    const untilOutgrown = Stream.runForEach(Stream.merge(changes.foreign, Stream.tick(pace.tick)), () =>
      Effect.catchIf(
        database.ensureWritable,
        (error) => !isOutgrown(error),
        () => Effect.void,
      ),
    )
    // Not a race, which would let the database close while the controllers are still shutting down.
    yield* Effect.forkScoped(runForever(enabled, yield* Conditions))
    yield* untilOutgrown
  }).pipe(Effect.scoped)
