import { it } from "@effect/vitest"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as Queue from "effect/Queue"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/TestClock"
import { expect } from "vitest"
import { failure } from "../../src/domain/sources/source-failure.ts"
import { again, type Controller, settled, skipped, type Target, waiting } from "../../src/reconcile/controller.ts"
import { runForever } from "../../src/reconcile/engine.ts"
import { Conditions, readConditions } from "../../src/store/attention/conditions.ts"
import { read } from "../../src/store/db/database.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq } from "../support/orq.ts"

/** Runs a controller that ticks every minute, and notes the second at which each key is attempted. */
const running = (reconcile: Controller["reconcile"], more: Partial<Controller> = {}) =>
  Effect.gen(function* () {
    const wakeups = yield* Queue.unbounded<void>()
    const state = { targets: [{ key: "a" }] as Target[], attempts: {} as Record<string, number[]> }
    const controller: Controller = {
      name: "test",
      every: "1 minute",
      wakeups: Stream.fromQueue(wakeups),
      targets: Effect.sync(() => state.targets),
      reconcile: (key) =>
        Effect.flatMap(Clock.currentTimeMillis, (now) => {
          state.attempts[key] = [...(state.attempts[key] ?? []), now / 1000]
          return reconcile(key)
        }),
      ...more,
    }
    const fiber = yield* Effect.forkScoped(runForever([controller], yield* Conditions))
    yield* TestClock.adjust(0)
    return Object.assign(state, { fiber, wake: Effect.zipRight(wakeups.offer(), TestClock.adjust(0)) })
  })

const engineTest = (name: string, body: () => Generator<never, void, never>) =>
  it.scoped(name, () =>
    Effect.gen(body).pipe(
      Effect.scoped,
      Effect.provide(servicesFor(makeOrq().env)),
      Logger.withMinimumLogLevel(LogLevel.None),
    ),
  )

const conditions = read(readConditions)

engineTest("with no wake-up at all, the tick reconciles every key", function* () {
  const run = yield* running(() => Effect.succeed(settled))
  yield* TestClock.adjust("150 seconds")
  expect(run.attempts.a).toEqual([0, 60, 120])
})

engineTest("wake-ups during a run fold into one more run, never a second at once", function* () {
  const run = yield* running(() => Effect.as(Effect.sleep("10 seconds"), settled))
  for (let count = 0; count < 5; count++) yield* run.wake
  yield* TestClock.adjust("50 seconds")
  expect(run.attempts.a).toEqual([0, 10])
})

engineTest("a key that hangs or crashes delays no other", function* () {
  const outcomes = { a: Effect.never, b: Effect.die(new Error("bug")), c: Effect.succeed(again("5 seconds")) }
  const run = yield* running((key) => outcomes[key])
  run.targets = ["a", "b", "c"].map((key) => ({ key }))
  yield* run.wake
  yield* TestClock.adjust("12 seconds")
  expect(run.attempts).toMatchObject({ a: [0], c: [0, 5, 10] })
  expect(yield* conditions).toMatchObject([{ key: "b", reason: "inesperado", message: "bug" }])
})

engineTest(
  "an outage backs off with jitter up to a ceiling, ignores wake-ups, and is forgotten on success",
  function* () {
    let down = true
    const run = yield* running(() => (down ? failure("indisponivel", "502") : Effect.succeed(settled)))
    yield* run.wake
    yield* TestClock.adjust("30 minutes")
    const times = run.attempts.a
    const gaps = times.slice(1).map((time, index) => time - times[index])
    for (const [index, gap] of gaps.entries()) {
      const ceiling = Math.min(2 * 2 ** index, 300)
      expect(gap).toBeGreaterThanOrEqual(ceiling / 2 - 0.001)
      expect(gap).toBeLessThanOrEqual(ceiling + 0.001)
    }
    expect(new Set(gaps.slice(8)).size).toBeGreaterThan(1)
    expect(yield* conditions).toMatchObject([{ reason: "indisponivel", since: "1970-01-01T00:00:00Z" }])

    down = false
    yield* TestClock.adjust("5 minutes")
    expect(yield* conditions).toEqual([])
    down = true
    yield* run.wake
    const before = run.attempts.a.length
    yield* TestClock.adjust("2 seconds")
    expect(run.attempts.a.length).toBe(before + 1)
  },
)

engineTest("a missing tool is looked for again on each pass", function* () {
  const run = yield* running(() => failure("ferramenta_ausente", "no gh"))
  yield* TestClock.adjust("130 seconds")
  expect([...new Set(run.attempts.a)]).toEqual([0, 60, 120])
})

engineTest("a wait holds until its time or a new generation, and says why", function* () {
  const run = yield* running(() =>
    Effect.succeed(waiting({ reason: "ocupado", message: "m", recovery: "r", after: "5 minutes" })),
  )
  yield* TestClock.adjust("100 seconds")
  expect(yield* conditions).toMatchObject([
    { controller: "test", reason: "ocupado", recovery: "r", nextAttempt: "1970-01-01T00:05:00Z" },
  ])
  run.targets = [{ key: "a", generation: "2" }]
  yield* run.wake
  yield* TestClock.adjust("310 seconds")
  expect(run.attempts.a).toEqual([0, 100, 400])
})

engineTest("a wait with a backoff starts short and grows, under its own reason", function* () {
  const run = yield* running(() => Effect.succeed(waiting({ reason: "ocupado", message: "m", after: "backoff" })))
  yield* TestClock.adjust("2 seconds")
  expect(run.attempts.a).toHaveLength(2)
  yield* TestClock.adjust("60 seconds")
  expect(run.attempts.a.length).toBeOneOf([6, 7])
  expect(yield* conditions).toMatchObject([{ reason: "ocupado" }])
})

engineTest("a skipped key keeps its condition, and a key that is gone loses it", function* () {
  const outcomes = [waiting({ reason: "x", message: "m" })]
  const run = yield* running(() => Effect.succeed(outcomes.pop() ?? skipped))
  yield* run.wake
  expect(yield* conditions).toHaveLength(1)
  run.targets = []
  yield* run.wake
  yield* TestClock.adjust("5 minutes")
  expect(yield* conditions).toEqual([])
  expect(run.attempts.a).toEqual([0, 0])
})

engineTest("stopping ends the work first, then shuts down within a limit", function* () {
  const order: string[] = []
  const note = (step: string) => Effect.sync(() => order.push(step))
  const run = yield* running(() => Effect.onInterrupt(Effect.never, () => note("interrupted")), {
    shutdown: Effect.zipRight(note("shutdown"), Effect.never),
  })
  const stopping = yield* Effect.fork(Fiber.interrupt(run.fiber))
  yield* TestClock.adjust("10 seconds")
  yield* Fiber.join(stopping)
  expect(order).toEqual(["interrupted", "shutdown"])
})
