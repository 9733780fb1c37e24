import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { StoredFacts } from "../../domain/motor/facts.ts"
import { parentsOf } from "../../domain/motor/stack.ts"
import type { Story } from "../../domain/waves/story.ts"
import type { Query } from "../db/query.ts"
import { dependenciesElsewhere } from "../waves/stories.ts"
import { findWaveHeader } from "../waves/waves.ts"
import { readAttempts } from "./attempts.ts"
import { readMotorClaims } from "./claims.ts"
import { readCauses, readTurns } from "./turns.ts"
import { readWork } from "./work.ts"

/** These stories and all that they depend on, however indirectly, by key. */
const withAncestors = (stories: ReadonlyArray<Story>): Query<ReadonlyMap<string, Story>> =>
  Effect.flatMap(dependenciesElsewhere(stories), (more) =>
    more.length === 0
      ? Effect.succeed(new Map(stories.map((story) => [story.key, story])))
      : withAncestors([...stories, ...more]),
  )

/** In the order given. */
export const readFacts = (stories: ReadonlyArray<Story>): Query<ReadonlyArray<StoredFacts>> =>
  Effect.gen(function* () {
    const known = yield* withAncestors(stories)
    const work = yield* readWork(stories)
    const turns = Arr.groupBy(yield* readTurns(stories), ({ story }) => story)
    const causes = Arr.groupBy(yield* readCauses(stories), ({ story }) => story)
    const attempts = yield* readAttempts
    const claims = yield* readMotorClaims
    const waves = yield* Effect.forEach(new Set(stories.map(({ waveId }) => waveId)), (id) => findWaveHeader(id))
    return stories.flatMap((story) =>
      waves
        .filter(({ id }) => id === story.waveId)
        .map((wave) => ({
          story,
          wave,
          parents: parentsOf(story, known),
          work: work.get(story.key),
          turns: turns[story.key] ?? [],
          causes: causes[story.key] ?? [],
          attempts: attempts.get(story.key),
          hasClaim: claims.has(story.key),
        })),
    )
  })

export const factsOf = (story: Story): Query<StoredFacts> =>
  Effect.flatMap(readFacts([story]), (found) => Effect.orDie(Arr.head(found)))
