import { ftruncateSync, readFileSync, writeSync } from "node:fs"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../domain/errors.ts"
import { onFile } from "./files.ts"
import { holdLock, isLocked } from "./flock.ts"

/** `?` stands for a holder that has not written its pid yet. */
const pidIn = (path: string): string => readFileSync(path, "utf8").trim() || "?"

/** Makes this process the only one of its kind until the scope closes, and names it in the file. */
export const holdPidLock = (
  path: string,
  onBusy: (pid: string) => OrqError,
): Effect.Effect<void, OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const descriptor = yield* holdLock(path, {
      // Someone who only asks whether we run holds the lock for an instant.
      wait: "100 millis",
      unavailable: "estado_indisponivel",
      onBusy: () => onBusy(pidIn(path)),
    })
    const empty = onFile(path, () => ftruncateSync(descriptor), "estado_indisponivel")
    yield* Effect.acquireRelease(empty, () => Effect.ignore(empty))
    yield* onFile(path, () => writeSync(descriptor, `${process.pid}\n`, 0), "estado_indisponivel")
  })

/** What the file says while someone holds it; undefined if nobody does. A crash leaves a pid that means nothing. */
export const lockHolder = (path: string): Effect.Effect<string | undefined, OrqError> =>
  Effect.flatMap(isLocked(path), (locked) => (locked ? onFile(path, () => pidIn(path)) : Effect.succeed(undefined)))
