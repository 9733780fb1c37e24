import * as Effect from "effect/Effect"
import { problem } from "../../../domain/errors.ts"
import type { StoryQuery } from "../../../domain/waves/refs.ts"
import type { Story } from "../../../domain/waves/story.ts"
import type { Wave } from "../../../domain/waves/wave.ts"
import type { Query } from "../../../store/db/query.ts"
import { findStory } from "../../../store/waves/stories.ts"
import { findWave, getWave } from "../../../store/waves/waves.ts"
import { flag } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

export const waveFlag = flag("onda", Value.positive, "a onda (sem ref nem --onda: a única aberta do coordenador)")

/** What `<ref>|--onda N` names: a story and its wave, or a wave alone. */
export const findSubject = (
  ref: StoryQuery | undefined,
  waveId: number | undefined,
): Query<{ readonly wave: Wave; readonly story: Story | undefined }> =>
  Effect.gen(function* () {
    if (ref === undefined) return { wave: yield* findWave(waveId), story: undefined }
    if (waveId !== undefined) return yield* problem("uso", "passe uma ref ou --onda, não os dois")
    const story = yield* findStory(ref)
    return { wave: yield* getWave(story.waveId), story }
  })
