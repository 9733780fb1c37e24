import { writeSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type * as Layer from "effect/Layer"
import * as Logger from "effect/Logger"
import { runDaemon } from "../../../controllers/daemon.ts"
import type { Pace } from "../../../controllers/pace.ts"
import { controllerServices } from "../../../controllers/services.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { formatDuration } from "../../../domain/time.ts"
import { centralTrack, extTrack } from "../../../store/db/migration-tracks.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { build } from "../../../system/build.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { daemonLogFile, rotateIfFull } from "../../../system/daemon-log.ts"
import { writeDaemonStamp } from "../../../system/daemon-stamp.ts"
import { reportReady } from "../../../system/detach.ts"
import { ensureDirectory } from "../../../system/files.ts"
import { holdPidLock } from "../../../system/pid-lock.ts"
import { Environment, Settings } from "../../../system/settings.ts"
import { disableOptimiser, keepHeapSmall } from "../../../system/v8-flags.ts"
import type { ChosenWebSettings } from "../../../system/web/settings.ts"
import { logLine, logToStderr } from "../../kit/log.ts"
import { serveWeb } from "../web/serve.ts"

const stderr = 2

/** For a daemon whose stderr is the file at `path`. A line that cannot be written is no reason to stop. */
const logToBoundedFile = (path: string): Layer.Layer<never> =>
  Logger.add(
    Logger.map(logLine, (line) => {
      Either.try(() => rotateIfFull(stderr, path))
      Either.try(() => writeSync(stderr, line))
    }),
  )

/** `readyFd` is given by `--detach`, which has also pointed stderr at daemon.log. */
export const inForeground = (
  pace: Pace,
  web: ChosenWebSettings,
  readyFd: number | undefined,
): Effect.Effect<void, OrqError, Settings> =>
  Effect.gen(function* () {
    const settings = yield* Settings
    const stateDir = yield* settings.stateDir
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    yield* holdPidLock(daemonLockFile(stateDir), (pid) => problem("daemon_ativo", `já há um daemon no ar (pid ${pid})`))
    yield* writeDaemonStamp(stateDir, {
      ...build,
      schema: centralTrack.migrations.length,
      extSchema: extTrack.migrations.length,
    })
    const intervals = `tick ${formatDuration(pace.tick)}, intervalo remoto ${formatDuration(pace.remote)}`
    const onReady = Effect.zipRight(
      Effect.log(`orq daemon ${build.version} no ar (pid ${process.pid}, ${intervals})`),
      reportReady(readyFd),
    )
    yield* disableOptimiser
    yield* keepHeapSmall
    // Receipts and notices read the web's address as a setting.
    const env =
      web.url === settings.value("ORQ_WEB_URL") ? yield* Environment : { ...settings.env, ORQ_WEB_URL: web.url }
    yield* runDaemon(pace, Effect.zipRight(serveWeb(web, pace), onReady)).pipe(
      Effect.provide(controllerServices),
      // Wherever it was started, the daemon speaks for no coordinator.
      Effect.provideService(Caller, {}),
      Effect.tapError(({ code }) => Effect.log(`orq daemon sai por erro (${code})`)),
      Effect.onInterrupt(() => Effect.log("orq daemon encerrado")),
      Effect.provide(readyFd === undefined ? logToStderr : logToBoundedFile(daemonLogFile(stateDir))),
      Effect.provideService(Environment, env),
    )
  }).pipe(Effect.scoped)
