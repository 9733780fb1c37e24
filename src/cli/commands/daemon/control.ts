import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { defaultPace } from "../../../controllers/pace.ts"
import { flagValue } from "../../../domain/plugin/orq-argv.ts"
import { key, NullableString } from "../../../domain/schema.ts"
import { formatDuration, localTime, NullableTimestamp, timestamp } from "../../../domain/time.ts"
import { probeDaemon } from "../../../install/probe.ts"
import { findDaemon, foreignDaemon, stopDaemon, stopPatience } from "../../../system/daemon-lock.ts"
import { daemonLogFile } from "../../../system/daemon-log.ts"
import { startedAt } from "../../../system/procfs.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned } from "../../kit/doc.ts"
import { flagOr } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const Status = Schema.Struct({
  state: key("estado", Schema.Literal("ativo", "parado", "alheio")),
  pid: NullableString,
  reason: key("motivo", NullableString),
  program: key("programa", Schema.NullOr(Schema.Literal("node", "go"))),
  version: key("versao", NullableString),
  commit: NullableString,
  since: key("desde", NullableTimestamp),
  tick: NullableString,
  remote: key("intervalo_remoto", NullableString),
  log: Schema.String,
})
type Status = typeof Status.Type

const unknown = {
  pid: null,
  reason: null,
  program: null,
  version: null,
  commit: null,
  since: null,
  tick: null,
  remote: null,
}

const view = ({ state, pid, reason, program, version, commit, since, tick, remote, log }: Status): Doc => {
  if (state === "parado") return [[toned("yellow", "daemon parado"), "; `orq daemon --detach` o inicia"]]
  if (state === "alheio") return [[toned("red", "daemon não confirmado"), ": o daemon.lock está travado, mas ", reason]]
  const rows = [
    ["versão", [version ?? "?", commit && ` (${commit.slice(0, 12)})`, program === "go" && ", do orq em Go"]],
    ["desde", since && localTime(since)],
    ["intervalos", ["tick ", tick, ", remoto ", remote]],
    ["log", log],
  ]
  return [[toned("green", "daemon no ar"), " (pid ", pid, ")"], table(undefined, rows, "  ")]
}

export const daemonStatus = command({
  summary: "Diz se há um daemon neste diretório de estado, e qual.",
  details: "Sai com 0 em qualquer caso; o estado é ativo, parado ou alheio.",
  example: "orq daemon status",
  input: {},
  services: Layer.empty,
  run: (_, { print }) =>
    Effect.gen(function* () {
      const stateDir = yield* (yield* Settings).stateDir
      const show = (status: Partial<Status>): Effect.Effect<void> =>
        print(Status, { state: "parado", ...unknown, log: daemonLogFile(stateDir), ...status }, view)
      const found = yield* findDaemon(stateDir)
      if (found === undefined) return yield* show({})
      if (found._tag === "Stranger") return yield* show({ state: "alheio", pid: found.pid, reason: found.reason })
      const report = yield* Effect.orElseSucceed(probeDaemon(stateDir, found), () => undefined)
      yield* show({
        state: "ativo",
        pid: String(found.pid),
        program: found.script === undefined ? "go" : "node",
        version: report?.version ?? null,
        commit: report?.commit ?? null,
        since: timestamp(startedAt(found)),
        tick: flagValue(found, "tick") ?? formatDuration(defaultPace.tick),
        remote: flagValue(found, "intervalo-remoto") ?? formatDuration(defaultPace.remote),
      })
    }),
})

const Stopped = Schema.Struct({ state: key("estado", Schema.Literal("parado", "ja_parado")), pid: NullableString })

export const daemonStop = command({
  summary: "Encerra o daemon com SIGTERM e espera que ele solte a trava.",
  details: "Antes do sinal, confere que o pid é mesmo o daemon deste diretório de estado. Nunca usa SIGKILL.",
  example: "orq daemon parar",
  input: { patience: flagOr("prazo", Value.duration, formatDuration(stopPatience), "quanto esperar") },
  services: Layer.empty,
  run: ({ patience }, { print }) =>
    Effect.gen(function* () {
      const found = yield* findDaemon(yield* (yield* Settings).stateDir)
      if (found === undefined)
        return yield* print(Stopped, { state: "ja_parado", pid: null }, () => ["o daemon já estava parado"])
      if (found._tag === "Stranger") return yield* foreignDaemon(found)
      yield* stopDaemon(found, patience)
      yield* print(Stopped, { state: "parado", pid: String(found.pid) }, ({ pid }) => [`daemon encerrado (pid ${pid})`])
    }),
})
