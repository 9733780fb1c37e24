import { appendFileSync, renameSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Logger from "effect/Logger"
import { commandOf, reportOf, runMotor } from "../../../controllers/motor/run.ts"
import { isOneShot, type MotorOptions, makeRun, modeOf } from "../../../controllers/motor/run-state.ts"
import { type Scope, scopeOfList, scopeOfWave } from "../../../controllers/motor/scope.ts"
import { motorServices } from "../../../controllers/motor/services.ts"
import { type OrqError, problem } from "../../../domain/errors.ts"
import { RunReport } from "../../../domain/motor/run-report.ts"
import { plural } from "../../../domain/text.ts"
import { Database } from "../../../store/db/database.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { Caller } from "../../../store/waves/caller.ts"
import { reportReady, startDetached } from "../../../system/detach.ts"
import { motorLockFile, motorLogFile } from "../../../system/motor-files.ts"
import { holdPidLock, lockHolder } from "../../../system/pid-lock.ts"
import { Stdio } from "../../../system/stdio.ts"
import { disableOptimiser, limitHeapGrowth } from "../../../system/v8-flags.ts"
import { command, type Invocation } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { logLine } from "../../kit/log.ts"
import { flag, listFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { Detached } from "../daemon/detached.ts"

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

/** Wherever it was started, the motor speaks for no coordinator. */
const inForeground = (options: MotorOptions, readyFd: number | undefined, { print, mode }: Invocation) =>
  Effect.gen(function* () {
    const { stateDir } = yield* Database
    const isLive = readyFd === undefined && (mode === "text" || (yield* Stdio).isTerminal("stderr"))
    const run = yield* makeRun(options)
    const printReport = Effect.tap(reportOf(run), (report) => print(RunReport, report, view))
    const stopped = problem(
      "motor_falhou",
      "o motor foi parado antes do fim da fila",
      "rode o mesmo comando para retomar",
    )
    yield* Effect.log(`orq motor no ar (modo ${modeOf(run)}, pid ${process.pid})`).pipe(
      Effect.zipRight(runMotor(run, reportReady(readyFd))),
      Effect.ensuring(Effect.log("orq motor encerrado")),
      Effect.provideService(Caller, {}),
      Effect.provide(motorLog(motorLogFile(stateDir), isLive)),
      // A signal is how mode B ends, but a list that was cut short did not go well.
      Effect.onInterrupt(() =>
        Effect.zipRight(Effect.ignore(printReport), modeOf(run) === "A" ? Effect.die(stopped) : Effect.void),
      ),
    )
    yield* Effect.flatMap(printReport, verdict)
  })

const busy = (pid: string): OrqError => problem("motor_ativo", `já há um motor no ar (pid ${pid})`)

export const run = command({
  summary: "Leva US do começo à entrega, com um agente de código.",
  details:
    "Com --issues ou --onda (modo A), trabalha essa fila e sai; com --acompanhar, fica com ela até o último merge. " +
    "Sem elas (modo B), segue o `orq motor ligar`: " +
    "trabalha as ondas do coordenador motor e as issues com o rótulo own:motor, até SIGTERM ou SIGINT. " +
    "Sai com 1 se uma US falhou e com 3 se o ambiente falhou. Nunca faz merge.",
  example: "orq motor run --onda 3 --acompanhar --detach",
  runsUntilSignal: true,
  input: {
    issues: listFlag("issues", Value.storyRef, "as US, na ordem", { greedy: true, neverEmpty: true }),
    wave: flag("onda", Value.positive, "as US desta onda"),
    project: flag("projeto", Value.project, "projeto das refs de --issues que não o trazem"),
    limit: flag("ate", Value.oneOf(["mr-pronta", "merge"]), "limite da onda que --issues criar (padrão: mr-pronta)"),
    once: toggle("once", "no modo B, trabalha uma US só"),
    parallel: flag("paralelo", Value.positive, "quantas US ao mesmo tempo, em vez do `paralelo` de cada projeto"),
    follow: toggle("acompanhar", "espera falhas passarem e reage às MRs, até tudo ser mesclado, fechado ou cancelado"),
    detach: toggle("detach", "roda em segundo plano, e sobrevive ao terminal"),
    readyFd: flag("pronto-fd", Value.positive, "descritor que recebe um byte quando o motor está no ar", {
      hidden: true,
    }),
  },
  services: motorServices,
  run: ({ issues, wave, project, limit, once, parallel, follow, detach, readyFd }, invocation) =>
    Effect.gen(function* () {
      const listed = issues.length > 0
      const isModeA = listed || wave !== undefined
      if ([listed, wave !== undefined, once].filter(Boolean).length > 1) {
        return yield* problem("uso", "--issues, --onda e --once não se combinam")
      }
      if (!listed && (project ?? limit) !== undefined)
        return yield* problem("uso", "--projeto e --ate só valem com --issues")
      if (follow && !isModeA) return yield* problem("uso", "--acompanhar só vale com --onda ou --issues")
      const { stateDir, ensureWritable } = yield* Database
      yield* ensureWritable
      yield* (yield* Projects).all

      const lock = motorLockFile(stateDir)
      const holder = detach ? yield* lockHolder(lock) : yield* Effect.as(holdPidLock(lock, busy), undefined)
      if (holder) return yield* busy(holder)
      const scope: Scope = listed
        ? yield* scopeOfList(issues, project, limit ?? "mr-pronta")
        : wave
          ? yield* scopeOfWave(wave)
          : { _tag: "Released" }
      const until = isModeA ? (follow ? "ended" : "settled") : once ? "one" : "stopped"
      const options: MotorOptions = { scope, until, parallel }
      yield* limitHeapGrowth
      if (!isOneShot(options)) yield* disableOptimiser
      if (!detach) return yield* inForeground(options, readyFd, invocation)

      const started = yield* startDetached({
        name: "motor",
        words: commandOf(options).split(" ").slice(1),
        log: motorLogFile(stateDir),
      })
      yield* invocation.print(Detached, started, ({ pid }) => [
        `motor iniciado (pid ${pid}); acompanhe com \`orq motor log --seguir\``,
      ])
    }),
})
