import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { Condition } from "../../domain/attention/condition.ts"
import type { OrqError } from "../../domain/errors.ts"
import { decide } from "../../domain/motor/decide.ts"
import type { Facts, StoredFacts } from "../../domain/motor/facts.ts"
import { isSuspect } from "../../domain/motor/pause.ts"
import { type Decided, decideAll, queueCondition } from "../../domain/motor/slots.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { type StoryKey, storyOfKey } from "../../domain/waves/refs.ts"
import { read } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { factsOf } from "../../store/motor/facts.ts"
import { Projects } from "../../store/projects/projects.ts"
import { getStory } from "../../store/waves/stories.ts"
import { readDayUse } from "./day-budget.ts"
import { heldByPause, type Run } from "./run-state.ts"
import type { InScope } from "./scope.ts"
import type { MotorServices } from "./services.ts"

export interface Decisions extends Omit<InScope, "stories"> {
  /** By key, in the run's order. */
  readonly stories: ReadonlyMap<string, Decided>
}

const paused: Condition = { reason: "em_pausa", message: "não foi tentada" }
const off: Condition = { reason: "desligado", message: "o motor está desligado", recovery: "orq motor ligar" }
const onlyOneStory: Condition = { reason: "sem_vaga", message: "não foi tentada" }

/** Adds what the run knows to what the database does. */
const withRunState = (
  run: Run,
): Query<(stored: StoredFacts, project: DeclaredProject | undefined, notYet?: Condition) => Facts> =>
  Effect.map(
    Effect.zip(readDayUse(run), heldByPause(run)),
    ([useOf, isHeld]) =>
      // A spread followed by more fields takes several times as long, and this runs for every story in each pass.
      (stored, project, notYet) =>
        Object.assign(
          {
            project,
            dayUse: useOf(stored.story.project),
            claimed: run.claimed.has(stored.story.key),
            failedInRun: run.failed.has(stored.story.key),
            isManualRun: run.until === "settled",
            notYet,
            paused: isHeld(stored) ? paused : undefined,
          },
          stored,
        ),
  )

/** Reads `projetos.yaml`, and gives the query that decides for every story in the run's scope. */
export const decideInRun = (run: Run): Effect.Effect<Query<Decisions>, OrqError, Projects> =>
  Effect.map(
    Effect.flatMap(Projects, ({ all }) => all),
    (projects) =>
      Effect.gen(function* () {
        const inScope = yield* run.inScope
        const complete = yield* withRunState(run)
        const now = yield* Clock.currentTimeMillis
        const hasHadItsStory = run.until === "one" && run.delivered.size + run.failed.size + run.skipped.size > 0
        const notYet = ({ story: { key } }: StoredFacts): Condition | undefined => {
          const aside = run.setAside.get(key)
          if (!inScope.enabled) return off
          if (aside && now < aside.until) return aside
          return (
            queueCondition(inScope.queued.get(key) ?? [], run.scope._tag === "List") ??
            (hasHadItsStory ? onlyOneStory : undefined)
          )
        }
        const facts = inScope.stories.map((stored) =>
          complete(stored, projects.get(stored.story.project), notYet(stored)),
        )
        const { pause } = run
        const decided = decideAll(facts, {
          stories: run.until === "one" ? 1 : run.parallel,
          probe: pause && {
            story: pause.story,
            underWay: pause.probe !== undefined && run.claimed.has(pause.probe),
            isSuspect: (story) => isSuspect(pause, story),
          },
          countsPeople: run.scope._tag !== "List",
        })
        return { ...inScope, stories: new Map(decided.map((each) => [each.facts.story.key, each])) }
      }),
  )

export const readDecisions = (run: Run): Effect.Effect<Decisions, OrqError, MotorServices> =>
  Effect.flatMap(decideInRun(run), read)

/** A claimed story is decided by itself, with the project as its claim found it. Undefined for one out of scope. */
export const decideFor = (run: Run, key: StoryKey): Effect.Effect<Decided | undefined, OrqError, MotorServices> => {
  const claimed = run.claimed.get(key)
  if (claimed === undefined) return Effect.map(readDecisions(run), ({ stories }) => stories.get(key))
  return read(
    Effect.gen(function* () {
      const facts = (yield* withRunState(run))(yield* factsOf(yield* getStory(storyOfKey(key))), claimed.project)
      return { facts, decision: decide(facts) }
    }),
  )
}
