import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { StoredFacts } from "../../domain/motor/facts.ts"
import { motorCoordinator } from "../../domain/motor/state.ts"
import { plural } from "../../domain/text.ts"
import { type QueueCondition, queueOf, queueRule } from "../../domain/waves/next-story.ts"
import { type StoryQuery, type StoryRef, storyKey, withProject } from "../../domain/waves/refs.ts"
import { isHandedOver, type Story } from "../../domain/waves/story.ts"
import { activeStories, isOpen, type Limit, type Wave } from "../../domain/waves/wave.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { readClaims } from "../../store/motor/claims.ts"
import { readFacts } from "../../store/motor/facts.ts"
import { readMotorState } from "../../store/motor/state.ts"
import { readRequested } from "../../store/motor/turns.ts"
import { deliveredInReview } from "../../store/motor/work.ts"
import { Projects } from "../../store/projects/projects.ts"
import { currentCoordinator, findCoordinator } from "../../store/waves/caller.ts"
import { registerCoordinator } from "../../store/waves/coordinators.ts"
import { createWave } from "../../store/waves/edits.ts"
import { dependenciesElsewhere, resolveRef, storiesAmong } from "../../store/waves/stories.ts"
import { getWave, listWaves } from "../../store/waves/waves.ts"
import type { MotorServices } from "./services.ts"

/** Which stories a run works on. Mode A has a wave or a list, and mode B whatever is released to the motor. */
export type Scope =
  | { readonly _tag: "Wave"; readonly waveId: number }
  | { readonly _tag: "List"; readonly stories: ReadonlyArray<StoryRef> }
  | { readonly _tag: "Released" }

export interface InScope {
  /** In the order in which they are taken. */
  readonly stories: ReadonlyArray<StoredFacts>
  /** What the waves' rule says of each story in `wait`. */
  readonly queued: ReadonlyMap<string, ReadonlyArray<QueueCondition>>
  /** Waves that would be the motor's, but go only as far as a plan. */
  readonly planOnly: ReadonlyArray<Wave>
  readonly enabled: boolean
}

const inOrder = (refs: ReadonlyArray<StoryRef>): Query<ReadonlyArray<Story>> =>
  Effect.map(storiesAmong(refs), (found) => refs.flatMap((ref) => found.filter(({ key }) => key === storyKey(ref))))

/** Mode B also takes any story for which a person has asked for a turn, and finishes any that a motor began. */
const storiesOf = (scope: Scope, waves: ReadonlyArray<Wave>): Query<ReadonlyArray<Story>> =>
  Effect.gen(function* () {
    if (scope._tag === "List") return yield* inOrder(scope.stories)
    const inWaves = waves.filter(({ limit }) => limit !== "plano").flatMap(({ stories }) => stories)
    if (scope._tag === "Wave") return inWaves
    const claims = (yield* readClaims).filter(({ owner }) => owner === "motor")
    const others = yield* storiesAmong([...(yield* readRequested), ...claims])
    return [...inWaves, ...others.filter(({ waveId }) => !waves.some(({ id }) => id === waveId))]
  })

export const readScope = (scope: Scope): Query<InScope> =>
  Effect.gen(function* () {
    const own = yield* scope._tag === "Released"
      ? listWaves({ onlyOpen: true, coordinator: motorCoordinator })
      : Effect.forEach(scope._tag === "Wave" ? [scope.waveId] : [], getWave)
    const stories = yield* storiesOf(scope, own)
    const waiting = new Set(stories.filter(({ status }) => status === "wait").map(({ waveId }) => waveId))
    const queued = new Map<string, ReadonlyArray<QueueCondition>>()
    for (const id of waiting) {
      const wave = own.find((each) => each.id === id) ?? (yield* getWave(id))
      const queue = queueOf(wave, yield* dependenciesElsewhere(wave.stories), yield* deliveredInReview)
      const conditionsOf = queueRule(wave, queue)
      for (const story of queue) if (story.status === "wait") queued.set(story.key, conditionsOf(story))
    }
    return {
      stories: yield* readFacts(stories),
      queued,
      planOnly: own.filter(({ limit }) => limit === "plano"),
      enabled: scope._tag !== "Released" || (yield* readMotorState).enabled,
    }
  })

