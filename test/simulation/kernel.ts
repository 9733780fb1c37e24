import { setImmediate } from "node:timers/promises"
import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import type * as Exit from "effect/Exit"
import * as FiberId from "effect/FiberId"
import * as FiberRef from "effect/FiberRef"
import { globalValue } from "effect/GlobalValue"
import * as HashSet from "effect/HashSet"
import * as Logger from "effect/Logger"
import * as Random from "effect/Random"
import * as Scheduler from "effect/Scheduler"
import { Dice } from "./dice.ts"

export const epoch = Date.parse("2030-01-07T09:00:00Z")

/** Far more than any pass needs: a process that takes this many turns in no time is spinning. */
const maxTurnsPerInstant = 200_000

/** Effect keeps every root fiber until it ends, which those of a killed process never do. */
const rootFibers = globalValue(Symbol.for("effect/FiberScope/Global"), () => ({ roots: new Set() })).roots

/** Resolves once no promise has anything left to do. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve))

/** One run of orq: fibers that share a run queue, and whatever the operating system would take back at their death. */
export class Process {
  alive = true
  /** Undefined while it runs, and after a kill. */
  exit: Exit.Exit<unknown, unknown> | undefined
  /** It is killed at this many more crash points. */
  fuse = Number.POSITIVE_INFINITY
  /** Or at the first crash point of this name. */
  doom: string | undefined
  preempted = false
  /** How many real promises it is waiting for. They take no simulated time. */
  promises = 0
  readonly tasks: Array<() => void> = []
  readonly resources = new Map<unknown, () => void>()
  stdout = ""
  terminate = () => {}

  constructor(
    readonly kernel: Kernel,
    readonly pid: number,
    readonly name: string,
  ) {}

  /** A moment at which the process has just changed something, or is about to. */
  crashPoint(what: string) {
    if (!this.alive) this.kernel.fail(`the simulation let ${this.name} do ${what} after its death`)
    this.preempted = this.kernel.dice.chance(0.3)
    if (what === this.doom) this.kernel.count(`kills at ${what}`)
    if (--this.fuse === 0 || what === this.doom) this.kill(what)
  }

  spare() {
    this.fuse = Number.POSITIVE_INFINITY
    this.doom = undefined
  }

  /** No fiber of it takes another step, so no finalizer runs either. */
  kill(at = "rest") {
    if (!this.alive) return
    this.kernel.log(`${this.name} is killed at ${at}`)
    this.kernel.count("kills")
    this.alive = false
  }
}

interface Timer {
  readonly due: number
  readonly fire: () => void
}

/** Runs processes in an order that only the seed decides, on a clock that moves only while all of them wait. */
export class Kernel {
  /** The process whose code is on the stack. */
  static running: Process | undefined

  dice = new Dice(0)
  /** What the processes read as the time. */
  now = epoch
  /** The time that processes have had to act in, which no jump moves. */
  uptime = 0
  readonly trace: string[] = []
  readonly counts: Record<string, number> = {}
  failure: string | undefined
  processes: Process[] = []
  readonly hooks = {
    /** A write transaction has just ended. */
    transaction: (_process: Process, _committed: boolean) => {},
    /** Something outside the database may have changed. */
    effect: () => {},
    exit: (_process: Process) => {},
  }
  /** Whether the file system tells watchers of a commit. */
  notifies = true
  /** With the folder that each one watches. */
  readonly watchers = new Map<(event: string, name: string) => void, string>()

  /** What timers go by. */
  #monotonic = 0
  readonly #timers = new Set<Timer>()
  #lastPid = 1000

  newPid = () => ++this.#lastPid

  log(line: string) {
    this.trace.push(`${new Date(this.now).toISOString().slice(5, 23)} ${line}`)
  }

  count(name: string) {
    this.counts[name] = (this.counts[name] ?? 0) + 1
  }

  /** Ends the history. It does not throw, since orq would take that for a failure of its own and carry on. */
  fail(violation: string) {
    this.failure ??= violation
  }

