import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { defaultPace } from "../../../controllers/pace.ts"
import { formatDuration } from "../../../domain/time.ts"
import { prepareRollback } from "../../../store/db/restore.ts"
import { detachDaemon } from "../../../system/detach.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { flag, flagOr, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { Detached, detachedView } from "./detached.ts"

const orDefault = (interval: Duration.Duration, fallback: Duration.Duration): Duration.Duration =>
  Duration.isZero(interval) ? fallback : interval

export const daemon = command({
  summary: "Mantém o cache, os tokens e a limpeza em dia, até SIGTERM ou SIGINT.",
  details: "Só há um por diretório de estado.",
  example: "orq daemon --detach",
  runsUntilSignal: true,
  input: {
    detach: toggle("detach", "sobe em segundo plano, com o log em daemon.log no diretório de estado"),
    tick: flagOr("tick", Value.duration, formatDuration(defaultPace.tick), "intervalo entre leituras do Herdr"),
    remote: flagOr(
      "intervalo-remoto",
      Value.duration,
      formatDuration(defaultPace.remote),
      "intervalo das forjas e do tracker",
    ),
    readyFd: flag("pronto-fd", Value.positive, "descritor que recebe um byte quando o daemon está no ar", {
      hidden: true,
    }),
  },
  services: Layer.empty,
  run: ({ detach, tick, remote, readyFd }, { print }) =>
    Effect.gen(function* () {
      const pace = { tick: orDefault(tick, defaultPace.tick), remote: orDefault(remote, defaultPace.remote) }
      if (!detach) {
        const { inForeground } = yield* Effect.promise(() => import("./foreground.ts"))
        return yield* inForeground(pace, readyFd)
      }
      const flags = ["--tick", formatDuration(pace.tick), "--intervalo-remoto", formatDuration(pace.remote)]
      // An older orq's `upgrade` starts us this way, and falls back on a daemon that cannot write what we migrated.
      const rollBack = yield* prepareRollback(yield* (yield* Settings).stateDir)
      yield* print(Detached, yield* Effect.tapError(detachDaemon(flags), () => rollBack), detachedView)
    }),
})
