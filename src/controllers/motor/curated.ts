import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Ref from "effect/Ref"
import { type OrqError, problem } from "../../domain/errors.ts"
import { type Hold, holdsIn, isDelivered, judgeWave } from "../../domain/motor/queue.ts"
import { type RunReport, withSkipped } from "../../domain/motor/report.ts"
import { plural } from "../../domain/text.ts"
import { type StoryQuery, type StoryRef, storyKey, withProject } from "../../domain/waves/refs.ts"
import type { Story } from "../../domain/waves/story.ts"
import { activeStories, isOpen, type Limit, type Wave } from "../../domain/waves/wave.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { readStanding } from "../../store/motor/motor.ts"
import { Projects } from "../../store/projects/projects.ts"
import { currentCoordinator } from "../../store/waves/caller.ts"
import { getStory, resolveRef, storiesAmong } from "../../store/waves/stories.ts"
import { getWave } from "../../store/waves/waves.ts"
import { adopt, recordOutage, startRun } from "./run.ts"
import type { MotorServices } from "./services.ts"

/** Mode A's queue: the stories, in order, and the wave if it was named as a whole. */
export interface Queue {
  readonly stories: ReadonlyArray<StoryRef>
  readonly waveId?: number | undefined
}

type Planning = Effect.Effect<Queue, OrqError, MotorServices>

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

export const queueOfWave = (waveId: number): Planning =>
  Effect.gen(function* () {
    const wave = yield* read(getWave(waveId))
    const stories = activeStories(wave)
    const left = stories.filter((story) => !isDelivered(story))
    yield* refusePlan(wave)
    if (!isOpen(wave) && left.length > 0)
      return yield* problem("onda_encerrada", `a onda ${waveId} foi encerrada em ${wave.closedAt}`)
    yield* requireProjects(left)
    return { stories, waveId }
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
export const queueOfList = (queries: ReadonlyArray<StoryQuery>, project: string | undefined, limit: Limit): Planning =>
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
          const stays = (story: Story): boolean => isOpen(wave) || (wave.limit !== "plano" && isDelivered(story))
          for (const { key } of members.filter(stays)) placed.add(key)
        }
        const loose = stories.filter((story) => !placed.has(storyKey(story)))
        if (loose.length > 0) yield* adopt(`Fila do motor (${plural(loose.length, "US", "US")})`, limit, loose)
      }),
    )
    return { stories }
  })

/** A list is its own order. A wave keeps its rules, but for the limit on attempts, which a person's request lifts. */
const judge = (ref: StoryRef, wholeWave: boolean): Query<readonly [Story, Hold | undefined]> =>
  Effect.gen(function* () {
    const story = yield* getStory(ref)
    const wave = yield* getWave(story.waveId)
    const standing = { ...(yield* readStanding([story])), failures: new Map() }
    const hold = wholeWave
      ? judgeWave(wave, standing).find(([{ key }]) => key === story.key)?.[1]
      : holdsIn(wave, standing)(story)
    return [
      story,
      hold ?? (isOpen(wave) ? undefined : { reason: "cancelada", message: "a onda foi encerrada" }),
    ] as const
  })

/** Mode A: each story once, in order, until the end or the first outage. */
export const runQueue = (
  { stories, waveId }: Queue,
  report: Ref.Ref<RunReport>,
): Effect.Effect<void, OrqError, MotorServices> =>
  Effect.gen(function* () {
    const left = new Set(stories.map(storyKey))
    /** What the report will say of each story that has no outcome yet. */
    const unfinished = new Map(Array.from(left, (key) => [key, "não foi tentada"]))
    const closeReport = Ref.update(report, (before) => ({
      ...[...unfinished].reduce((each, [key, reason]) => withSkipped(each, key, reason), before),
      resume:
        left.size === 0 ? null : `orq motor run ${waveId ? `--onda ${waveId}` : `--issues ${[...left].join(" ")}`}`,
    }))
    yield* Effect.addFinalizer(() => closeReport)
    const { cycle, observe } = yield* startRun("A", report)

    for (const ref of stories) {
      const look = read(judge(ref, waveId !== undefined))
      const [seen, held] = yield* look
      const mayHaveMerged = held?.reason === "dependencia" || (held?.reason === "entregue" && seen.status === "rev")
      const [story, hold] = mayHaveMerged ? yield* Effect.zipRight(observe, look) : [seen, held]
      if (hold) {
        unfinished.delete(story.key)
        if (hold.reason === "entregue" || hold.reason === "cancelada") left.delete(story.key)
        yield* Effect.log(`${story.key}: pulada: ${hold.message}`)
        yield* Ref.update(report, (before) => withSkipped(before, story.key, hold.message))
        continue
      }
      unfinished.set(story.key, "foi interrompida")
      const { result, outage } = yield* cycle(story)
      unfinished.delete(story.key)
      if (result._tag === "Delivered") left.delete(story.key)
      if (outage === undefined) continue
      yield* Ref.update(report, (before) => ({ ...before, aborted: true, cause: outage.message }))
      return yield* recordOutage("A", outage)
    }
  }).pipe(Effect.scoped)
