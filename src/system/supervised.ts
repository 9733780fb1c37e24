import { spawn } from "node:child_process"
import { delimiter, resolve } from "node:path"
import { type Readable, Writable } from "node:stream"
import * as Deferred from "effect/Deferred"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { messageOf } from "../domain/errors.ts"
import type { ProcessId } from "../domain/motor/claim.ts"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { identify, Liveness } from "./liveness.ts"
import { signal } from "./process.ts"
import { markOf, markVariable } from "./process-mark.ts"
import type { Variables } from "./settings.ts"
import { isExecutable } from "./tools.ts"
import { watch } from "./watchdog.ts"

export interface Job<E> {
  readonly cwd: string
  readonly env: Variables
  readonly stdin: string
  readonly limit: Duration.Duration
  /** The program starts only after this has succeeded, so that no crash can leave one running unrecorded. */
  readonly onGroup: (leader: ProcessId) => Effect.Effect<void, E>
  readonly onLine: (line: string, stream: "stdout" | "stderr") => void
}

export interface Stopping {
  /** Stops the program before its limit. */
  readonly when?: Effect.Effect<void>
  /** It first gets SIGINT, as from a keyboard, and a moment to print its last lines. */
  readonly interruptFirst?: boolean
}

/** An exit status, the signal that killed the program, or why we stopped it. */
export type Ending = number | NodeJS.Signals | "limit" | "stopped"

/** Waits for its mark on descriptor 3, and then becomes the program. Its words are arguments, never shell text. */
const gate = `read -r ${markVariable} <&3 || exit; export ${markVariable}; ulimit -S -m "$${markVariable}" 2>&-; exec "$@" 3<&-`

const interruptGrace = "3 seconds"
const maxLineLength = 4 * 1024 * 1024
const pipeGraceMillis = 1000

/** The executable that a shell in `cwd` would run. */
export const locate = (program: string, cwd: string, path = ""): string | undefined =>
  (program.includes("/") ? [""] : path.split(delimiter).filter(Boolean))
    .map((directory) => resolve(cwd, directory, program))
    .find(isExecutable)

const eachLine = (stream: Readable | null, onLine: (line: string) => void): void => {
  let pending = ""
  stream
    ?.setEncoding("utf8")
    .on("data", (chunk: string) => {
      const [first, ...rest] = chunk.split("\n")
      const lines = [pending + first, ...rest]
      pending = (lines.at(-1)?.length ?? 0) > maxLineLength ? "" : (lines.pop() ?? "")
      for (const line of lines) onLine(line)
    })
    .on("close", () => pending && onLine(pending))
}

/**
 * Runs a project's program as the leader of its own session. However this ends, by the program's exit, its limit or an
 * interruption, nothing that it started is left when this returns.
 */
export const supervise = <E>(
  [program = "", ...args]: ReadonlyArray<string>,
  { cwd, env, stdin, limit, onGroup, onLine }: Job<E>,
  { when = Effect.never, interruptFirst = false }: Stopping = {},
): Effect.Effect<Ending, E | SourceFailure> =>
  Effect.gen(function* () {
    const path = locate(program, cwd, env.PATH)
    if (path === undefined) {
      const where = program.includes("/") ? resolve(cwd, program) : `${program}, no PATH,`
      return yield* failure("ferramenta_ausente", `${where} não existe ou não é executável`)
    }
    const unstarted = (cause: unknown): SourceFailure =>
      failure("indisponivel", `${program} não pôde ser iniciado: ${messageOf(cause)}`)
    const { endGroup } = yield* Liveness
    const ended = yield* Deferred.make<Ending, SourceFailure>()

    const start = Effect.try({
      try: () => {
        const child = spawn("/bin/sh", ["-c", gate, "orq", path, ...args], {
          cwd,
          env,
          detached: true,
          stdio: ["pipe", "pipe", "pipe", "pipe"],
        })
        child.on("error", (error) => Deferred.unsafeDone(ended, Exit.fail(unstarted(error))))
        child.on("exit", (code, signal) => Deferred.unsafeDone(ended, Exit.succeed(code ?? signal ?? 1)))
        // A program need not read its input.
        for (const pipe of child.stdio) pipe?.on("error", () => undefined)
        eachLine(child.stdout, (line) => onLine(line, "stdout"))
        eachLine(child.stderr, (line) => onLine(line, "stderr"))
        const closed = new Promise((done) => child.on("close", done))
        return { child, closed, leader: child.pid === undefined ? undefined : identify(child.pid) }
      },
      catch: unstarted,
    })
    // Opened first so that it closes last: the watchdog stays until everything else has ended.
    const watchdog = yield* Effect.acquireRelease(Scope.make(), Scope.close)
    const { child, leader } = yield* Effect.acquireRelease(start, ({ child, closed, leader }) =>
      Effect.gen(function* () {
        if (leader === undefined) return
        yield* endGroup(leader)
        // A process that we may not signal can hold the pipes for ever.
        const cut = setTimeout(() => child.stdio.map((pipe) => pipe?.destroy()), pipeGraceMillis)
        yield* Effect.promise(() => closed)
        clearTimeout(cut)
      }),
    )
    const [input, , , release] = child.stdio
    if (leader === undefined || !(release instanceof Writable)) return yield* Deferred.await(ended)
    yield* onGroup(leader)
    yield* Scope.extend(watch(leader, limit, env.PATH), watchdog)
    release.end(`${markOf(leader)}\n`)
    input?.end(stdin)

    const ending = yield* Deferred.await(ended).pipe(
      Effect.raceFirst(Effect.as(when, "stopped" as const)),
      Effect.raceFirst(Effect.as(Effect.sleep(limit), "limit" as const)),
    )
    if (interruptFirst && !(yield* Deferred.isDone(ended))) {
      signal(-leader.pid, "SIGINT")
      yield* Effect.timeoutOption(Deferred.await(ended), interruptGrace)
    }
    return ending
  }).pipe(Effect.scoped)

/** How a program ended, as the rest of a sentence about it. */
export const describeEnding = (ending: Ending): string =>
  typeof ending === "number" ? `saiu com ${ending}` : `morreu por ${ending}`
