import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { offeredEvidence } from "../../domain/motor/turn.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { type StoryRef, storyKey } from "../../domain/waves/refs.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { type Controller, settled } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { addCause } from "../../store/motor/turns.ts"
import { Projects } from "../../store/projects/projects.ts"
import { storiesAmong } from "../../store/waves/stories.ts"
import { getWave } from "../../store/waves/waves.ts"
import { defaultPace } from "../pace.ts"
import { readDecisions } from "./read-decisions.ts"
import { type Run, resumeAfter } from "./run-state.ts"
import { adopt } from "./scope.ts"
import type { MotorServices, Task } from "./services.ts"
import { pauseOn } from "./setbacks.ts"
import { openTickets, unlessRefused } from "./tickets.ts"

/** A tracker that had nothing to offer is asked again after this long. */
const askInterval = Duration.toMillis("1 minute")

/** Gives the first of these a wave of its own, passing over what is in an open wave or was delivered. */
const adoptFirst = (offered: ReadonlyArray<StoryRef>): Query<boolean> =>
  Effect.gen(function* () {
    const known = new Map((yield* storiesAmong(offered)).map((story) => [story.key, story]))
    for (const ref of offered) {
      const story = known.get(storyKey(ref))
      const wave = story && (yield* getWave(story.waveId))
      if (story && wave && (isOpen(wave) || (wave.limit !== "plano" && story.status !== "wait"))) continue
      yield* adopt(storyKey(ref), "mr-pronta", [ref])
      yield* addCause(ref, { kind: "inicial", evidence: offeredEvidence, summary: "o tracker a ofereceu" })
      return true
    }
    return false
  })

const adoptFrom = (project: DeclaredProject): Task<boolean> =>
  Effect.gen(function* () {
    const tickets = yield* openTickets(project)
    const refs = (tickets && (yield* unlessRefused(tickets.offered))) ?? []
    return refs.length > 0 && (yield* write(adoptFirst(refs.map((ref) => ({ project: project.slug, ref })))))
  })

/** Per project, in mode B: when the motor's waves leave a slot free, a labelled ticket becomes a story. */
export const intake = (run: Run): Effect.Effect<Controller, never, MotorServices> =>
  Effect.gen(function* () {
    const services = yield* Effect.context<MotorServices>()
    const projects = yield* Projects
    const askedAt = new Map<string, number>()
    let lastSaid: string | undefined
    const say = (state: string | undefined): Effect.Effect<void> => {
      const isNews = state !== undefined && state !== lastSaid
      lastSaid = state
      return isNews ? Effect.log(state) : Effect.void
    }

    /** Also logs that the motor is off or has nothing to do, once for each change of state. */
    const targets = Effect.gen(function* () {
      const { enabled, stories } = yield* readDecisions(run)
      const now = yield* Clock.currentTimeMillis
      const isBusy = [...stories.values()].some(
        ({ facts, decision }) =>
          !facts.claimed && (decision.action !== "wait" || decision.condition.reason === "sem_vaga"),
      )
      if (!enabled) askedAt.clear()
      const mayTake = enabled && !isBusy && !(yield* run.isPaused)
      const due = [...(yield* projects.all).values()].filter(({ slug, tracker, parallel }) => {
        const hasSlot = run.claimed.size < (run.pause ? 1 : (run.parallel ?? parallel))
        return mayTake && hasSlot && tracker !== "nenhum" && now - (askedAt.get(slug) ?? -Infinity) >= askInterval
      })
      const isIdle = mayTake && due.length === 0 && run.claimed.size === 0
      yield* say(enabled ? (isIdle ? "ligado, sem US liberada" : undefined) : "desligado; `orq motor ligar` o liga")
      return due.map(({ slug }) => ({ key: slug }))
    })

    const reconcile = (slug: string): Effect.Effect<void, never, MotorServices> =>
      Effect.gen(function* () {
        if (!(yield* targets).some(({ key }) => key === slug)) return
        if (!(yield* adoptFrom(yield* projects.get(slug)))) askedAt.set(slug, yield* Clock.currentTimeMillis)
        yield* resumeAfter(run, "intake")
        yield* run.wake
      }).pipe(
        Effect.catchAll((error) => pauseOn(run, error, "intake")),
        run.oneAtATime,
      )

    return {
      name: "captacao",
      every: defaultPace.remote,
      wakeups: Stream.merge((yield* Changes).any, run.wakeups),
      targets: Effect.provide(targets, services),
      reconcile: (slug) => Effect.as(Effect.provide(reconcile(slug), services), settled),
    }
  })
