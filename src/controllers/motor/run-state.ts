import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as PubSub from "effect/PubSub"
import * as Stream from "effect/Stream"
import type { Condition } from "../../domain/attention/condition.ts"
import type { ResolvedProject } from "../../domain/deliveries/remote.ts"
import type { StoredFacts } from "../../domain/motor/facts.ts"
import { noStreak, type Outage, type Streak } from "../../domain/motor/failures.ts"
import { goesOnDuring, type Pause, pauseAfter } from "../../domain/motor/pause.ts"
import type { Mode } from "../../domain/motor/run-report.ts"
import { timestamp } from "../../domain/time.ts"
import type { StoryKey } from "../../domain/waves/refs.ts"
import { type Database, write } from "../../store/db/database.ts"
import { now, type Query, remembered } from "../../store/db/query.ts"
import { endOutage, saveOutage } from "../../store/motor/state.ts"
import { record } from "../../store/waves/journal.ts"
import type { Claimed } from "./actions/context.ts"
import { type InScope, readScope, type Scope } from "./scope.ts"

export interface MotorOptions {
  readonly scope: Scope
  /** `settled`: until nothing more can be done now. `one`: the same, for one story. `ended`: until all is merged. */
  readonly until: "settled" | "one" | "ended" | "stopped"
  /** Overrides each project's `paralelo`. */
  readonly parallel?: number | undefined
}

/** What one motor process knows beyond the database. A restart loses none of the work with it. */
export interface Run extends MotorOptions {
  readonly inScope: Query<InScope>
  readonly claimed: Map<StoryKey, Claimed>
  /** The most that each story's turn under way may spend, in US dollars. */
  readonly caps: Map<StoryKey, number>
  /** How stories have ended in this run, by key. */
  readonly delivered: Set<string>
  readonly failed: Map<string, string>
  readonly skipped: Map<string, string>
  /** Stories that turned out to be someone else's, and are left alone until then. */
  readonly setAside: Map<string, Condition & { readonly until: number }>
  readonly checkedProjects: Set<string>
  /** The projects whose commit-message hook has accepted our subject. */
  readonly checkedSubjects: Set<string>
  readonly forges: Map<string, ResolvedProject>
  /** Each clone's `core.hooksPath` as it was before the stories that are claimed in it. */
  readonly hooksPaths: Map<string, string | undefined>
  pause: Pause | undefined
  streak: Streak
  readonly isPaused: Effect.Effect<boolean>
  readonly oneAtATime: <A, E, R>(effect: Effect.Effect<A, E, R>) => Effect.Effect<A, E, R>
  /** Tells the controllers that some of this has changed. */
  readonly wake: Effect.Effect<void>
  readonly wakeups: Stream.Stream<void>
}

export const modeOf = ({ scope }: MotorOptions): Mode => (scope._tag === "Released" ? "B" : "A")

/** A one-shot run ends at an outage, where the others pause. */
export const isOneShot = ({ until }: MotorOptions): boolean => until === "settled" || until === "one"

export const makeRun = (options: MotorOptions): Effect.Effect<Run> =>
  Effect.gen(function* () {
    const changes = yield* PubSub.sliding<void>(1)
    const run: Run = {
      ...options,
      inScope: remembered(readScope(options.scope)),
      claimed: new Map(),
      caps: new Map(),
      delivered: new Set(),
      failed: new Map(),
      skipped: new Map(),
      setAside: new Map(),
      checkedProjects: new Set(),
      checkedSubjects: new Set(),
      forges: new Map(),
      hooksPaths: new Map(),
      pause: undefined,
      streak: noStreak,
      isPaused: Effect.map(
        Clock.currentTimeMillis,
        (at) => run.pause !== undefined && (isOneShot(run) || at < run.pause.until),
      ),
      oneAtATime: (yield* Effect.makeSemaphore(1)).withPermits(1),
      wake: Effect.asVoid(PubSub.publish(changes, undefined)),
      wakeups: Stream.fromPubSub(changes),
    }
    return run
  })

/** Pauses the run. A failure to store the outage is ignored, since the outage may be the database's. */
export const pause = (
  run: Run,
  outage: Outage,
  story?: StoryKey,
  action?: string,
): Effect.Effect<void, never, Database> =>
  Effect.gen(function* () {
    const context = { now: yield* Clock.currentTimeMillis, following: run.until === "ended" }
    const before = run.pause
    if (before && isOneShot(run)) return
    run.pause = pauseAfter(before, { outage, story, action }, context)
    if (run.pause === before) return
    // The project checks run again after the pause: they may find the cause without paying for a turn.
    run.checkedProjects.clear()
    const { reason, message } = outage
    const pausedUntil = isOneShot(run) ? null : timestamp(run.pause.until)
    yield* Effect.gen(function* () {
      yield* saveOutage({ reason, message, at: yield* now, pausedUntil, over: false })
      yield* record("motor.sistemico", {}, { modo: modeOf(run), classe: reason, causa: message })
    }).pipe(write, Effect.ignore)
    if (pausedUntil) yield* Effect.log(`em pausa até ${pausedUntil}: ${message}`)
    yield* run.wake
  })

/** Gives the rule that says, for now, whether the pause holds a story back. */
export const heldByPause = (run: Run): Effect.Effect<(facts: StoredFacts) => boolean> =>
  Effect.map(
    run.isPaused,
    (isPaused) => (facts) => isPaused && (isOneShot(run) || !(run.pause && goesOnDuring(run.pause, facts))),
  )

/** Adds a claim to the run. After a pause, this story is the probe that shows whether the outage is over. */
export const addClaim = (run: Run, key: StoryKey, claimed: Claimed): void => {
  run.claimed.set(key, claimed)
  run.pause &&= { ...run.pause, probe: key }
}

/** After a pause, the first story to get past the action that failed lets the others start again. */
export const resumeAfter = (run: Run, action: string | undefined): Effect.Effect<void, never, Database> =>
  Effect.gen(function* () {
    if (run.pause === undefined || (yield* run.isPaused)) return
    if (action !== run.pause.action && action !== "announce") return
    run.pause = undefined
    yield* Effect.ignore(write(endOutage))
    yield* run.wake
  })
