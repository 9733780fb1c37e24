import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Parsed, problem } from "../errors.ts"
import { key, NullableInt, NullableString } from "../schema.ts"
import type { PlannedStory } from "./plan.ts"
import { storyKey } from "./refs.ts"
import type { Story } from "./story.ts"
import { activeStories, type Wave } from "./wave.ts"

export interface DeclaredText {
  readonly title: string | null
  readonly description: string | null
}

export interface DeclaredStory extends PlannedStory, DeclaredText {}

type Settings = Pick<Wave, "name" | "title" | "limit" | "order" | "maxParallel" | "waitForMerge">

/** A wave as it should be. It has an id, a name or both; what it leaves undefined stays as stored. */
export interface DeclaredWave extends Omit<Settings, "name" | "title"> {
  readonly id: number | undefined
  readonly name: string | undefined
  readonly title: string | undefined
  readonly stories: ReadonlyArray<DeclaredStory>
}

/** By story key. */
export type StoryTexts = ReadonlyMap<string, DeclaredText>

const noText: DeclaredText = { title: null, description: null }

/** The declaration that a stored wave already matches. */
export const declarationOf = (wave: Wave, texts: StoryTexts): DeclaredWave => ({
  ...wave,
  stories: activeStories(wave).map(({ key, project, ref, dependsOn }) => ({
    project,
    ref,
    dependsOn,
    ...(texts.get(key) ?? noText),
  })),
})

const Edits = Schema.Record({
  key: Schema.String,
  value: Schema.Struct({ de: Schema.Unknown, para: Schema.Unknown }),
})
/** By the field's name in a wave file. */
export type Edits = typeof Edits.Type

export const Change = Schema.Struct({
  type: key(
    "tipo",
    Schema.Literal(
      "coord.registrar",
      "onda.criar",
      "onda.alterar",
      "onda.reordenar",
      "us.adicionar",
      "us.alterar",
      "us.cancelar",
      "us.retomar",
    ),
  ),
  waveId: key("onda_id", NullableInt),
  waveName: key("onda", NullableString),
  story: key("us", NullableString),
  edits: key("campos", Edits),
})
export type Change = typeof Change.Type

type Fields = Readonly<Record<string, unknown>>

export const editsBetween = (before: Fields, after: Fields): Edits =>
  Object.fromEntries(
    Object.entries(after)
      .map(([name, para]) => [name, { de: before[name] ?? null, para }] as const)
      .filter(([, { de, para }]) => JSON.stringify(de) !== JSON.stringify(para)),
  )

export const hasEdits = (edits: Edits): boolean => Object.keys(edits).length > 0

const waveFields = (wave: Settings): Fields => ({
  nome: wave.name || null,
  titulo: wave.title,
  ate: wave.limit,
  ordem: wave.order,
  max_paralelo: wave.maxParallel,
  esperar_merge: wave.waitForMerge,
})

const storyFields = (dependsOn: ReadonlyArray<string>, { title, description }: DeclaredText): Fields => ({
  depende: dependsOn.toSorted(),
  titulo: title,
  descricao: description,
})

export interface StoryDiff {
  readonly declared: DeclaredStory
  /** Undefined for a story that enters the wave. */
  readonly stored: Story | undefined
  readonly edits: Edits
}

/** All that it takes to make one wave match its declaration. A dry run lists it, and a real one carries it out. */
export interface WaveDiff extends Settings {
  readonly id: number
  readonly isNew: boolean
  readonly edits: Edits
  /** Empty unless stories that were already in the wave changed places. */
  readonly reordering: Edits
  /** Every story of the wave in its final order, the cancelled ones included. */
  readonly lineup: ReadonlyArray<string>
  readonly stories: ReadonlyArray<StoryDiff>
  readonly dropped: ReadonlyArray<Story>
}

/** A cancelled story stays behind the one that it followed, so that undoing the cancellation puts it back there. */
const lineupOf = (listed: ReadonlySet<string>, stored: ReadonlyArray<Story>): ReadonlyArray<string> => {
  const first: Array<string> = []
  const followers = new Map(Array.from(listed, (key): [string, Array<string>] => [key, [key]]))
  let run = first
  for (const { key } of stored) {
    run = followers.get(key) ?? run
    if (!listed.has(key)) run.push(key)
  }
  return [first, ...followers.values()].flat()
}

/** `id` is the one that the wave has, or will get. */
export const diffWave = (id: number, declared: DeclaredWave, wave: Wave | undefined, texts: StoryTexts): WaveDiff => {
  const settings = { ...declared, name: declared.name ?? wave?.name ?? "", title: declared.title ?? wave?.title ?? "" }
  const before = wave?.stories ?? []
  const byKey = new Map(before.map((story) => [story.key, story]))
  const listed = new Set(declared.stories.map(storyKey))
  return {
    ...settings,
    id,
    isNew: wave === undefined,
    edits: editsBetween(wave ? waveFields(wave) : { esperar_merge: false }, waveFields(settings)),
    reordering: editsBetween(
      { us: [...byKey.keys()].filter((key) => listed.has(key)) },
      { us: [...listed].filter((key) => byKey.has(key)) },
    ),
    lineup: lineupOf(listed, before),
    stories: declared.stories.map((story) => {
      const stored = byKey.get(storyKey(story))
      const was = storyFields(stored?.dependsOn ?? [], texts.get(storyKey(story)) ?? noText)
      return { declared: story, stored, edits: editsBetween(was, storyFields(story.dependsOn, story)) }
    }),
    dropped: before.filter(({ key, cancelled }) => !cancelled && !listed.has(key)),
  }
}

/** Refuses what would undo or misstate work that agents have begun. */
export const checkStarted = ({ id, edits, dropped, stories }: WaveDiff): Parsed<void> => {
  const started = dropped.filter(({ status }) => status !== "wait").map(({ key, status }) => `${key} (${status})`)
  if (started.length > 0) {
    const message = `o arquivo deixa de fora US da onda ${id} que já começaram: ${started.join(", ")}`
    return Either.left(problem("us_iniciada", message, "ponha-as no arquivo, ou cancele-as com --forcar"))
  }
  const done = edits.ate ? stories.flatMap(({ stored }) => (stored?.status === "done" ? [stored.key] : [])) : []
  if (done.length === 0) return Either.void
  const message = `o limite da onda ${id} mudaria, e estas US estão em done pelo limite antigo: ${done.join(", ")}`
  return Either.left(problem("transicao_invalida", message, "crie outra onda, ou use --forcar para que sigam em done"))
}

export const changesOf = (diff: WaveDiff): ReadonlyArray<Change> => {
  const change = (type: Change["type"], story: string | null, edits: Edits = {}): Change => ({
    type,
    waveId: diff.id,
    waveName: diff.name || null,
    story,
    edits,
  })
  const inStory = ({ declared, stored, edits }: StoryDiff): ReadonlyArray<Change> =>
    stored === undefined
      ? [change("us.adicionar", storyKey(declared), edits)]
      : [
          ...(stored.cancelled ? [change("us.retomar", stored.key)] : []),
          ...(hasEdits(edits) ? [change("us.alterar", stored.key, edits)] : []),
        ]
  return [
    ...(hasEdits(diff.edits) ? [change(diff.isNew ? "onda.criar" : "onda.alterar", null, diff.edits)] : []),
    ...diff.dropped.map(({ key }) => change("us.cancelar", key)),
    ...diff.stories.flatMap(inStory),
    ...(hasEdits(diff.reordering) ? [change("onda.reordenar", null, diff.reordering)] : []),
  ]
}
