import { type ChildProcess, spawn } from "node:child_process"
import { closeSync, fstatSync, openSync, writeSync } from "node:fs"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { OrqError, problem } from "../domain/errors.ts"
import { formatDuration } from "../domain/time.ts"
import { ownCommand } from "./build.ts"
import { findDaemon } from "./daemon-lock.ts"
import { daemonLogFile, rotateIfFull } from "./daemon-log.ts"
import { decodeText, ensureDirectory, onFile, readBytesIfExists } from "./files.ts"
import { Settings, type Variables } from "./settings.ts"

export interface Detached {
  readonly state: "iniciado" | "ja_ativo"
  readonly pid: string
  readonly log: string
}

const patience = Duration.seconds(20)
const readyFd = 3

/** They name the pane that happened to have the focus, or the terminal that the command was typed in. */
const noPane: Variables = { HERDR_PANE_ID: undefined, HERDR_TAB_ID: undefined, HERDR_WORKSPACE_ID: undefined }

/** A command that is to go on in the background. It takes `--pronto-fd`, and writes a byte there once it is up. */
export interface Background {
  readonly name: "daemon" | "motor"
  readonly words: ReadonlyArray<string>
  readonly log: string
}

const errorCodes = { daemon: "daemon_nao_subiu", motor: "motor_nao_subiu" } as const

/** Exit 4 is kept for a process that ran and gave up. */
const neverAnswered = ({ name }: Background, what: string): OrqError => {
  const { code, message, recovery } = problem(errorCodes[name], `o ${name} ${what}`)
  return new OrqError({ code, message, recovery, exit: 1 })
}

/** True once the child reports that it is ready; false if it exits first. */
const readiness = (background: Background, child: ChildProcess): Effect.Effect<boolean, OrqError> =>
  Effect.async<boolean, OrqError>((resume) => {
    child.once("error", ({ message }) => resume(neverAnswered(background, `não pôde ser iniciado: ${message}`)))
    child.once("close", () => resume(Effect.succeed(false)))
    child.stdio[readyFd]?.once("data", () => resume(Effect.succeed(true)))
    return Effect.sync(() => child.kill())
  }).pipe(
    Effect.timeoutFail({
      duration: patience,
      onTimeout: () => neverAnswered(background, `não ficou pronto em ${formatDuration(patience)}`),
    }),
  )

/** The child's half. Whoever was waiting may have left. */
export const reportReady = (descriptor: number | undefined): Effect.Effect<void> =>
  Effect.ignore(
    Effect.try(() => {
      if (descriptor === undefined) return
      writeSync(descriptor, "\n")
      closeSync(descriptor)
    }),
  )

const lastWords = (log: string, offset: number): Effect.Effect<string, OrqError> =>
  Effect.map(readBytesIfExists(log), (bytes = Buffer.alloc(0)) =>
    decodeText(bytes.subarray(offset)).replace(/\s+/g, " ").trim().slice(-600),
  )

/** Starts the command in a session of its own, and waits until it is up. */
export const startDetached = (background: Background): Effect.Effect<Detached, OrqError, Settings> =>
  Effect.gen(function* () {
    const { name, words, log } = background
    const settings = yield* Settings
    const stateDir = yield* settings.stateDir
    yield* ensureDirectory(stateDir, "estado_indisponivel")
    const output = yield* Effect.acquireRelease(
      onFile(log, () => openSync(log, "a", 0o600), "estado_indisponivel"),
      (descriptor) => Effect.sync(() => closeSync(descriptor)),
    )
    yield* onFile(log, () => rotateIfFull(output, log), "estado_indisponivel")
    const offset = fstatSync(output).size
    const [node, script] = ownCommand()
    const child = spawn(node, [script, ...words, "--pronto-fd", String(readyFd), "--output", "text"], {
      // Any other directory could be deleted under it, so the settings that may be relative paths are passed resolved.
      cwd: "/",
      env: { ...settings.env, ...noPane, ORQ_STATE_DIR: stateDir, ORQ_PROJETOS: settings.value("ORQ_PROJETOS") },
      detached: true,
      stdio: ["ignore", output, output, "pipe"],
    })
    if (yield* readiness(background, child)) return { state: "iniciado" as const, pid: String(child.pid), log }
    return yield* problem(errorCodes[name], `o ${name} saiu ao subir: ${yield* lastWords(log, offset)}`)
  }).pipe(Effect.scoped)

/** Starts `orq daemon` unless one runs. Of two that start at once, the loser names the winner. */
export const detachDaemon = (flags: ReadonlyArray<string>): Effect.Effect<Detached, OrqError, Settings> =>
  Effect.gen(function* () {
    const stateDir = yield* (yield* Settings).stateDir
    const log = daemonLogFile(stateDir)
    const running = Effect.map(
      findDaemon(stateDir),
      (found): Detached | undefined => found && { state: "ja_ativo", pid: String(found.pid), log },
    )
    const start = startDetached({ name: "daemon", words: ["daemon", ...flags], log })
    return (
      (yield* running) ??
      (yield* Effect.catchAll(start, (error) =>
        Effect.flatMap(running, (winner) => (winner ? Effect.succeed(winner) : error)),
      ))
    )
  })
