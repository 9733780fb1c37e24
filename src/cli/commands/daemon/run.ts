import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { runDaemon } from "../../../controllers/daemon.ts"
import { defaultPace, type Pace } from "../../../controllers/pace.ts"
import { controllerServices } from "../../../controllers/services.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { formatDuration } from "../../../domain/time.ts"
import { Caller } from "../../../store/caller.ts"
import { build } from "../../../system/build.ts"
import { daemonLockFile } from "../../../system/daemon-lock.ts"
import { ensureDirectory } from "../../../system/files.ts"
import { holdPidLock } from "../../../system/pid-lock.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { logToStderr } from "../../kit/log.ts"
import { flagOr } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const inForeground = (pace: Pace): Effect.Effect<void, OrqError, Settings> =>
  Effect.gen(function* () {
    const stateDir = yield* (yield* Settings).stateDir
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    yield* holdPidLock(daemonLockFile(stateDir), (pid) => problem("daemon_ativo", `já há um daemon no ar (pid ${pid})`))
    const intervals = `tick ${formatDuration(pace.tick)}, intervalo remoto ${formatDuration(pace.remote)}`
    yield* runDaemon(pace, Effect.log(`orq daemon ${build.version} no ar (pid ${process.pid}, ${intervals})`)).pipe(
      Effect.provide(controllerServices),
      // Wherever it was started, the daemon speaks for no coordinator.
      Effect.provideService(Caller, {}),
      Effect.tapError(({ code }) => Effect.log(`orq daemon sai por erro (${code})`)),
      Effect.onInterrupt(() => Effect.log("orq daemon encerrado")),
    )
  }).pipe(Effect.scoped)

const orDefault = (interval: Duration.Duration, fallback: Duration.Duration): Duration.Duration =>
  Duration.isZero(interval) ? fallback : interval

export const daemon = command({
  summary: "Mantém o cache, os tokens e a limpeza em dia, até SIGTERM ou SIGINT.",
  details: "Só há um por diretório de estado.",
  example: "orq daemon --detach",
  runsUntilSignal: true,
  input: {
    tick: flagOr("tick", Value.duration, formatDuration(defaultPace.tick), "intervalo entre leituras do Herdr"),
    remote: flagOr(
      "intervalo-remoto",
      Value.duration,
      formatDuration(defaultPace.remote),
      "intervalo das forjas e do tracker",
    ),
  },
  services: logToStderr,
  run: ({ tick, remote }) =>
    inForeground({ tick: orDefault(tick, defaultPace.tick), remote: orDefault(remote, defaultPace.remote) }),
})
