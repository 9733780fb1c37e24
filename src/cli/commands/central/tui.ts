import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { invalid, problem } from "../../../domain/errors.ts"
import { parsePositive } from "../../../domain/text.ts"
import { parseDuration } from "../../../domain/time.ts"
import { Database, read } from "../../../store/db/database.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { currentCoordinator } from "../../../store/waves/caller.ts"
import { Settings } from "../../../system/settings.ts"
import { Stdio } from "../../../system/stdio.ts"
import { frameOf } from "../../../tui/frame.ts"
import { initialView } from "../../../tui/model.ts"
import { paint } from "../../../tui/paint.ts"
import { darkTheme, depthOf, hasColour } from "../../../tui/theme.ts"
import { command } from "../../kit/command.ts"
import { flag, flagOr, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { loadFacts } from "./facts.ts"

const screenWidth: Value.Value<number> = {
  ...Value.positive,
  parse: (text) =>
    Either.flatMap(parsePositive(text), (n) =>
      n >= 20 && n <= 1000 ? Either.right(n) : invalid("use de 20 a 1000 colunas"),
    ),
}

const rereadInterval: Value.Value<Duration.Duration> = {
  ...Value.duration,
  parse: (text) =>
    Either.flatMap(parseDuration(text), (time) =>
      Duration.isZero(time) ? invalid("use um intervalo maior que zero") : Either.right(time),
    ),
}

export const tui = command({
  summary: "Mostra as ondas abertas, ao vivo.",
  details: "Mostra as do coordenador corrente (--coord) ou, sem um, as de todos. Na tela, ? lista as teclas.",
  example: "orq tui --todos",
  runsUntilSignal: true,
  input: {
    everyone: toggle("todos", "todos os coordenadores, com o que precisa de você no topo"),
    interval: flagOr("intervalo", rereadInterval, "2s", "releitura do banco, além da que cada escrita provoca"),
    once: toggle("once", "imprime um quadro e sai"),
    width: flag("largura", screenWidth, "colunas do quadro de --once; sem ela, as do terminal ou 100"),
  },
  services: Layer.merge(Database.Default, Projects.Default),
  run: ({ everyone, interval, once, width }, { coordinatorFlag, printRaw }) =>
    Effect.gen(function* () {
      if (everyone && coordinatorFlag !== undefined) return yield* problem("uso", "use --todos ou --coord, não os dois")
      if (width !== undefined && !once) return yield* problem("uso", "--largura só vale com --once")
      const coordinator = everyone ? undefined : (yield* read(currentCoordinator))?.name
      const streams = yield* Stdio
      const theme = { ...darkTheme, depth: depthOf((yield* Settings).env, streams.isTerminal("stdout")) }
      if (once) {
        const { lines } = frameOf({
          facts: yield* loadFacts(),
          coordinator,
          view: initialView,
          size: { columns: width ?? streams.columns() ?? 100, rows: undefined },
          now: yield* Clock.currentTimeMillis,
          coloured: hasColour(theme),
        })
        return yield* printRaw(lines.map((line) => `${paint(line, theme)}\n`).join(""))
      }
      const { runLive } = yield* Effect.promise(() => import("./live.ts"))
      if (theme.depth === "plain" || !streams.isTerminal("stdin"))
        return yield* problem("tui_falhou", "o TUI precisa de um terminal")
      yield* runLive({ coordinator, theme }, interval)
    }),
})
