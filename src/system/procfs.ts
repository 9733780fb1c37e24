import { constants, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs"
import { uptime } from "node:os"
import * as Either from "effect/Either"
import type { Variables } from "./settings.ts"

export interface ProcessInfo {
  readonly pid: number
  readonly uid: number
  readonly argv: ReadonlyArray<string>
  /** Clock ticks from boot to its start. With the pid, it tells a process from a later one that reuses the number. */
  readonly startTicks: number
}

/** USER_HZ, which Linux fixes for what it shows in /proc. */
const ticksPerSecond = 100

/** A process may end at any moment, and another user's shows little. Both read as undefined. */
const tolerant = <A>(read: () => A): A | undefined => Either.getOrUndefined(Either.try(read))

const text = (pid: number, name: string): string => readFileSync(`/proc/${pid}/${name}`, "utf8")

const entries = (pid: number, name: string): ReadonlyArray<string> => text(pid, name).replace(/\0$/, "").split("\0")

export interface ProcessStat {
  /** False once it has ended and only waits for its parent to collect it. */
  readonly running: boolean
  readonly parent: number
  readonly session: number
  readonly startTicks: number
}

export const processStat = (pid: number): ProcessStat | undefined =>
  tolerant(() => {
    const stat = text(pid, "stat")
    // The name before these fields may itself hold spaces and parentheses.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ")
    return {
      running: fields[0] !== "Z" && fields[0] !== "X",
      parent: Number(fields[1]),
      session: Number(fields[3]),
      startTicks: Number(fields[19]),
    }
  })

/** Its soft limit on resident memory: a number of bytes, or `unlimited`. */
export const residentLimitOf = (pid: number): string | undefined =>
  tolerant(() => /^Max resident set +(\S+)/m.exec(text(pid, "limits"))?.[1])

export const listPids = (): ReadonlyArray<number> =>
  (tolerant(() => readdirSync("/proc")) ?? []).filter((name) => /^\d+$/.test(name)).map(Number)

/** Empty on a host without /proc. */
export const bootId = (): string => tolerant(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()) ?? ""

/** Undefined for a process that has ended, even if its parent has yet to collect it. */
export const processInfo = (pid: number): ProcessInfo | undefined =>
  tolerant(() => {
    const stat = processStat(pid)
    if (!stat?.running) return undefined
    return { pid, uid: statSync(`/proc/${pid}`).uid, argv: entries(pid, "cmdline"), startTicks: stat.startTicks }
  })

export const isRunning = ({ pid, startTicks }: Pick<ProcessInfo, "pid" | "startTicks">): boolean =>
  processInfo(pid)?.startTicks === startTicks

export const isOwnUser = ({ uid }: ProcessInfo): boolean => uid === process.geteuid?.()

/** In epoch milliseconds. */
export const startedAt = ({ startTicks }: ProcessInfo): number =>
  Date.now() - (uptime() - startTicks / ticksPerSecond) * 1000

export const ownUserProcesses = (): ReadonlyArray<ProcessInfo> =>
  listPids()
    .flatMap((pid) => processInfo(pid) ?? [])
    .filter(isOwnUser)

/** The variables that it was started with. */
export const environmentOf = (pid: number): Variables | undefined =>
  tolerant(() =>
    Object.fromEntries(
      entries(pid, "environ").flatMap((entry) => {
        const split = entry.indexOf("=")
        return split > 0 ? [[entry.slice(0, split), entry.slice(split + 1)]] : []
      }),
    ),
  )

const link = (pid: number, name: string): string | undefined =>
  tolerant(() => readlinkSync(`/proc/${pid}/${name}`).replace(/ \(deleted\)$/, ""))

/** Where its executable is, or was. */
export const executableOf = (pid: number): string | undefined => link(pid, "exe")

export const workingDirectoryOf = (pid: number): string | undefined => link(pid, "cwd")

const descriptorsOf = (pid: number): ReadonlyArray<string> => tolerant(() => readdirSync(`/proc/${pid}/fd`)) ?? []

/** Whether a process that we may look into has the file open for writing. */
export const isOpenForWriting = (path: string): boolean => {
  const real = tolerant(() => realpathSync(path))
  // The link to a descriptor has the permissions that it was opened with.
  const writes = (entry: string): boolean =>
    readlinkSync(entry) === real && (lstatSync(entry).mode & constants.S_IWUSR) !== 0
  return listPids().some((pid) => descriptorsOf(pid).some((each) => tolerant(() => writes(`/proc/${pid}/fd/${each}`))))
}

/**
 * Whether this process took an exclusive flock on the file and still has it. Its descriptors are asked rather than
 * /proc/locks, whose device numbers differ from stat's on btrfs and overlayfs.
 */
export const holdsFlock = (pid: number, path: string): boolean => {
  const file = tolerant(() => statSync(path, { bigint: true }))
  const owned = new RegExp(`^lock:.*\\sFLOCK\\s+\\w+\\s+WRITE\\s+${pid}\\s`, "m")
  return descriptorsOf(pid).some((descriptor) =>
    tolerant(() => {
      if (!owned.test(text(pid, `fdinfo/${descriptor}`))) return false
      const opened = statSync(`/proc/${pid}/fd/${descriptor}`, { bigint: true })
      return opened.dev === file?.dev && opened.ino === file.ino
    }),
  )
}
