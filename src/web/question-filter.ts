import type { Question } from "../domain/questions/question.ts"
import { storyOfKey } from "../domain/waves/refs.ts"
import type { Wave } from "../domain/waves/wave.ts"

/** Each narrows what the next may be. */
export const filterNames = ["projeto", "coord", "onda"] as const
export type FilterName = (typeof filterNames)[number]

export type Chosen = Readonly<Partial<Record<FilterName, string>>>

export interface QuestionFilter {
  readonly chosen: Chosen
  readonly offered: Readonly<Partial<Record<FilterName, ReadonlyArray<string>>>>
}

const valuesOf: Record<FilterName, (wave: Wave) => ReadonlyArray<string>> = {
  projeto: ({ stories }) => stories.map(({ project }) => project),
  coord: ({ coordinator }) => [coordinator],
  onda: ({ id }) => [String(id)],
}

/** A value that the open waves do not allow is dropped, along with those after it. */
export const readFilter = (open: ReadonlyArray<Wave>, query: URLSearchParams): QuestionFilter => {
  const chosen: Partial<Record<FilterName, string>> = {}
  const offered: Partial<Record<FilterName, ReadonlyArray<string>>> = {}
  let waves = open
  let dropped = false
  for (const name of filterNames) {
    const values = [...new Set(waves.flatMap(valuesOf[name]))].sort((a, b) =>
      a.localeCompare(b, "pt", { numeric: true }),
    )
    const asked = query.get(name)
    offered[name] = values
    if (!asked) continue
    dropped ||= !values.includes(asked)
    if (dropped) continue
    chosen[name] = asked
    waves = waves.filter((wave) => valuesOf[name](wave).includes(asked))
  }
  return { chosen, offered }
}

export const matches = ({ projeto, coord, onda }: Chosen, { story, coordinator, waveId }: Question): boolean =>
  (projeto ?? storyOfKey(story).project) === storyOfKey(story).project &&
  (coord ?? coordinator) === coordinator &&
  Number(onda ?? waveId) === waveId
