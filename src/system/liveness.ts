import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Schedule from "effect/Schedule"
import type { ProcessId } from "../domain/motor/claim.ts"
import { signal } from "./process.ts"
import { bootId, listPids, processStat } from "./procfs.ts"

export interface ProcessTable {
  readonly self: Effect.Effect<ProcessId>
  readonly isAlive: (process: ProcessId) => Effect.Effect<boolean>
  /** Whether anything is left of the group that this process led. */
  readonly isGroupAlive: (leader: ProcessId) => Effect.Effect<boolean>
  /** Returns once the whole group is gone, having killed what ignored the request to stop. */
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

/** The kernel does not reuse a pid while a group goes by it, so a leaderless group of this boot is still that one. */
const isGroupAlive = ({ pid, start }: ProcessId): boolean => {
  if (pid <= 1 || !signal(-pid, 0)) return false
  const leader = identify(pid).start
  const isSame = leader === null ? start?.startsWith(`${bootId()}:`) : leader === start
  if (!isSame) return false
  return listPids()
    .map(processStat)
    .some((stat) => stat?.group === pid && stat.running)
}

const stopGroup = (leader: ProcessId, name: NodeJS.Signals): Effect.Effect<void> =>
  Effect.suspend(() => {
    if (!isGroupAlive(leader)) return Effect.void
    signal(-leader.pid, name)
    const polling = Schedule.spaced("20 millis").pipe(Schedule.upTo(grace))
    const remains = Effect.sync(() => isGroupAlive(leader))
    return Effect.asVoid(Effect.repeat(remains, { schedule: polling, while: (alive) => alive }))
  })

/** Which processes live. A simulation provides its own. */
export class Liveness extends Context.Reference<Liveness>()("Liveness", {
  defaultValue: (): ProcessTable => ({
    self: Effect.sync(() => identify(process.pid)),
    isAlive: (id) => Effect.sync(() => isAlive(id)),
    isGroupAlive: (leader) => Effect.sync(() => isGroupAlive(leader)),
    endGroup: (leader) => Effect.zipRight(stopGroup(leader, "SIGTERM"), stopGroup(leader, "SIGKILL")),
  }),
}) {}
