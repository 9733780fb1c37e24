import * as Effect from "effect/Effect"
import { topics } from "./catalog.ts"
import type { Program } from "./kit/dispatch.ts"
import { type Host, onProcessSignal, processHost } from "./kit/host.ts"
import { runProgram } from "./kit/run.ts"

const program: Program = {
  topics,
  migrationWarnings: (track, next) =>
    Effect.flatMap(
      Effect.promise(() => import("../install/migration-warning.ts")),
      ({ migrationWarnings }) => migrationWarnings(track, next),
    ),
}

export const main = (
  argv: ReadonlyArray<string>,
  host: Host = { ...processHost(), onSignal: onProcessSignal },
): Promise<number> => runProgram(program, argv, host)
