import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import type * as Scope from "effect/Scope"
import * as Stream from "effect/Stream"
import type { OrqError } from "../../domain/errors.ts"
import { Outage, pauseUntil } from "../../domain/motor/failures.ts"
import { firstInLine, type Hold, judgeWave, motorCoordinator } from "../../domain/motor/queue.ts"
import type { RunReport } from "../../domain/motor/report.ts"
import { openWaves } from "../../domain/snapshot.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { timestamp } from "../../domain/time.ts"
import { type StoryRef, storyKey, waveKey } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { publish } from "../../reconcile/attempt.ts"
import { Conditions } from "../../store/attention/conditions.ts"
import { Changes } from "../../store/db/changes.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { readMotorState, readStanding } from "../../store/motor/motor.ts"
import { Projects } from "../../store/projects/projects.ts"
import { currentSnapshot } from "../../store/snapshot.ts"
import { getStory, storiesAmong } from "../../store/waves/stories.ts"
import { getWave } from "../../store/waves/waves.ts"
import { setbackOf } from "./cycle.ts"
import { adopt, recordOutage, startRun } from "./run.ts"
import type { MotorServices } from "./services.ts"
import { openTickets, unlessRefused } from "./tickets.ts"

/** The controller of mode B's conditions, and the key of the one that tells of a pause. */
const motorConditions = "motor"

/** Trackers and remotes are asked this often while there is nothing to do. */
const outsideInterval = Duration.toMillis("1 minute")
/** For file systems that tell of no change. */
const idleInterval = Duration.seconds(15)
/** Writes by others come in bursts, and each would cost a look at every wave. */
const shortestIdle = Duration.millis(250)
/** How long a story that turned out to be someone else's is left alone. */
const asideInterval = Duration.toMillis("10 minutes")

interface Note extends Pick<Hold, "message"> {
  readonly reason: string
  readonly recovery?: string | undefined
}

interface Survey {
  readonly next: Story | undefined
  /** Why the motor is not working on something, by condition key. */
  readonly notes: ReadonlyMap<string, Note>
  readonly awaitsMerge: boolean
}

const survey = (aside: ReadonlyMap<string, Note>): Query<Survey> =>
  Effect.gen(function* () {
    const waves = openWaves(yield* currentSnapshot).filter(({ coordinator }) => coordinator === motorCoordinator)
    const standing = yield* readStanding(waves.flatMap(({ stories }) => stories))
    const judged = waves.filter(({ limit }) => limit !== "plano").flatMap((wave) => judgeWave(wave, standing))
    const notes = new Map(aside)
    for (const { id } of waves.filter(({ limit }) => limit === "plano")) {
      notes.set(waveKey(id), { reason: "onda_de_plano", message: "a onda vai só até o plano, e o motor implementa" })
    }
    for (const [{ key }, hold] of judged) {
      if (hold?.reason === "dependencia") notes.set(key, hold)
      if (hold?.reason === "tentativas")
        notes.set(key, { ...hold, recovery: "resolva a pendência, e o motor tenta de novo" })
    }
    const released = judged.filter(([{ key }, hold]) => !hold && !aside.has(key)).map(([story]) => story)
    const awaitsMerge = judged.some(([{ status }, hold]) => hold?.reason === "dependencia" || status === "rev")
    return { next: firstInLine(released, standing), notes, awaitsMerge }
  })

/** Gives the first of these a wave of its own, passing over what is in an open wave or was delivered. */
const adoptFirst = (offered: ReadonlyArray<StoryRef>): Query<Story | undefined> =>
  Effect.gen(function* () {
    const known = new Map((yield* storiesAmong(offered)).map((story) => [story.key, story]))
    for (const ref of offered) {
      const story = known.get(storyKey(ref))
      const wave = story && (yield* getWave(story.waveId))
      if (story && wave && (isOpen(wave) || (wave.limit !== "plano" && story.status !== "wait"))) continue
      yield* adopt(storyKey(ref), "mr-pronta", [ref])
      return yield* getStory(ref)
    }
    return undefined
  })

const nextFromTrackers: Effect.Effect<Story | undefined, SourceFailure | OrqError, MotorServices> = Effect.gen(
  function* () {
    for (const project of (yield* (yield* Projects).all).values()) {
      const tickets = yield* openTickets(project)
      const refs = (tickets && (yield* unlessRefused(tickets.offered))) ?? []
      const story = refs.length > 0 && (yield* write(adoptFirst(refs.map((ref) => ({ project: project.slug, ref })))))
      if (story) return story
    }
    return undefined
  },
)

