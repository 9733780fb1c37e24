import { basename } from "node:path"
import { PassThrough, type Readable } from "node:stream"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { messageOf } from "../domain/errors.ts"
import { failure, type SourceFailure, timedOut, unreadable } from "../domain/sources/source-failure.ts"
import { excerpt } from "../domain/text.ts"
import { formatDuration } from "../domain/time.ts"
import type { Variables } from "./settings.ts"

export interface ProcessOptions {
  readonly env: Variables
  readonly cwd?: string | undefined
  readonly stdin?: string | undefined
  readonly timeout?: Duration.DurationInput | undefined
  /** Takes the output as it comes, whatever its size. The result's `stdout` is then empty. */
  readonly readStdout?: ((stdout: AsyncIterable<Buffer>) => Promise<void>) | undefined
}

export interface ProcessResult {
  readonly exitCode: number
  readonly stdout: string
  readonly stderr: string
}

const defaultTimeout = Duration.seconds(30)
const maxOutputBytes = 64 * 1024 * 1024
const pipeGraceMillis = 2000

/** Signals a process, or with a negative id its whole group. False if there was none. */
export const signal = (pid: number, name: NodeJS.Signals | 0): boolean => {
  try {
    return process.kill(pid, name)
  } catch {
    return false
  }
}

/** Gives a function that returns what has come so far, or undefined once that is past the limit. */
const collect = (stream: Readable, onOverflow: () => void): (() => string | undefined) => {
  const chunks: Array<Buffer> = []
  let size = 0
  stream.on("data", (chunk: Buffer) => {
    size += chunk.length
    if (size > maxOutputBytes) onOverflow()
    else chunks.push(chunk)
  })
  return () => (size > maxOutputBytes ? undefined : Buffer.concat(chunks).toString())
}

/** Gives why the reader failed, if it did. What it leaves is discarded, so that the program can end. */
const stream = (output: Readable, read: NonNullable<ProcessOptions["readStdout"]>): Promise<string | undefined> => {
  const copy = output.pipe(new PassThrough())
  output.once("close", () => copy.end())
  return read(copy)
    .then(() => undefined, messageOf)
    .finally(() => output.unpipe(copy).resume())
}

/**
 * Runs a program to its end, with no shell and no terminal. A non-zero exit is a result, not a failure.
 * The child leads its own process group, and the whole group dies on a timeout or an interruption.
 */
export const runProcess = (
  path: string,
  args: ReadonlyArray<string>,
  { env, cwd, stdin, readStdout, timeout = defaultTimeout }: ProcessOptions,
): Effect.Effect<ProcessResult, SourceFailure> =>
  Effect.gen(function* () {
    const name = basename(path)
    const { execa } = yield* Effect.promise(() => import("execa"))
    const start = Effect.try({
      try: () => ({
        child: execa(path, args, {
          env,
          cwd,
          input: stdin ?? "",
          extendEnv: false,
          detached: true,
          reject: false,
          // execa would copy all of a failed run's output, escaped, into a message: enough to exhaust the heap.
          buffer: false,
        }),
      }),
      catch: (error) => failure("indisponivel", `${name} não pôde ser iniciado: ${excerpt(String(error))}`),
    })
    const { ending, unread, stdout, stderr } = yield* Effect.acquireUseRelease(
      start,
      ({ child }) =>
        Effect.promise(() => {
          // A descendant that outlives the child would keep the pipes, and so this call, open.
          child.once("exit", () => {
            const grace = setTimeout(() => child.pid && signal(-child.pid, "SIGKILL"), pipeGraceMillis)
            child.once("close", () => clearTimeout(grace))
          })
          const overflow = (): void => void (child.pid && signal(-child.pid, "SIGKILL"))
          const stdout = readStdout ? () => "" : collect(child.stdout, overflow)
          const stderr = collect(child.stderr, overflow)
          const reading = readStdout && stream(child.stdout, readStdout)
          return child.then(async (ending) => ({ ending, unread: await reading, stdout: stdout(), stderr: stderr() }))
        }),
      ({ child }, exit) =>
        Effect.sync(() => {
          if (exit._tag === "Success" || child.pid === undefined) return
          signal(-child.pid, "SIGKILL")
          child.stdout.destroy()
          child.stderr.destroy()
        }),
    ).pipe(
      Effect.timeoutFail({
        duration: timeout,
        onTimeout: () => timedOut(`${name} não respondeu em ${formatDuration(timeout)}`),
      }),
    )
    if (stdout === undefined || stderr === undefined)
      return yield* unreadable(`a saída de ${name} passa do limite de 64 MiB`)
    if (unread !== undefined) return yield* unreadable(`${name}: ${excerpt(`${unread} ${stderr}`)}`)
    if (ending.exitCode === undefined) {
      const cause = ending.signal ? `morreu por ${ending.signal}` : `não pôde ser iniciado: ${ending.originalMessage}`
      return yield* failure("indisponivel", `${name} ${excerpt(cause)}`)
    }
    return { exitCode: ending.exitCode, stdout, stderr }
  })

/** A failed run in the tool's own words. */
export const describeExit = (name: string, { exitCode, stdout, stderr }: ProcessResult): string =>
  `${name} saiu com ${exitCode}: ${excerpt(stderr.trim() || stdout)}`
