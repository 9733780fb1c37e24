import { ftruncateSync, readFileSync, writeSync } from "node:fs"
import type * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../domain/errors.ts"
import { type OrqArgv, readOrqArgv, runsCommand } from "../domain/plugin/orq-argv.ts"
import { onFile } from "./files.ts"
import { holdLock, isLocked } from "./flock.ts"
import { signal } from "./process.ts"
import { executableOf, holdsFlock, isOwnUser, isRunning, type ProcessInfo, processInfo } from "./procfs.ts"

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

/** An orq of this user that the kernel confirms as the holder of a lock. Only such a process is ever signalled. */
export interface Holder extends ProcessInfo, OrqArgv {
  readonly _tag: "Holder"
  readonly executable: string
  readonly lock: string
}

/** The lock is held, but the process that the file names is not the expected one. */
export interface Stranger {
  readonly _tag: "Stranger"
  /** What the file says. */
  readonly pid: string
  readonly reason: string
}

const judge = (lock: string, pid: string, command: ReadonlyArray<string>): Holder | Stranger => {
  const stranger = (reason: string): Stranger => ({ _tag: "Stranger", pid, reason })
  if (!/^\d+$/.test(pid)) return stranger("a trava não traz um pid")
  const info = processInfo(Number(pid))
  if (info === undefined) return stranger(`o pid ${pid} não existe`)
  if (!isOwnUser(info)) return stranger(`o pid ${pid} é de outro usuário`)
  const executable = executableOf(info.pid) ?? ""
  const argv = readOrqArgv(executable, info.argv)
  if (!argv || !runsCommand(argv, command)) return stranger(`o pid ${pid} não é um \`orq ${command.join(" ")}\``)
  if (!holdsFlock(info.pid, lock)) return stranger(`o pid ${pid} não é o dono da trava`)
  return { _tag: "Holder", ...info, ...argv, executable, lock }
}

/** A holder takes the lock an instant before it writes its pid, and erases it an instant before it lets go. */
const whileUnsettled = Schedule.spaced("20 millis").pipe(
  Schedule.upTo("500 millis"),
  Schedule.zipRight(Schedule.identity<Holder | Stranger | undefined>()),
)

/** Who holds the lock, where `orq <command>` is expected to; undefined if nobody does. */
export const identifyHolder = (
  lock: string,
  command: ReadonlyArray<string>,
): Effect.Effect<Holder | Stranger | undefined, OrqError> =>
  lockHolder(lock).pipe(
    Effect.map((pid) => (pid === undefined ? undefined : judge(lock, pid, command))),
    Effect.repeat({
      schedule: whileUnsettled,
      while: (found) => found?._tag === "Stranger",
    }),
  )

/** Sends SIGTERM, never SIGKILL, and tells whether the holder let go of the lock in time. */
export const stopHolder = (holder: Holder, patience: Duration.DurationInput): Effect.Effect<boolean> =>
  Effect.gen(function* () {
    const holds = Effect.sync(() => isRunning(holder) && holdsFlock(holder.pid, holder.lock))
    if (yield* holds) signal(holder.pid, "SIGTERM")
    yield* Effect.repeat(holds, { schedule: Schedule.upTo(Schedule.spaced("20 millis"), patience), while: Boolean })
    return !(yield* holds)
  })
