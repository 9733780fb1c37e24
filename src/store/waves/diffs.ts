import * as Effect from "effect/Effect"
import { type Addition, withAddition } from "../../domain/waves/addition.ts"
import { diffWave, hasEdits, type WaveDiff } from "../../domain/waves/diff.ts"
import { storyKey } from "../../domain/waves/refs.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import { execute, type Query } from "../db/query.ts"
import { markCancelled, markResumed } from "./cancellations.ts"
import { admitStory, createWave, recordAdmissions, replaceDependencies, saveWaveOptions } from "./edits.ts"
import { record } from "./journal.ts"
import { readStoryTexts, saveStoryText } from "./story-texts.ts"
import { getWave } from "./waves.ts"

const editWave = (coordinator: string, diff: WaveDiff, after: string | undefined): Query<void> =>
  Effect.gen(function* () {
    const { id, title, limit, order, lineup, edits, reordering } = diff
    const wave = { id, coordinator, limit }
    if (hasEdits(edits)) {
      yield* execute`UPDATE onda SET titulo = ${title}, autorizacao_ate = ${limit}, ordem = ${order} WHERE id = ${id}`
      yield* saveWaveOptions(wave, diff)
      yield* record("onda.alterar", { waveId: id }, edits)
    }
    for (const { stored } of diff.stories) if (stored?.cancelled) yield* markResumed(stored)

    const added = diff.stories.filter(({ stored }) => stored === undefined).map(({ declared }) => declared)
    const arrivals = (yield* Effect.forEach(added, (story) => admitStory(wave, story, 0))).flatMap((each) => each ?? [])
    for (const { declared, stored, edits } of diff.stories) {
      if (stored === undefined || edits.depende) yield* replaceDependencies(declared)
    }
    if (added.length > 0) yield* recordAdmissions("onda.adicionar", wave, { stories: added, arrivals }, { apos: after })
    if (hasEdits(reordering)) yield* record("onda.reordenar", { waveId: id }, reordering)
    if (added.length === 0 && !hasEdits(reordering)) return
    yield* execute`
      UPDATE us SET posicao = place.key + 1 FROM json_each(${JSON.stringify(lineup)}) AS place
      WHERE onda_id = ${id} AND projeto = substr(value, 1, instr(value, '/') - 1)
        AND ref = CAST(substr(value, instr(value, '/') + 1) AS INTEGER)`
  })

/** The event that admits a story already tells of its dependencies. */
const editStories = ({ id, stories }: WaveDiff): Query<void> =>
  Effect.gen(function* () {
    for (const { declared, stored, edits } of stories) {
      const { depende, ...text } = edits
      const news = stored ? edits : text
      if (hasEdits(text)) yield* saveStoryText(declared)
      if (hasEdits(news)) yield* record("us.alterar", { ...declared, waveId: id }, news)
    }
  })

/** Cancellations come first, since they free a story to enter another of these waves. */
export const carryOut = (coordinator: string, diffs: ReadonlyArray<WaveDiff>, after?: string): Query<void> =>
  Effect.gen(function* () {
    for (const story of diffs.flatMap(({ dropped }) => dropped)) yield* markCancelled(story, "saiu do arquivo de ondas")
    for (const diff of diffs) {
      const stories = diff.stories.map(({ declared }) => declared)
      yield* diff.isNew ? createWave({ ...diff, coordinator, stories }) : editWave(coordinator, diff, after)
      yield* editStories(diff)
    }
  })

export const addStories = (wave: Wave, addition: Addition): Query<Wave> =>
  Effect.gen(function* () {
    const planned = yield* withAddition(wave, addition)
    const texts = yield* readStoryTexts(planned)
    const stories = planned.map((story) => ({
      title: null,
      description: null,
      ...texts.get(storyKey(story)),
      ...story,
    }))
    const present = new Set(wave.stories.map(({ key }) => key))
    const anchor = addition.after && planned[planned.findIndex((story) => !present.has(storyKey(story))) - 1]
    yield* carryOut(
      wave.coordinator,
      [diffWave(wave.id, { ...wave, stories }, wave, texts)],
      anchor && storyKey(anchor),
    )
    return yield* getWave(wave.id)
  })
