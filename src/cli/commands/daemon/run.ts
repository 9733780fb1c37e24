import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { defaultPace } from "../../../controllers/pace.ts"
import { formatDuration } from "../../../domain/time.ts"
import { prepareRollback } from "../../../store/db/restore.ts"
import { detachDaemon } from "../../../system/detach.ts"
import { Settings } from "../../../system/settings.ts"
import { chooseWebSettings } from "../../../system/web/settings.ts"
import { command } from "../../kit/command.ts"
import { flag, flagOr, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { Detached, detachedView } from "./detached.ts"

const orDefault = (interval: Duration.Duration, fallback: Duration.Duration): Duration.Duration =>
  Duration.isZero(interval) ? fallback : interval

export const daemon = command({
  summary: "Mantém o cache, os tokens e a limpeza em dia, até SIGTERM ou SIGINT.",
  details: "Só há um por diretório de estado. As opções da web valem também para os próximos daemons.",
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
    web: flag("web", Value.id, "serve a Central em 127.0.0.1:<porta> ou unix:<caminho>; vazio, desliga"),
    webUrl: flag("web-url", Value.id, "o endereço pelo qual as pessoas chegam à Central"),
    webHeader: flag("web-cabecalho", Value.id, "o cabeçalho com a identidade, no socket (padrão X-Orq-User)"),
    webPublic: flag("web-publico", Value.id, "serve os links públicos das specs nesse endereço; vazio, desliga"),
    readyFd: flag("pronto-fd", Value.positive, "descritor que recebe um byte quando o daemon está no ar", {
      hidden: true,
    }),
  },
  services: Layer.empty,
  run: ({ detach, tick, remote, web, webUrl, webHeader, webPublic, readyFd }, { print }) =>
    Effect.gen(function* () {
      const pace = { tick: orDefault(tick, defaultPace.tick), remote: orDefault(remote, defaultPace.remote) }
      const webSettings = yield* chooseWebSettings({
        ORQ_WEB: web,
        ORQ_WEB_URL: webUrl,
        ORQ_WEB_CABECALHO: webHeader,
        ORQ_WEB_PUBLICO: webPublic,
      })
      if (!detach) {
        const { inForeground } = yield* Effect.promise(() => import("./foreground.ts"))
        return yield* inForeground(pace, webSettings, readyFd)
      }
      const flags = Object.entries({
        tick: formatDuration(pace.tick),
        "intervalo-remoto": formatDuration(pace.remote),
        web,
        "web-url": webUrl,
        "web-cabecalho": webHeader,
        "web-publico": webPublic,
      }).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]))
      // An older orq's `upgrade` starts us this way, and falls back on a daemon that cannot write what we migrated.
      const rollBack = yield* prepareRollback(yield* (yield* Settings).stateDir)
      yield* print(Detached, yield* Effect.tapError(detachDaemon(flags), () => rollBack), detachedView)
    }),
})
