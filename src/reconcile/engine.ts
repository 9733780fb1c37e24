import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import { attempt, type ConditionStore, containing, publish } from "./attempt.ts"
import type { Controller, Target } from "./controller.ts"

/** One key's place in the work queue. The latch folds any number of wake-ups into one. */
interface Slot {
  readonly wake: Effect.Latch
  /** Undefined once the controller no longer names the key. */
  target: Target | undefined
}

const shutdownLimit = Duration.seconds(10)

const sleepOr = (wait: Effect.Effect<void>, delay: Duration.DurationInput | undefined): Effect.Effect<void> =>
  delay === undefined ? wait : Effect.race(wait, Effect.sleep(delay))

/** Each key has its own fiber: it cannot overlap itself, and a slow one delays no other. */
const work = (controller: Controller, store: ConditionStore, slot: Slot, leave: () => void): Effect.Effect<void> =>
  Effect.gen(function* () {
    let failures = 0
    for (let target = slot.target; target !== undefined; target = slot.target) {
      const { key, generation } = target
      yield* slot.wake.close
      const { delay, held, failed } = yield* attempt(controller, store, key, failures)
      failures = failed ? failures + 1 : 0
      const isDue = (): boolean => !held || slot.target === undefined || slot.target.generation !== generation
      const woken = Effect.repeat(Effect.zipRight(slot.wake.await, slot.wake.close), { until: isDue })
      yield* sleepOr(woken, delay)
      if (slot.target === undefined) yield* publish(store, controller.name, key, null)
    }
    leave()
  })

const passes = (controller: Controller, store: ConditionStore): Effect.Effect<never> =>
  Effect.gen(function* () {
    const slots = new Map<string, Slot>()
    const due = yield* Effect.makeLatch()
    if (controller.wakeups) yield* Effect.forkScoped(Stream.runForEach(controller.wakeups, () => due.open))

    const start = (target: Target): Effect.Effect<void, never, Scope.Scope> =>
      Effect.gen(function* () {
        const slot: Slot = { wake: yield* Effect.makeLatch(), target }
        slots.set(target.key, slot)
        yield* Effect.forkScoped(work(controller, store, slot, () => slots.delete(target.key)))
      })

    const pass = Effect.gen(function* () {
      const targets = new Map((yield* containing(controller.targets)).map((target) => [target.key, target]))
      for (const [key, slot] of slots) {
        slot.target = targets.get(key)
        slot.wake.unsafeOpen()
      }
      for (const target of targets.values()) if (!slots.has(target.key)) yield* start(target)
      yield* store.retain(controller.name, new Set(slots.keys()))
    })

    let complaint: string | undefined
    while (true) {
      yield* due.close
      const message = yield* Effect.match(pass, { onFailure: (error) => error.message, onSuccess: () => undefined })
      if (message !== undefined && message !== complaint) yield* Effect.logWarning(`${controller.name}: ${message}`)
      complaint = message
      yield* sleepOr(due.await, controller.every)
    }
  }).pipe(Effect.scoped)

/** In a fiber of its own, because the one that is being interrupted could not honour a time limit. */
const shutDown = ({ name, shutdown = Effect.void }: Controller): Effect.Effect<unknown> =>
  containing(shutdown).pipe(
    Effect.timeout(shutdownLimit),
    Effect.catchAll(({ message }) => Effect.logWarning(`${name}: ao sair: ${message}`)),
    Effect.interruptible,
    Effect.forkDaemon,
    Effect.flatMap(Fiber.await),
  )

/** Runs the controllers side by side until interrupted. */
export const runForever = (controllers: ReadonlyArray<Controller>, store: ConditionStore): Effect.Effect<never> =>
  Effect.forEach(controllers, (controller) => Effect.ensuring(passes(controller, store), shutDown(controller)), {
    concurrency: "unbounded",
  }).pipe(Effect.zipRight(Effect.never))
