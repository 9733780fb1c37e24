import * as Either from "effect/Either"
import { invalid, type Parsed, problem } from "../errors.ts"
import { findFlaw, type PlannedStory } from "./plan.ts"
import {
  chooseStory,
  formatQuery,
  type StoryKey,
  type StoryQuery,
  type StoryRef,
  storyKey,
  withProject,
} from "./refs.ts"
import type { Wave } from "./wave.ts"

export interface Addition {
  readonly refs: ReadonlyArray<StoryQuery>
  /** The end of the wave if undefined. */
  readonly after: StoryQuery | undefined
  /** One with no dependent holds for every new story. */
  readonly dependencies: ReadonlyArray<{ readonly dependent?: StoryQuery; readonly on: ReadonlyArray<StoryQuery> }>
  /** For bare refs. */
  readonly project: string | undefined
}

const checkAbsent = ({ id, stories }: Wave, keys: ReadonlySet<string>): Parsed<void> => {
  const present = stories.find(({ key }) => keys.has(key))
  if (present === undefined) return Either.void
  return Either.left(
    present.cancelled
      ? problem(
          "us_cancelada",
          `${present.key} está cancelada na onda ${id}`,
          `rode \`orq us cancelar ${present.key} --desfazer\``,
        )
      : problem("us_ja_na_onda", `${present.key} já está na onda ${id}`),
  )
}

/** The wave's stories, but for the cancelled ones, with the new ones in their place. */
export const withAddition = (wave: Wave, addition: Addition): Parsed<ReadonlyArray<PlannedStory>> =>
  Either.gen(function* () {
    const added = yield* Either.all(addition.refs.map((query) => withProject(query, addition.project)))
    yield* checkAbsent(wave, new Set(added.map(storyKey)))
    const present = wave.stories.filter(({ cancelled }) => !cancelled)

    const keyAmong = (stories: ReadonlyArray<StoryRef>, query: StoryQuery, flag: string): Parsed<StoryKey> => {
      const candidates = stories
        .filter(({ project, ref }) => ref === query.ref && project === (query.project ?? project))
        .map((story) => ({ ...story, inOwnOpenWave: true }))
      return candidates.length === 0
        ? invalid(`${flag} cita ${formatQuery(query)}, que não está na onda ou foi cancelada`)
        : Either.map(chooseStory(query, candidates, addition.project ?? null), storyKey)
    }

    const anchor = addition.after && (yield* keyAmong(present, addition.after, "--apos"))
    const at = anchor === undefined ? present.length : present.findIndex(({ key }) => key === anchor) + 1
    const lineup: ReadonlyArray<PlannedStory> = [
      ...present.slice(0, at),
      ...added.map((story) => ({ ...story, dependsOn: [] })),
      ...present.slice(at),
    ]
    const edges = new Map(lineup.map((story) => [storyKey(story), new Set(story.dependsOn)]))
    for (const { dependent, on } of addition.dependencies) {
      const dependents = dependent ? [yield* keyAmong(lineup, dependent, "--depende")] : added.map(storyKey)
      const keys = yield* Either.all(on.map((query) => keyAmong(lineup, query, "--depende")))
      for (const each of dependents) for (const key of keys) edges.get(each)?.add(key)
    }
    const stories = lineup.map(({ project, ref }) => ({
      project,
      ref,
      dependsOn: [...(edges.get(storyKey({ project, ref })) ?? [])],
    }))
    const flaw = findFlaw(stories, wave.order)
    return flaw ? yield* invalid(flaw.reason) : stories
  })
