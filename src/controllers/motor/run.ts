import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { deliveriesOf, isFinished } from "../../domain/deliveries/delivery.ts"
import type { OrqError } from "../../domain/errors.ts"
import { hasEnded } from "../../domain/motor/following.ts"
import type { RunReport } from "../../domain/motor/run-report.ts"
import { motorConditions } from "../../domain/motor/state.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import { isHandedOver } from "../../domain/waves/story.ts"
import { runOnce } from "../../reconcile/attempt.ts"
import { runForever, runUntilSettled } from "../../reconcile/engine.ts"
import { Conditions, dropConditions, readConditions } from "../../store/attention/conditions.ts"
import { Changes } from "../../store/db/changes.ts"
import { read, write } from "../../store/db/database.ts"
import { untilDatabaseIsLost } from "../../store/db/lost.ts"
import { now } from "../../store/db/query.ts"
import { amendRun, endOutage, readMotorState, saveOutage, saveRun } from "../../store/motor/state.ts"
import { record } from "../../store/waves/journal.ts"
import { Liveness } from "../../system/liveness.ts"
import { issueCloser } from "../issue-closer.ts"
import { mergeRequestObserver } from "../merge-request-observer.ts"
import { defaultPace } from "../pace.ts"
import { refresh } from "../refresh.ts"
import { deliveryObserver } from "./delivery-observer.ts"
import { feedback } from "./feedback.ts"
import { idleObserver } from "./idle.ts"
import { intake } from "./intake.ts"
import { motor } from "./motor.ts"
import { readDecisions } from "./read-decisions.ts"
import { endOrphans } from "./release.ts"
import { isOneShot, type MotorOptions, modeOf, type Run } from "./run-state.ts"
import type { MotorServices } from "./services.ts"

/** The command that starts this run, or the part of its list that is left. */
export const commandOf = ({ scope, until, parallel }: MotorOptions, keys?: ReadonlyArray<string>): string =>
  [
    "orq motor run",
    scope._tag === "Wave" && `--onda ${scope.waveId}`,
    scope._tag === "List" && `--issues ${(keys ?? scope.stories.map(storyKey)).join(" ")}`,
    parallel !== undefined && `--paralelo ${parallel}`,
    until === "ended" && "--acompanhar",
    until === "one" && "--once",
  ]
    .filter(Boolean)
    .join(" ")

const recordStart = (run: Run): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const { scope } = run
    yield* endOutage
    yield* saveRun({
      mode: modeOf(run),
      waveId: scope._tag === "Wave" ? scope.waveId : null,
      list: scope._tag === "List" ? scope.stories.map(storyKey) : [],
      following: run.until === "ended",
      startedAt: yield* now,
      endedAt: null,
      command: commandOf(run),
      process: yield* (yield* Liveness).self,
    })
  }).pipe(write)

/** A spent budget is the only one of the motor's conditions that stays true after it exits. */
const recordEnd = (run: Run): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const stale = (yield* readConditions).filter(
      ({ controller, reason }) => controller === motorConditions && !reason.startsWith("orcamento"),
    )
    yield* dropConditions(
      motorConditions,
      stale.map(({ key }) => key),
    )
    const { outage } = yield* readMotorState
    if (outage) yield* saveOutage({ ...outage, pausedUntil: null })
    yield* amendRun({ endedAt: yield* now })
    yield* record("motor.fim", {}, { modo: modeOf(run), entregues: [...run.delivered], falhas: [...run.failed.keys()] })
  }).pipe(write)

/** Looks for merges and feedback first, as the daemon would if there were one, unless nothing depends on them. */
const catchUp = (run: Run): Effect.Effect<void, never, MotorServices> =>
  Effect.gen(function* () {
    const { stories } = yield* read(run.inScope)
    const deliveries = stories.flatMap(({ story, parents }) => [
      ...deliveriesOf(story),
      ...parents.map(({ delivery }) => delivery),
    ])
    if (deliveries.every(isFinished) && stories.every(({ story }) => story.dependsOn.length === 0)) return
    yield* refresh(["mr"], modeOf(run) === "A")
    yield* runOnce(yield* feedback(run), yield* Conditions)
  }).pipe(Effect.ignore)

