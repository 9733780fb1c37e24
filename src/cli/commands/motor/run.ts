import { appendFileSync, renameSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Logger from "effect/Logger"
import * as Ref from "effect/Ref"
import { queueOfList, queueOfWave, runQueue } from "../../../controllers/motor/curated.ts"
import { motorServices } from "../../../controllers/motor/services.ts"
import { runOneTurn, runUnattended } from "../../../controllers/motor/unattended.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { emptyReport, RunReport } from "../../../domain/motor/report.ts"
import { plural } from "../../../domain/text.ts"
import { Database } from "../../../store/db/database.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { stayLight } from "../../../system/footprint.ts"
import { motorLockFile, motorLogFile } from "../../../system/motor-files.ts"
import { holdPidLock } from "../../../system/pid-lock.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { logLine } from "../../kit/log.ts"
import { flag, listFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const maxLogBytes = 8 * 1024 * 1024

/** Off a terminal, stderr is kept for the error envelope. A log that cannot be written stops nothing. */
const motorLog = (file: string, live: boolean) =>
  Logger.add(
    Logger.map(logLine, (line) => {
      if (live) process.stderr.write(line)
      Either.try(() => {
        appendFileSync(file, line, { mode: 0o600 })
        if (statSync(file).size > maxLogBytes) renameSync(file, `${file}.1`)
      })
    }),
  )

const view = ({ delivered, failures, whySkipped, cause, resume }: RunReport): Doc => [
  ...delivered.map((story) => [toned("green", "entregue"), " ", story]),
  ...failures.map(({ story, reason }) => [toned("red", "falhou"), "   ", story, ": ", reason]),
  ...whySkipped.map(({ story, reason }) => [toned("dim", "pulada"), "   ", story, ": ", reason]),
  toned(
    "bold",
    [plural(delivered.length, "entregue"), plural(failures.length, "falha"), plural(whySkipped.length, "pulada")].join(
      ", ",
    ),
  ),
  cause && [toned("red", "abortado por falha sistêmica"), ": ", cause],
  resume && ["para retomar: ", toned("bold", resume)],
]

const verdict = ({ aborted, cause, failures, resume }: RunReport): Effect.Effect<void, OrqError> => {
  if (aborted)
    return problem("aborto_sistemico", cause ?? "", resume ? `resolva a causa e rode \`${resume}\`` : "resolva a causa")
  return failures.length === 0
    ? Effect.void
    : problem("motor_falhou", `falhou em ${failures.map(({ story }) => story).join(", ")}`)
}

export const run = command({
  summary: "Leva US do começo à entrega, uma por vez, com um agente de código.",
  details:
    "Com --issues ou --onda (modo A), trabalha essa fila e sai. Sem elas (modo B), segue o `orq motor ligar`: " +
    "trabalha as ondas do coordenador motor e as issues com o rótulo own:motor, até SIGTERM ou SIGINT. " +
    "Sai com 1 se uma US falhou e com 3 se o ambiente falhou. Nunca faz merge.",
  example: "orq motor run --issues DEV-477 DEV-496",
  runsUntilSignal: true,
  input: {
    issues: listFlag("issues", Value.storyRef, "as US, na ordem", { greedy: true, neverEmpty: true }),
    wave: flag("onda", Value.positive, "as US desta onda"),
    project: flag("projeto", Value.project, "projeto das refs de --issues que não o trazem"),
    limit: flag("ate", Value.oneOf(["mr-pronta", "merge"]), "limite da onda que --issues criar (padrão: mr-pronta)"),
    once: toggle("once", "no modo B, roda um ciclo só"),
  },
  services: motorServices,
  run: ({ issues, wave, project, limit, once }, { print, mode: output }) =>
    Effect.gen(function* () {
      const listed = issues.length > 0
      if ([listed, wave !== undefined, once].filter(Boolean).length > 1) {
        return yield* problem("uso", "--issues, --onda e --once não se combinam")
      }
      if (!listed && (project ?? limit) !== undefined)
        return yield* problem("uso", "--projeto e --ate só valem com --issues")
      const mode = listed || wave !== undefined ? "A" : "B"
      if (mode === "B") yield* stayLight
      const { stateDir, ensureWritable } = yield* Database
      yield* ensureWritable
      yield* (yield* Projects).all
      yield* holdPidLock(motorLockFile(stateDir), (pid) => problem("motor_ativo", `já há um motor no ar (pid ${pid})`))

      const queue = listed
        ? yield* queueOfList(issues, project, limit ?? "mr-pronta")
        : wave && (yield* queueOfWave(wave))
      const report = yield* Ref.make(emptyReport(mode))
      const printReport = Effect.tap(Ref.get(report), (final) => print(RunReport, final, view))
      const stopped = problem(
        "motor_falhou",
        "o motor foi parado antes do fim da fila",
        "rode o mesmo comando para retomar",
      )
      yield* Effect.log(`orq motor no ar (modo ${mode}, pid ${process.pid})`).pipe(
        Effect.zipRight(queue ? runQueue(queue, report) : once ? runOneTurn(report) : runUnattended(report)),
        Effect.ensuring(Effect.log("orq motor encerrado")),
        // Wherever it was started, the motor speaks for no coordinator.
        Effect.provideService(Caller, {}),
        Effect.provide(motorLog(motorLogFile(stateDir), output === "text" || process.stderr.isTTY)),
        // A signal is how mode B ends, but a list that was cut short did not go well.
        Effect.onInterrupt(() => Effect.zipRight(printReport, queue ? Effect.die(stopped) : Effect.void)),
      )
      yield* Effect.flatMap(printReport, verdict)
    }),
})