/** A wave of the motor's own, for stories that are in no open one. */
export const adopt = (title: string, limit: Limit, stories: ReadonlyArray<StoryRef>): Query<Wave> =>
  Effect.gen(function* () {
    if (!(yield* findCoordinator(motorCoordinator))) yield* registerCoordinator({ name: motorCoordinator })
    return yield* createWave({
      coordinator: motorCoordinator,
      title,
      limit,
      order: "livre",
      waitForMerge: true,
      stories: stories.map(({ project, ref }) => ({ project, ref, dependsOn: [] })),
    })
  })

type Planning = Effect.Effect<Scope, OrqError, MotorServices>

const refusePlan = ({ id, limit }: Pick<Wave, "id" | "limit">): Effect.Effect<void, OrqError> =>
  limit === "plano"
    ? problem(
        "us_nao_liberada",
        `a onda ${id} vai só até o plano, e o motor implementa`,
        "use uma onda com --ate mr-pronta ou merge",
      )
    : Effect.void

const requireProjects = (stories: ReadonlyArray<StoryRef>): Effect.Effect<void, OrqError, Projects> =>
  Effect.flatMap(Projects, ({ get }) =>
    Effect.forEach(new Set(stories.map(({ project }) => project)), get, { discard: true }),
  )

export const scopeOfWave = (waveId: number): Planning =>
  Effect.gen(function* () {
    const wave = yield* read(getWave(waveId))
    const left = activeStories(wave).filter((story) => !isHandedOver(story))
    yield* refusePlan(wave)
    if (!isOpen(wave) && left.length > 0)
      return yield* problem("onda_encerrada", `a onda ${waveId} foi encerrada em ${wave.closedAt}`)
    yield* requireProjects(left)
    return { _tag: "Wave", waveId }
  })

/** A bare ref is a story that orq knows, or else one of the default project. */
const complete = (query: StoryQuery, named: string | undefined, onlyProject: string | undefined): Query<StoryRef> =>
  (query.project ?? named)
    ? withProject(query, named)
    : Effect.catchIf(
        resolveRef(query),
        ({ code }) => code === "nao_encontrado",
        () =>
          Effect.flatMap(currentCoordinator, (coordinator) =>
            withProject(query, coordinator?.defaultProject ?? onlyProject),
          ),
      )

/** Stories stay in their open waves, and delivered ones wherever they are. The rest become a new wave. */
export const scopeOfList = (queries: ReadonlyArray<StoryQuery>, project: string | undefined, limit: Limit): Planning =>
  Effect.gen(function* () {
    const [first, ...others] = (yield* (yield* Projects).atLeastOne).keys()
    const refs = yield* read(
      Effect.forEach(queries, (query) => complete(query, project, others.length === 0 ? first : undefined)),
    )
    const stories = [...new Map(refs.map((ref) => [storyKey(ref), ref])).values()]
    yield* requireProjects(stories)
    yield* write(
      Effect.gen(function* () {
        const placed = new Set<string>()
        for (const members of Object.values(
          Arr.groupBy(yield* storiesAmong(stories), ({ waveId }) => String(waveId)),
        )) {
          const wave = yield* getWave(members[0].waveId)
          if (isOpen(wave)) yield* refusePlan(wave)
          const stays = (story: Story): boolean => isOpen(wave) || (wave.limit !== "plano" && isHandedOver(story))
          for (const { key } of members.filter(stays)) placed.add(key)
        }
        const loose = stories.filter((story) => !placed.has(storyKey(story)))
        if (loose.length > 0) yield* adopt(`Fila do motor (${plural(loose.length, "US", "US")})`, limit, loose)
      }),
    )
    return { _tag: "List", stories }
  })
