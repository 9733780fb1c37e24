import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import type { Condition } from "../../domain/attention/condition.ts"
import { messageOf, problem } from "../../domain/errors.ts"
import { type Decision, whyWithdrawn } from "../../domain/motor/decide.ts"
import type { Facts } from "../../domain/motor/facts.ts"
import { noStreak, Outage } from "../../domain/motor/failures.ts"
import { pauseCondition } from "../../domain/motor/pause.ts"
import type { Decided } from "../../domain/motor/slots.ts"
import { motorConditions } from "../../domain/motor/state.ts"
import { sampleSubjects } from "../../domain/motor/subject.ts"
import { type NextTurn, undelivered } from "../../domain/motor/turn.ts"
import { isWaveKey, type StoryKey, storyOfKey, type WaveKey, waveKey } from "../../domain/waves/refs.ts"
import { type Controller, type Outcome, progressed, settled, type Target, waiting } from "../../reconcile/controller.ts"
import { Changes } from "../../store/db/changes.ts"
import { write } from "../../store/db/database.ts"
import { checkSubject } from "../projects/check-subject.ts"
import { review, runAgent } from "./actions/agent.ts"
import { askAboutBudget, askAboutParent, askAboutRounds, hearAnswer } from "./actions/ask.ts"
import { prepare, verify } from "./actions/checks.ts"
import { claim } from "./actions/claim.ts"
import { collect } from "./actions/collect.ts"
import { commit, push, subjectsFor } from "./actions/commit.ts"
import type { Context } from "./actions/context.ts"
import { announce, propose } from "./actions/deliver.ts"
import { openWorkspace } from "./actions/open-workspace.ts"
import { takeIn } from "./actions/take-in.ts"
import { rememberHooks, restoreHooks } from "./clone-hooks.ts"
import { type Decisions, decideFor, readDecisions } from "./read-decisions.ts"
import { releaseClaim } from "./release.ts"
import { isOneShot, type Run, resumeAfter } from "./run-state.ts"
import type { MotorServices, Task } from "./services.ts"
import { pauseOn, recover, release } from "./setbacks.ts"

/** A story to work on, a wave that the motor leaves alone, or the motor itself while it is paused. */
type MotorKey = StoryKey | WaveKey | typeof motorConditions

/** Waits that only the motor knows of. The others show in the story's status, its wave's order or the motor's state. */
const recordedWaits = new Set([
  "dependencia",
  "tentativas",
  "aguarda_resposta",
  "orcamento_da_us",
  "orcamento_do_dia",
  "projeto_nao_configurado",
  "com_outro_no_tracker",
])

/** The commit-message hook may exist only after `preparar`, so it is tried here, before a project's first turn. */
const requireSubject = (run: Run, context: Context, { kind }: NextTurn): Task<void> =>
  Effect.gen(function* () {
    const { story, project, checkout, env, turns } = context
    if (run.checkedSubjects.has(project.slug) || kind === "conflito" || turns.length > 0) return
    // One story's title is no reason to stop the queue: its agent can give another.
    const subjects = [...subjectsFor(context), ...sampleSubjects(project.titleTemplate, story)] as const
    const { ok, message } = yield* checkSubject({ worktree: checkout.worktree, story, subjects, env })
    if (!ok) return yield* new Outage({ reason: "projeto_inapto", message })
    run.checkedSubjects.add(project.slug)
  })

const finish = (run: Run, context: Context, head: string): Task<void> =>
  Effect.gen(function* () {
    const { story, work, turns } = context
    const where = yield* announce(context, head)
    run.claimed.delete(story.key)
    run.failed.delete(story.key)
    run.skipped.delete(story.key)
    if (work.announcedHead !== null && undelivered(turns).length === 0) return yield* Effect.log(`em dia: ${where}`)
    run.delivered.add(story.key)
    run.streak = noStreak
    yield* Effect.log(`entregue: ${where}`)
  })

const inWorkspace = { collect, takeIn, askAboutBudget }

const perform = (run: Run, facts: Facts, decision: Decision): Task<void> => {
  const { story, work } = facts
  const claimed = run.claimed.get(story.key)
  const act = (action: (context: Context) => Task<void>): Task<void> =>
    claimed && work ? action({ ...facts, ...claimed, work }) : Effect.dieMessage(`${decision.action} without a claim`)
  switch (decision.action) {
    case "wait":
    case "release": {
      const { reason, message } = decision.condition
      if (reason !== "concluida") run.skipped.set(story.key, reason === "em_pausa" ? "falha sistêmica" : message)
      return Effect.zipRight(Effect.log(`liberada: ${message}`), release(run, story.key, message))
    }
    case "hearAnswer":
      return Effect.zipRight(
        Effect.sync(() => run.failed.delete(story.key)),
        hearAnswer(facts),
      )
    case "askAboutParent":
      return askAboutParent(facts, decision.parent)
    case "claim":
      return claim(run, facts)
    case "openWorkspace":
      return act((context) => Effect.zipRight(rememberHooks(run, context.checkout.repo), openWorkspace(context)))
    case "askAboutRounds":
      return act((context) => askAboutRounds(context, decision.turn))
    case "runAgent":
      return act((context) =>
        Effect.zipRight(requireSubject(run, context, decision.turn), runAgent(run, context, decision.turn)),
      )
    case "review":
      return act((context) => review(run, context))
    case "prepare":
      return act((context) => prepare(context, decision.argv))
    case "verify":
      return act((context) => verify(context, decision.argv, decision.tree))
    case "commit":
      return act((context) => commit(context, decision.tree))
    case "push":
      return act((context) => push(context, decision.head))
    case "propose":
      return act((context) => propose(context, decision.head))
    case "announce":
      return act((context) => finish(run, context, decision.head))
    default:
      return act(inWorkspace[decision.action])
  }
}