const untilAllEnded = (run: Run): Effect.Effect<void, never, MotorServices> =>
  Effect.gen(function* () {
    const allEnded = readDecisions(run).pipe(
      Effect.map(({ stories }) => [...stories.values()].every(({ facts }) => hasEnded(facts))),
      Effect.orElseSucceed(() => false),
    )
    const looks = Stream.mergeAll([(yield* Changes).any, run.wakeups, Stream.tick(defaultPace.remote)], {
      concurrency: "unbounded",
    })
    yield* looks.pipe(
      Stream.takeUntilEffect(() => allEnded),
      Stream.runDrain,
    )
  })

/** Runs the motor's controllers for as long as the run's `until` says. */
export const runMotor = (
  run: Run,
  onReady: Effect.Effect<void> = Effect.void,
): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const conditions = yield* Conditions
    yield* Effect.acquireRelease(recordStart(run), () => Effect.ignore(recordEnd(run)))
    yield* onReady
    yield* endOrphans
    yield* catchUp(run)
    const intakes = run.scope._tag === "Released" ? [yield* intake(run)] : []
    const closer = yield* issueCloser(defaultPace)
    if (isOneShot(run)) {
      for (const each of intakes) yield* Effect.ignore(runOnce(each, conditions))
      yield* runUntilSettled(yield* motor(run), conditions)
    } else {
      const observers = [
        yield* mergeRequestObserver(defaultPace),
        yield* deliveryObserver(defaultPace),
        yield* idleObserver(run),
      ]
      const controllers = [yield* motor(run), yield* feedback(run), ...intakes, ...observers, closer]
      // Not a race, which would let the run end while the controllers are still shutting down.
      yield* Effect.forkScoped(runForever(controllers, conditions))
      yield* Effect.raceFirst(
        run.until === "ended" ? untilAllEnded(run) : Effect.never,
        untilDatabaseIsLost(defaultPace.remote),
      )
    }
    if (run.until === "ended") yield* Effect.ignore(write(endOutage))
    yield* Effect.ignore(runOnce(closer, conditions))
  }).pipe(Effect.scoped)

/** What the run has done so far. Mode A also accounts for every story of its list that it did not deliver. */
export const reportOf = (run: Run): Effect.Effect<RunReport, never, MotorServices> =>
  Effect.gen(function* () {
    const isList = modeOf(run) === "A"
    const reading = Effect.map(readDecisions(run), ({ stories }) => [...stories.values()])
    const listed = isList ? yield* Effect.orElseSucceed(reading, () => []) : []
    const skipped = new Map(isList ? [] : run.skipped)
    const left: Array<string> = []
    for (const { facts, decision } of listed) {
      const { key, cancelled } = facts.story
      if (cancelled && run.scope._tag === "Wave" && !run.skipped.has(key)) continue
      const why = run.skipped.get(key) ?? (decision.action === "wait" ? decision.condition.message : "não foi tentada")
      if (!run.delivered.has(key) && !run.failed.has(key)) skipped.set(key, why)
      if (!cancelled && (!isHandedOver(facts.story) || run.failed.has(key) || run.skipped.has(key))) left.push(key)
    }
    const outage = isOneShot(run) ? run.pause?.outage : undefined
    return {
      mode: modeOf(run),
      delivered: [...run.delivered],
      failures: Array.from(run.failed, ([story, reason]) => ({ story, reason })),
      skipped: [...skipped.keys()],
      whySkipped: Array.from(skipped, ([story, reason]) => ({ story, reason })),
      aborted: outage !== undefined,
      cause: outage?.message ?? null,
      resume: left.length > 0 ? commandOf(run, left) : null,
    }
  })
