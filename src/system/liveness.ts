import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { ProcessId } from "../domain/motor/claim.ts"
import { signal } from "./process.ts"
import { markInBytes, markOf, markVariable } from "./process-mark.ts"
import { bootId, environmentOf, listPids, processStat, residentLimitOf } from "./procfs.ts"

export interface ProcessTable {
  readonly self: Effect.Effect<ProcessId>
  readonly isAlive: (process: ProcessId) => Effect.Effect<boolean>
  /** Whether anything is left of a supervised program and all that it started, in its process group or not. */
  readonly isGroupAlive: (leader: ProcessId) => Effect.Effect<boolean>
  /** Returns once all of that is gone, having killed what ignored the request to stop. */
  readonly endGroup: (leader: ProcessId) => Effect.Effect<void>
}

const grace = Duration.seconds(3)

/** The start is counted from boot, so no change of the clock moves it. It is null if there is no such process. */
export const identify = (pid: number): ProcessId => {
  const stat = processStat(pid)
  return { pid, start: stat ? `${bootId()}:${stat.startTicks}` : null }
}

const isAlive = ({ pid, start }: ProcessId): boolean =>
  processStat(pid)?.running === true && identify(pid).start === start

/**
 * The running processes that provably descend from a supervised leader: those with its mark, those of its session, and
 * then their children and the rest of their sessions. The leader began a session, so no outsider shares one with them.
 */
const descendantsOf = (leader: ProcessId): ReadonlyArray<number> => {
  const [boot, ticks] = leader.start?.split(":") ?? []
  if (leader.pid <= 1 || boot !== bootId()) return []
  const younger = listPids().flatMap((pid) => {
    const stat = processStat(pid)
    return stat?.running && stat.startTicks >= Number(ticks) ? [{ pid, ...stat }] : []
  })
  const [limit, variable] = [markInBytes(leader), String(markOf(leader))]
  const isMarked = (pid: number): boolean =>
    residentLimitOf(pid) === limit || environmentOf(pid)?.[markVariable] === variable
  const holder = identify(leader.pid).start
  // Once the leader is gone, its number may have named another session. Release 1.0.0 left no mark, only a variable.
  const isOfSession = (pid: number): boolean =>
    holder === null ? environmentOf(pid)?.ORQ_VEREDITO !== undefined : holder === leader.start
  const found = new Set(
    younger.filter(({ pid, session }) => isMarked(pid) || (session === leader.pid && isOfSession(pid))),
  )
  // Iterating a set also visits what is added meanwhile.
  for (const { pid, session } of found) {
    for (const other of younger) if (other.parent === pid || other.session === session) found.add(other)
  }
  return [...found].map(({ pid }) => pid).filter((pid) => pid !== process.pid)
}

/** Each process is signalled once, those that are born meanwhile included. False if there was none. */
const stopGroup = (leader: ProcessId, name: NodeJS.Signals): Effect.Effect<boolean> =>
  Effect.suspend(() => {
    const signalled = new Set<number>()
    const remains = Effect.sync(() => {
      const pids = descendantsOf(leader)
      for (const pid of pids.filter((pid) => !signalled.has(pid))) {
        signalled.add(pid)
        signal(pid, name)
      }
      return pids.length > 0
    })
    const polling = Schedule.spaced("25 millis").pipe(Schedule.upTo(grace))
    return Effect.map(Effect.repeat(remains, { schedule: polling, while: (alive) => alive }), () => signalled.size > 0)
  })

/** Which processes live. A simulation provides its own. */
export class Liveness extends Context.Reference<Liveness>()("Liveness", {
  defaultValue: (): ProcessTable => ({
    self: Effect.sync(() => identify(process.pid)),
    isAlive: (id) => Effect.sync(() => isAlive(id)),
    isGroupAlive: (leader) => Effect.sync(() => descendantsOf(leader).length > 0),
    endGroup: (leader) => Effect.asVoid(Effect.whenEffect(stopGroup(leader, "SIGKILL"), stopGroup(leader, "SIGTERM"))),
  }),
}) {}