/** One pass over one story: its facts, a decision, and the one action that the decision names. */
const reconcileStory = (run: Run, { facts, decision }: Decided): Effect.Effect<Outcome, never, MotorServices> =>
  Effect.gen(function* () {
    const { key } = facts.story
    const { action } = decision
    if (action === "wait") return recordedWaits.has(decision.condition.reason) ? waiting(decision.condition) : settled
    yield* perform(run, facts, decision).pipe(
      Effect.catchAllDefect((defect) => problem("inesperado", messageOf(defect))),
      Effect.matchEffect({
        onSuccess: () => resumeAfter(run, action),
        onFailure: (error) => recover(run, key, action, error),
      }),
    )
    if (!run.claimed.has(key)) yield* Effect.zipRight(restoreHooks(run), run.wake)
    return progressed
  })

const targetOf = ({ facts, decision }: Decided): ReadonlyArray<Target<MotorKey>> =>
  decision.action === "wait" && !recordedWaits.has(decision.condition.reason)
    ? []
    : [{ key: facts.story.key, withdrawn: facts.claimed && whyWithdrawn(facts) !== undefined }]

const planOnlyWave: Condition = { reason: "onda_de_plano", message: "a onda vai só até o plano, e o motor implementa" }

const targetsOf = (run: Run, { stories, planOnly, enabled }: Decisions): ReadonlyArray<Target<MotorKey>> => [
  ...[...stories.values()].flatMap(targetOf),
  // A claimed story that has left the scope, as by moving to another wave, is still seen to its end.
  ...[...run.claimed.keys()].filter((key) => !stories.has(key)).map((key) => ({ key, withdrawn: false })),
  ...(enabled ? planOnly : []).map(({ id }) => ({ key: waveKey(id) })),
]

/** The key `motor` holds the pause's condition, and wakes the stories when the pause ends. */
const reconcilePause = (run: Run): Effect.Effect<Outcome> =>
  Effect.gen(function* () {
    const left = (run.pause?.until ?? 0) - (yield* Clock.currentTimeMillis)
    if (run.pause && left > 0) return waiting({ ...pauseCondition(run.pause), after: left })
    return yield* Effect.as(run.wake, settled)
  })

/** Per story: a released story gets a delivery, and a delivery is kept ready to merge. */
export const motor = (run: Run): Effect.Effect<Controller<MotorKey>, never, MotorServices> =>
  Effect.gen(function* () {
    const services = yield* Effect.context<MotorServices>()
    const pauseTarget = Effect.map(
      run.isPaused,
      (isPaused): ReadonlyArray<Target<MotorKey>> =>
        isPaused && !isOneShot(run) ? [{ key: motorConditions, generation: String(run.pause?.until) }] : [],
    )
    const targets = readDecisions(run).pipe(
      Effect.map((decisions) => targetsOf(run, decisions)),
      Effect.zipLeft(resumeAfter(run, "decide")),
      Effect.catchAll((error) =>
        Effect.as(
          pauseOn(run, error, "decide"),
          Array.from(run.claimed.keys(), (key) => ({ key, withdrawn: false })),
        ),
      ),
      Effect.zipWith(pauseTarget, (stories, pause) => [...stories, ...pause]),
    )

    const reconcile = (key: MotorKey) => {
      if (key === motorConditions) return reconcilePause(run)
      if (isWaveKey(key)) return Effect.succeed(waiting(planOnlyWave))
      return Effect.flatMap(decideFor(run, key), (decided) =>
        decided ? reconcileStory(run, decided) : Effect.succeed(settled),
      )
    }
    const stop = (key: StoryKey): Effect.Effect<void, never, MotorServices> => {
      run.skipped.set(key, "foi interrompida")
      return Effect.ignore(write(releaseClaim(storyOfKey(key), "o motor foi parado")))
    }

    // Each wake-up reads the whole scope, and in a one-shot run every write of this process is the motor's own.
    const { any, foreign } = yield* Changes

    return {
      name: motorConditions,
      every: "15 seconds",
      wakeups: Stream.merge(isOneShot(run) ? foreign : any, run.wakeups),
      targets: Effect.provide(targets, services),
      reconcile: (key) => Effect.provide(reconcile(key), services),
      shutdown: Effect.provide(
        Effect.suspend(() => Effect.forEach([...run.claimed.keys()], stop)).pipe(
          Effect.zipRight(restoreHooks(run, { stopping: true })),
        ),
        services,
      ),
    }
  })