type Turn = "off" | "idle" | "worked" | Outage

/** Mode B's cycle: the kill switch, then the motor's waves, then the trackers. */
const makeTurn = (
  report: Ref.Ref<RunReport>,
): Effect.Effect<Effect.Effect<Turn, never, MotorServices>, OrqError, MotorServices | Scope.Scope> =>
  Effect.gen(function* () {
    const conditions = yield* Conditions
    const { cycle, observe } = yield* startRun("B", report)
    yield* Effect.addFinalizer(() => Effect.ignore(conditions.retain(motorConditions, new Set())))
    const aside = new Map<string, Note & { readonly until: number }>()
    let outsideDue = 0

    const choose = Effect.gen(function* () {
      const now = yield* Clock.currentTimeMillis
      for (const [key, { until }] of aside) if (until <= now) aside.delete(key)
      const mayAskOutside = now >= outsideDue
      const first = yield* read(survey(aside))
      const stale = mayAskOutside && first.awaitsMerge && first.next === undefined
      const { next, notes } = stale ? yield* Effect.zipRight(observe, read(survey(aside))) : first
      yield* conditions.retain(motorConditions, new Set(notes.keys()))
      for (const [key, { reason, message, recovery = null }] of notes) {
        yield* publish(conditions, motorConditions, key, { reason, message, recovery, nextAttempt: null })
      }
      if (next || !mayAskOutside) return next
      const offered = yield* nextFromTrackers
      if (offered === undefined) outsideDue = now + outsideInterval
      return offered
    })

    return Effect.gen(function* () {
      if (!(yield* read(readMotorState)).enabled) {
        outsideDue = 0
        return yield* Effect.as(conditions.retain(motorConditions, new Set()), "off" as const)
      }
      const story = yield* choose
      if (story === undefined) return "idle" as const
      const { result, outage } = yield* cycle(story)
      if (result._tag === "Withdrawn") {
        const until = (yield* Clock.currentTimeMillis) + asideInterval
        aside.set(story.key, { reason: "com_outro", message: result.message, until })
      }
      return outage ?? ("worked" as const)
    }).pipe(
      Effect.catchAll((error) =>
        Effect.map(setbackOf(error), (setback) =>
          setback._tag === "Outage" ? setback : new Outage({ reason: "indisponivel", message: setback.message }),
        ),
      ),
    )
  })

const states = { off: "desligado; `orq motor ligar` o liga", idle: "ligado, sem US liberada" }

/** Mode B, for one cycle. */
export const runOneTurn = (report: Ref.Ref<RunReport>): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const turn = yield* Effect.flatten(makeTurn(report))
    if (turn === "worked") return
    if (typeof turn === "string") return yield* Effect.log(states[turn])
    yield* Ref.update(report, (before) => ({ ...before, aborted: true, cause: turn.message }))
    yield* recordOutage("B", turn)
  }).pipe(Effect.scoped)

/** Mode B, until it is interrupted. No failure ends it: an outage makes it idle, for longer each time. */
export const runUnattended = (report: Ref.Ref<RunReport>): Effect.Effect<never, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const conditions = yield* Conditions
    const nextTurn = yield* makeTurn(report)
    const changed = yield* Effect.makeLatch()
    yield* Effect.forkScoped(Stream.runForEach((yield* Changes).foreign, () => changed.open))
    let outages = 0
    let last: Turn | undefined

    const pause = (outage: Outage): Effect.Effect<void, never, MotorServices> =>
      Effect.gen(function* () {
        const now = yield* Clock.currentTimeMillis
        const until = pauseUntil(outage, outages++, now)
        const recovery = "resolva a causa; reiniciar o motor dispensa a espera"
        yield* recordOutage("B", outage)
        yield* publish(conditions, motorConditions, motorConditions, {
          reason: outage.reason,
          message: outage.message,
          recovery,
          nextAttempt: timestamp(until),
        })
        yield* Effect.log(`em pausa até ${timestamp(until)}`)
        yield* Effect.sleep(until - now)
      })

    return yield* Effect.forever(
      Effect.gen(function* () {
        yield* changed.close
        const turn = yield* nextTurn
        const isNews = turn !== last
        last = turn
        if (typeof turn !== "string") return yield* pause(turn)
        outages = 0
        if (turn === "worked") return
        if (isNews) yield* Effect.log(states[turn])
        yield* Effect.sleep(shortestIdle)
        yield* Effect.timeoutOption(changed.await, idleInterval)
      }),
    )
  }).pipe(Effect.scoped)
