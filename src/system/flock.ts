import { closeSync, constants, existsSync, openSync } from "node:fs"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import { flockSync } from "fs-ext-extra-prebuilt"
import type { ErrorCode, OrqError } from "../domain/errors.ts"
import { codeOf, onFile } from "./files.ts"

export interface LockOptions<E> {
  /** How long to wait for the holder; by default not at all. */
  readonly wait?: Duration.DurationInput
  /** Excludes only those who do not share. */
  readonly shared?: boolean
  readonly onBusy: () => E
  /** The code for a lock file that cannot be opened. */
  readonly unavailable?: ErrorCode
}

/** Pauses for whoever waits on another process. They grow, or a crowd of waiters would starve the one at work. */
export const patiently = (wait: Duration.DurationInput): Schedule.Schedule<unknown> =>
  Schedule.exponential("2 millis").pipe(
    Schedule.union(Schedule.spaced("60 millis")),
    Schedule.jittered,
    Schedule.upTo(wait),
  )

const tryLock = (descriptor: number, mode: "exnb" | "shnb"): boolean => {
  try {
    flockSync(descriptor, mode)
    return true
  } catch (thrown) {
    if (["EAGAIN", "EWOULDBLOCK"].includes(codeOf(thrown))) return false
    throw thrown
  }
}

/**
 * Holds a flock(2) until the scope closes, and gives its descriptor. The kernel releases it if we die.
 * Whoever deletes a lock file must make waiters start over: holders of different inodes do not exclude each other.
 */
export const holdLock = <E>(
  path: string,
  { wait = 0, shared = false, onBusy, unavailable }: LockOptions<E>,
): Effect.Effect<number, E | OrqError, Scope.Scope> =>
  Effect.gen(function* () {
    const descriptor = yield* Effect.acquireRelease(
      onFile(path, () => openSync(path, constants.O_RDWR | constants.O_CREAT, 0o600), unavailable),
      (opened) => Effect.sync(() => closeSync(opened)),
    )
    const attempt = onFile(path, () => tryLock(descriptor, shared ? "shnb" : "exnb"), unavailable)
    if (yield* attempt) return descriptor
    const polling = Schedule.passthrough<unknown, boolean, never>(patiently(wait))
    const locked = yield* Effect.repeat(attempt, { schedule: polling, until: (obtained) => obtained })
    return locked ? descriptor : yield* Effect.fail(onBusy())
  })

/** The probe is a shared lock, so that two probes never take each other for a holder. */
export const isLocked = (path: string): Effect.Effect<boolean, OrqError> =>
  onFile(path, () => {
    if (!existsSync(path)) return false
    const descriptor = openSync(path, "r")
    try {
      return !tryLock(descriptor, "shnb")
    } finally {
      closeSync(descriptor)
    }
  })
