import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as FiberRef from "effect/FiberRef"
import * as HashSet from "effect/HashSet"
import { messageOf, OrqError, problem } from "../../domain/errors.ts"
import { Environment } from "../../system/settings.ts"
import { Stdio } from "../../system/stdio.ts"
import { type Program, type Request, understand } from "./dispatch.ts"
import type { Host } from "./host.ts"

const SIGPIPE = 13

const perform = ({ onSignal }: Host, { run, output, runsUntilSignal }: Request): Effect.Effect<number> =>
  Effect.gen(function* () {
    let stoppedBy = 0
    const fiber = yield* Effect.fork(run)
    onSignal?.((signal) => {
      stoppedBy ||= signal
      Effect.runFork(Fiber.interrupt(fiber))
    })
    const exit = yield* Fiber.await(fiber)
    if (exit._tag === "Success") return 0
    if (Cause.isInterruptedOnly(exit.cause)) return runsUntilSignal ? 0 : 128 + (stoppedBy || SIGPIPE)
    const thrown = Cause.squash(exit.cause)
    const error = thrown instanceof OrqError ? thrown : problem("inesperado", messageOf(thrown))
    return yield* Effect.as(output.printError(error), error.exit)
  })

/** A command that keeps a log adds its own logger; any other prints only its result. */
const withoutLoggers = Effect.locally(FiberRef.currentLoggers, HashSet.empty())

/** Runs one command line to its end, and gives the exit code. */
export const runProgram = (program: Program, argv: ReadonlyArray<string>, host: Host): Promise<number> =>
  understand(program, argv).pipe(
    Effect.flatMap((request) => perform(host, request)),
    Effect.provideService(Environment, host.env),
    Effect.provideService(Stdio, host.streams),
    withoutLoggers,
    Effect.runPromise,
  )
