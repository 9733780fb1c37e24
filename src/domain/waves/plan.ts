import * as Either from "effect/Either"
import { invalid, type Parsed } from "../errors.ts"
import { quoted } from "../text.ts"
import {
  formatQuery,
  parseStoryQuery,
  type StoryKey,
  type StoryQuery,
  type StoryRef,
  storyKey,
  withProject,
} from "./refs.ts"
import type { Order } from "./wave.ts"

const maxStoriesPerWave = 10_000

/** A story's place in a wave that is being declared. */
export interface PlannedStory extends StoryRef {
  readonly dependsOn: ReadonlyArray<StoryKey>
}

export interface DependencyQuery {
  readonly dependent: StoryQuery
  readonly on: ReadonlyArray<StoryQuery>
}

/** `216:215` or `218:216+217`. */
export const parseDependency = (text: string): Parsed<DependencyQuery> => {
  const [dependent, on, ...surplus] = text.split(":")
  return dependent === undefined || on === undefined || surplus.length > 0
    ? invalid(`dependência inválida: ${quoted(text)}`, "use 216:215 ou 218:216+217")
    : Either.all({ dependent: parseStoryQuery(dependent), on: Either.all(on.split("+").map(parseStoryQuery)) })
}

/** What is wrong with a list of stories, and at which of them. */
export interface Flaw {
  readonly index: number
  readonly reason: string
}

/** Peels off what could be dispatched; whatever remains waits, directly or not, on a cycle. */
const findCycle = (stories: ReadonlyArray<PlannedStory>): ReadonlyArray<string> | undefined => {
  const waiting = new Map(stories.map((story) => [storyKey(story), new Set(story.dependsOn)]))
  const dependents = new Map(stories.map((story): [StoryKey, Array<StoryKey>] => [storyKey(story), []]))
  for (const [key, on] of waiting) for (const dependency of on) dependents.get(dependency)?.push(key)
  const free = [...waiting].filter(([, on]) => on.size === 0).map(([key]) => key)
  for (const key of free) {
    waiting.delete(key)
    for (const dependent of dependents.get(key) ?? []) {
      const on = waiting.get(dependent)
      if (on?.delete(key) && on.size === 0) free.push(dependent)
    }
  }
  const trail = new Set<StoryKey>()
  let [current] = waiting.keys()
  while (current !== undefined && !trail.has(current)) {
    trail.add(current)
    ;[current] = waiting.get(current) ?? []
  }
  return current === undefined ? undefined : [...[...trail].slice([...trail].indexOf(current)), current]
}

export const findFlaw = (stories: ReadonlyArray<PlannedStory>, order: Order): Flaw | undefined => {
  if (stories.length > maxStoriesPerWave) {
    return { index: maxStoriesPerWave, reason: "a onda passa do limite de 10.000 US" }
  }
  const positions = new Map<string, number>()
  for (const [index, story] of stories.entries()) {
    if (positions.has(storyKey(story))) return { index, reason: `${storyKey(story)} aparece mais de uma vez` }
    positions.set(storyKey(story), index)
  }
  for (const [index, story] of stories.entries()) {
    for (const dependency of story.dependsOn) {
      const position = positions.get(dependency)
      const link = `${storyKey(story)} depende de ${dependency}`
      if (position === undefined) return { index, reason: `${link}, que não está na onda` }
      if (position === index) return { index, reason: `${dependency} depende de si mesma` }
      if (order === "estrita" && position > index) return { index, reason: `${link}, que vem depois na ordem estrita` }
    }
  }
  const cycle = findCycle(stories)
  return cycle && { index: positions.get(cycle[0] ?? "") ?? 0, reason: `ciclo de dependências: ${cycle.join(" → ")}` }
}

/** Joins the refs and the dependencies that were typed apart. Bare refs belong to `project`. */
export const planStories = (
  refs: ReadonlyArray<StoryQuery>,
  dependencies: ReadonlyArray<DependencyQuery>,
  project: string | undefined,
): Parsed<ReadonlyArray<PlannedStory>> =>
  Either.gen(function* () {
    const complete = (query: StoryQuery): Parsed<StoryRef> => withProject(query, project)
    const stories = yield* Either.all(refs.map(complete))
    const edges = new Map(stories.map((story) => [storyKey(story), new Set<StoryKey>()]))
    for (const { dependent, on } of dependencies) {
      const own = edges.get(storyKey(yield* complete(dependent)))
      if (own === undefined) return yield* invalid(`--depende cita ${formatQuery(dependent)}, que não está na lista`)
      for (const dependency of on) own.add(storyKey(yield* complete(dependency)))
    }
    return stories.map((story) => ({ ...story, dependsOn: [...(edges.get(storyKey(story)) ?? [])] }))
  })