  /** Tells the watchers of each folder above the path which of their entries has changed. */
  notify(path: string, event: "change" | "rename") {
    for (const [listener, folder] of this.notifies ? [...this.watchers] : []) {
      const below = path.startsWith(`${folder}/`) ? path.slice(folder.length + 1).split("/") : []
      if (below[0] && (event === "rename" || below.length === 1)) listener(event, below[0])
    }
  }

  /** Gives the function that cancels it. */
  after(millis: number, fire: () => void) {
    const timer = { due: this.#monotonic + millis, fire }
    this.#timers.add(timer)
    return () => void this.#timers.delete(timer)
  }

  readonly clock: Clock.Clock = {
    [Clock.ClockTypeId]: Clock.ClockTypeId,
    unsafeCurrentTimeMillis: () => this.now,
    unsafeCurrentTimeNanos: () => BigInt(this.now) * 1_000_000n,
    currentTimeMillis: Effect.sync(() => this.now),
    currentTimeNanos: Effect.sync(() => this.clock.unsafeCurrentTimeNanos()),
    sleep: (duration) =>
      Effect.async((resume) =>
        Effect.sync(this.after(Math.ceil(Duration.toMillis(duration)), () => resume(Effect.void))),
      ),
  }

  spawn(name: string, program: (process: Process) => Effect.Effect<unknown, unknown>) {
    const process = new Process(this, this.newPid(), name)
    const scheduler = Scheduler.make(
      (task) => void process.tasks.push(task),
      (fiber) => {
        if (process.alive && !process.preempted) return Scheduler.defaultShouldYield(fiber)
        process.preempted = false
        return 0
      },
    )
    const logger = Logger.make(({ message }) => this.log(`${name}: ${message}`))
    const fiber = Effect.runFork(
      program(process).pipe(
        Effect.withClock(this.clock),
        Effect.withRandom(Random.make(this.dice.between(0, 1e6))),
        Effect.locally(FiberRef.currentLoggers, HashSet.make(logger)),
      ),
      { scheduler, immediate: false },
    )
    fiber.addObserver((exit) => {
      if (process.alive) Object.assign(process, { exit, alive: false })
    })
    process.terminate = () => fiber.unsafeInterruptAsFork(FiberId.none)
    this.processes.push(process)
    return process
  }

  /** Lets this much time pass, and returns when every process is waiting. */
  async run(millis: number) {
    const end = this.#monotonic + millis
    while (this.failure === undefined) {
      await this.#untilAllWait()
      let next: Timer | undefined
      for (const timer of this.#timers) if (timer.due <= end && timer.due < (next?.due ?? Infinity)) next = timer
      const elapsed = Math.max(0, (next?.due ?? end) - this.#monotonic)
      this.sleepThrough(elapsed)
      this.uptime += elapsed
      if (next === undefined) return
      this.#timers.delete(next)
      next.fire()
    }
  }

  /** As when the machine is suspended: every timer that falls due meanwhile fires once, late. */
  sleepThrough(millis: number) {
    this.#monotonic += millis
    this.now += millis
  }

  shutDown() {
    for (const process of this.processes) process.alive = false
    this.hooks.exit = () => {}
    this.#bury()
    rootFibers.clear()
  }

  async #untilAllWait() {
    for (let turns = 0; this.failure === undefined; turns++) {
      this.#bury()
      const ready = this.processes.filter(({ tasks }) => tasks.length > 0)
      if (ready.length === 0) return
      const process = this.dice.pick(ready)
      if (turns > maxTurnsPerInstant) return this.fail(`${process.name} never waits`)
      Kernel.running = process
      process.tasks.shift()?.()
      await promisesSettled()
      while (process.alive && process.promises > 0) await setImmediate()
      Kernel.running = undefined
    }
  }

  #bury() {
    if (this.processes.every(({ alive }) => alive)) return
    const dead = this.processes.filter(({ alive }) => !alive)
    this.processes = this.processes.filter(({ alive }) => alive)
    for (const process of dead) {
      for (const release of process.resources.values()) release()
      this.hooks.exit(process)
    }
  }
}
