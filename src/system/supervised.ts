import { spawn } from "node:child_process"
import { delimiter, resolve } from "node:path"
import { type Readable, Writable } from "node:stream"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { messageOf } from "../domain/errors.ts"
import type { ProcessId } from "../domain/motor/claim.ts"
import { failure, type SourceFailure } from "../domain/sources/source-failure.ts"
import { identify, Liveness } from "./liveness.ts"
import type { Variables } from "./settings.ts"
import { isExecutable } from "./tools.ts"

export interface Job<E> {
  readonly cwd: string
  readonly env: Variables
  readonly stdin: string
  /** The program starts only after this has succeeded, so that no crash can leave one running unrecorded. */
  readonly onGroup: (leader: ProcessId) => Effect.Effect<void, E>
  readonly onLine: (line: string, stream: "stdout" | "stderr") => void
}

/** An exit status, or the signal that killed the program. */
export type Ending = number | NodeJS.Signals

/** Waits for a line on descriptor 3, and then becomes the program. Its words are arguments, never shell text. */
const gate = 'read -r _ <&3 && exec "$@" 3<&-'

const maxLineLength = 4 * 1024 * 1024
const pipeGraceMillis = 1000

const locate = (program: string, cwd: string, path = ""): string | undefined =>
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
 * Runs a project's program as the leader of its own process group. However this ends, by the program's exit or by an
 * interruption, nothing of the group is left when it returns.
 */
export const supervise = <E>(
  [program = "", ...args]: ReadonlyArray<string>,
  { cwd, env, stdin, onGroup, onLine }: Job<E>,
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
    const { child, leader } = yield* Effect.acquireRelease(start, ({ child, closed, leader }) =>
      Effect.gen(function* () {
        if (leader === undefined) return
        yield* endGroup(leader)
        // A descendant that left the group may hold the pipes for ever.
        const cut = setTimeout(() => child.stdio.map((pipe) => pipe?.destroy()), pipeGraceMillis)
        yield* Effect.promise(() => closed)
        clearTimeout(cut)
      }),
    )
    const [input, , , release] = child.stdio
    if (leader !== undefined && release instanceof Writable) {
      yield* onGroup(leader)
      release.end("\n")
      input?.end(stdin)
    }
    return yield* Deferred.await(ended)
  }).pipe(Effect.scoped)
