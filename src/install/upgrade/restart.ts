import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { OrqError } from "../../domain/errors.ts"
import { flagValue } from "../../domain/plugin/orq-argv.ts"
import { done, failed, type StepResult, short, skipped } from "../../domain/plugin/upgrade.ts"
import { isSameCommit } from "../../domain/plugin/version-report.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { findDaemon, foreignDaemon, stopDaemon } from "../../system/daemon-lock.ts"
import type { Holder } from "../../system/pid-lock.ts"
import { describeExit, runProcess } from "../../system/process.ts"
import { environmentOf } from "../../system/procfs.ts"
import { Settings, type Variables } from "../../system/settings.ts"
import { type Launch, probeDaemon } from "../probe.ts"
import { toCompletion } from "../to-completion.ts"
import { announced, type Progress } from "./progress.ts"
import { unable } from "./source.ts"

/** How the daemon was started, and so how the next one will be. */
interface Setting {
  readonly env: Variables
  readonly flags: ReadonlyArray<string>
}

const readPid = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ pid: Schema.String })))
const readError = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ error: Schema.Struct({ cause: Schema.String }) })),
)

/** Gives the pid, once the daemon has opened the database. */
const start = ([program, ...args]: Launch, { env, flags }: Setting): Effect.Effect<string, SourceFailure> =>
  Effect.flatMap(
    runProcess(program, [...args, "daemon", "--detach", "--output", "json", ...flags], { env, timeout: "40 seconds" }),
    (result) => {
      const started = Option.getOrUndefined(readPid(result.stdout))
      if (result.exitCode === 0 && started) return Effect.succeed(started.pid)
      const cause = Option.getOrUndefined(readError(result.stderr))?.error.cause
      return failure("indisponivel", cause ?? describeExit("orq daemon --detach", result))
    },
  )

const settingOf = (daemon: Holder, stateDir: string): Effect.Effect<Setting, OrqError> => {
  const env = environmentOf(daemon.pid)
  if (env === undefined) return unable(`não foi possível ler o ambiente do daemon (pid ${daemon.pid}), que segue no ar`)
  const flags = ["tick", "intervalo-remoto", "web", "web-url", "web-cabecalho", "web-publico"].flatMap((name) => {
    const value = flagValue(daemon, name)
    return value === undefined ? [] : [`--${name}`, value]
  })
  return Effect.succeed({ env: { ...env, ORQ_STATE_DIR: stateDir }, flags })
}

export interface Restart {
  readonly stateDir: string
  readonly commit: string
  /** The copies that are at `commit`, best first. */
  readonly candidates: ReadonlyArray<Launch>
  readonly previous: Launch | undefined
  /** Takes back what the new version migrated. */
  readonly rollBack: Effect.Effect<void>
}

const startOrRollBack = (
  { commit, candidates, previous, rollBack }: Restart,
  setting: Setting,
): Effect.Effect<StepResult, never, Progress> =>
  Effect.gen(function* () {
    const starting = Effect.firstSuccessOf(candidates.map((candidate) => start(candidate, setting)))
    const fresh = yield* Effect.either(announced("subindo o daemon", starting))
    if (Either.isRight(fresh)) return done(`no ar em ${short(commit)} (pid ${fresh.right})`)
    const cause = `o daemon novo não subiu (${fresh.left.message})`
    if (previous === undefined) return failed(`daemon PARADO: ${cause}`)
    yield* rollBack
    return yield* Effect.match(announced("voltando ao daemon anterior", start(previous, setting)), {
      onSuccess: (pid) => failed(`${cause}; o anterior voltou (pid ${pid})`),
      onFailure: ({ message }) => failed(`daemon PARADO: ${cause}, nem o anterior voltou (${message})`),
    })
  })

/** Leaves a daemon at the new commit running or, failing that, the one that ran before. */
export const restartDaemon = (restart: Restart): Effect.Effect<StepResult, OrqError, Settings | Progress> =>
  Effect.gen(function* () {
    const { stateDir, commit } = restart
    const daemon = yield* findDaemon(stateDir)
    if (daemon === undefined) return yield* startOrRollBack(restart, { env: (yield* Settings).env, flags: [] })
    if (daemon._tag === "Stranger") return yield* foreignDaemon(daemon)
    const running = yield* Effect.orElseSucceed(probeDaemon(stateDir, daemon), () => undefined)
    if (isSameCommit(running?.commit, commit)) return skipped(`já está em ${short(commit)} (pid ${daemon.pid})`)
    const setting = yield* settingOf(daemon, stateDir)
    const stop = announced(`encerrando o daemon (pid ${daemon.pid})`, stopDaemon(daemon))
    return yield* toCompletion(Effect.zipRight(stop, startOrRollBack(restart, setting)))
  })
