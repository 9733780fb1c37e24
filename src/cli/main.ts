import * as Effect from "effect/Effect"
import { topics } from "./catalog.ts"
import type { Program } from "./kit/dispatch.ts"
import { runProgram } from "./kit/run.ts"

const signals = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 }

const program: Program = {
  topics,
  onSignal: (stop) => {
    for (const [name, number] of Object.entries(signals)) process.on(name, () => stop(number))
    // A terminal that hung up, or a log that nobody reads, must not crash us before we have cleaned up.
    for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined)
  },
  migrationWarnings: (track, next) =>
    Effect.flatMap(
      Effect.promise(() => import("../install/migration-warning.ts")),
      ({ migrationWarnings }) => migrationWarnings(track, next),
    ),
}

export const main = (argv: ReadonlyArray<string>): Promise<number> => runProgram(program, argv)
