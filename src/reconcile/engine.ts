import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { attempt, type ConditionStore, containing, publish } from "./attempt.ts"
import type { Controller, Target } from "./controller.ts"

/** One key's place in the work queue. */
interface Slot {
  /** Folds any number of wake-ups into one. */
  readonly wake: Effect.Latch
  /** Opens to interrupt the attempt under way. */
  readonly withdrawn: Effect.Latch
  /** Open while the key has nothing to do until a later pass or time. */
  readonly resting: Effect.Latch
  /** A pass has come since the key last looked. */
  woken: boolean
  /** Undefined once the controller no longer names the key. */
  target: Target | undefined
}

interface WorkQueue {
  /** Asks the controller for its keys, and wakes each of them. */
  readonly pass: Effect.Effect<void, never, Scope.Scope>
  /** Until a wake-up arrives or the next tick is due. */
  readonly untilDue: Effect.Effect<void>
  /** Waits until every key rests. True if, since the last pass, none made progress and no wake-up arrived. */
  readonly settles: Effect.Effect<boolean>
}

const shutdownLimit = Duration.seconds(10)

const warn = (controller: string, message: string): Effect.Effect<void> =>
  Effect.annotateLogs(Effect.logWarning(message), { controller })

const sleepOr = (wait: Effect.Effect<void>, delay: Duration.DurationInput | undefined): Effect.Effect<void> =>
  delay === undefined ? wait : Effect.race(wait, Effect.sleep(delay))

const restUntil = (slot: Slot, isDue: () => boolean): Effect.Effect<void> =>
  Effect.gen(function* () {
    do {
      if (!slot.woken) yield* slot.resting.open
      yield* Effect.zipRight(slot.wake.await, slot.wake.close)
      slot.woken = false
    } while (!isDue())
  })

/** Each key has its own fiber: it cannot overlap itself, and a slow one delays no other. */
const work = (controller: Controller, store: ConditionStore, slot: Slot, onProgress: () => void): Effect.Effect<void> =>
  Effect.gen(function* () {
    let failures = 0
    for (let target = slot.target; target !== undefined; target = slot.target) {
      const { key, generation } = target
      slot.woken = false
      for (const latch of [slot.wake, slot.withdrawn, slot.resting]) latch.unsafeClose()
      const attempting = Effect.asSome(attempt(controller, store, key, failures))
      const followUp = yield* target.withdrawn === undefined
        ? attempting
        : Effect.raceFirst(attempting, Effect.as(slot.withdrawn.await, Option.none()))
      if (Option.isNone(followUp) || followUp.value.delay === 0) {
        onProgress()
        continue
      }
      const { delay, held, failed } = followUp.value
      failures = failed ? failures + 1 : 0
      const isDue = (): boolean => !held || slot.target === undefined || slot.target.generation !== generation
      yield* sleepOr(restUntil(slot, isDue), delay)
    }
  })

const makeWorkQueue = (controller: Controller, store: ConditionStore): Effect.Effect<WorkQueue, never, Scope.Scope> =>
  Effect.gen(function* () {
    const slots = new Map<string, Slot>()
    const due = yield* Effect.makeLatch()
    let changed = false
    let lastWarning: string | undefined
    const noteChange = (): void => {
      changed = true
    }
    // At a fixed rate, so that controllers of one pace keep their ticks together and the process wakes once for all.
    yield* Effect.forkScoped(Effect.forever(Effect.delay(due.open, controller.every)))
    if (controller.wakeups) {
      yield* Effect.forkScoped(
        Stream.runForEach(controller.wakeups, () => Effect.zipRight(Effect.sync(noteChange), due.open)),
      )
    }

    /** The key may be named again while its condition is being cleared, and then keeps its fiber. */
    const serve = (key: string, slot: Slot): Effect.Effect<void> =>
      Effect.gen(function* () {
        while (slot.target !== undefined) {
          yield* work(controller, store, slot, noteChange)
          yield* publish(store, controller.name, key, null)
        }
        slots.delete(key)
        yield* slot.resting.open
      })

    const start = (target: Target): Effect.Effect<void, never, Scope.Scope> =>
      Effect.gen(function* () {
        const latch = Effect.makeLatch()
        const slot: Slot = {
          ...(yield* Effect.all({ wake: latch, withdrawn: latch, resting: latch })),
          woken: false,
          target,
        }
        slots.set(target.key, slot)
        yield* Effect.forkScoped(serve(target.key, slot))
      })

    const wakeAll = Effect.gen(function* () {
      const targets = new Map((yield* containing(controller.targets)).map((target) => [target.key, target]))
      for (const [key, slot] of slots) {
        if (targets.get(key)?.withdrawn && !slot.target?.withdrawn) slot.withdrawn.unsafeOpen()
        slot.target = targets.get(key)
        slot.woken = true
        slot.resting.unsafeClose()
        slot.wake.unsafeOpen()
      }
      for (const target of targets.values()) if (!slots.has(target.key)) yield* start(target)
      yield* store.retain(controller.name, new Set(slots.keys()))
    })

    return {
      pass: Effect.gen(function* () {
        yield* due.close
        changed = false
        const message = yield* Effect.match(wakeAll, {
          onFailure: (error) => error.message,
          onSuccess: () => undefined,
        })
        if (message !== undefined && message !== lastWarning) yield* warn(controller.name, message)
        lastWarning = message
      }),
      untilDue: controller.gather ? Effect.zipRight(due.await, Effect.sleep(controller.gather)) : due.await,
      settles: Effect.suspend(() => Effect.forEach([...slots.values()], ({ resting }) => resting.await)).pipe(
        Effect.map(() => !changed),
      ),
    }
  })

/** In a fiber of its own, because the one that is being interrupted could not honour a time limit. */
const shutDown = ({ name, shutdown = Effect.void }: Controller): Effect.Effect<unknown> =>
  containing(shutdown).pipe(
    Effect.timeout(shutdownLimit),
    Effect.catchAll(({ message }) => warn(name, `ao sair: ${message}`)),
    Effect.interruptible,
    Effect.forkDaemon,
    Effect.flatMap(Fiber.await),
  )

const running = <A>(
  controller: Controller,
  store: ConditionStore,
  drive: (queue: WorkQueue) => Effect.Effect<A, never, Scope.Scope>,
): Effect.Effect<A> =>
  makeWorkQueue(controller, store).pipe(Effect.flatMap(drive), Effect.scoped, Effect.ensuring(shutDown(controller)))

/** Runs the controllers side by side until interrupted. */
export const runForever = (controllers: ReadonlyArray<Controller>, store: ConditionStore): Effect.Effect<never> =>
  Effect.forEach(
    controllers,
    (controller) => running(controller, store, ({ pass, untilDue }) => Effect.forever(Effect.zipRight(pass, untilDue))),
    { concurrency: "unbounded" },
  ).pipe(Effect.zipRight(Effect.never))

/** Runs a controller until a whole pass finds every key settled or waiting. */
export const runUntilSettled = (controller: Controller, store: ConditionStore): Effect.Effect<void> =>
  running(controller, store, ({ pass, untilDue, settles }) =>
    pass.pipe(
      Effect.zipRight(Effect.race(settles, Effect.as(untilDue, false))),
      Effect.repeat({ until: (settled) => settled }),
      Effect.asVoid,
    ),
  )
