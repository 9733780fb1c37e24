import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import { missingAgent } from "../../domain/attention/shown-condition.ts"
import type { OrqError } from "../../domain/errors.ts"
import { key, Strings } from "../../domain/schema.ts"
import { asProblem } from "../../domain/sources/source-failure.ts"
import { isInProgress, type Story } from "../../domain/waves/story.ts"
import { activeStories } from "../../domain/waves/wave.ts"
import { read, write } from "../../store/db/database.ts"
import type { Query } from "../../store/db/query.ts"
import { storeHerdrSession } from "../../store/herdr/session-cache.ts"
import { currentCoordinator } from "../../store/waves/caller.ts"
import { getOpenWave, listWaves } from "../../store/waves/waves.ts"
import type { MotorServices } from "../motor/services.ts"
import { Dispatch, type DispatchOptions, dispatch } from "./dispatch.ts"

export const Resumption = Schema.Struct({
  dispatched: key("despachadas", Schema.Array(Dispatch)),
  /** Their agents were started by hand, in worktrees that orq did not make. */
  skipped: key("puladas", Strings),
  failures: key(
    "falhas",
    Schema.Array(Schema.Struct({ story: key("us", Schema.String), code: Schema.String, cause: Schema.String })),
  ),
})
export type Resumption = typeof Resumption.Type

/** Most of a dispatch is waiting for its agent to come up. */
const concurrency = 4

/** In one wave, else in the current coordinator's, else in all. */
const withoutAgent = (waveId: number | undefined): Query<ReadonlyArray<Story>> =>
  Effect.gen(function* () {
    const waves =
      waveId === undefined
        ? yield* listWaves({ onlyOpen: true, coordinator: (yield* currentCoordinator)?.name })
        : [yield* getOpenWave(waveId)]
    return waves.flatMap(activeStories).filter((story) => isInProgress(story) && missingAgent(story).length > 0)
  })

/** Asks Herdr which agents are gone, and starts each again in its role. One that fails stops no other. */
export const resume = (
  waveId: number | undefined,
  options: DispatchOptions,
): Effect.Effect<Resumption, OrqError, MotorServices> =>
  Effect.gen(function* () {
    yield* write(storeHerdrSession(yield* Effect.mapError((yield* Herdr).session, asProblem("herdr_falhou"))))
    const stories = yield* read(withoutAgent(waveId))
    const isOurs = ({ managed, role }: Story): boolean => managed || role === "revisao"
    const [failures, dispatched] = yield* Effect.partition(
      stories.filter(isOurs),
      (story) =>
        Effect.mapError(dispatch({ story }, options), ({ code, message }) => ({
          story: story.key,
          code,
          cause: message,
        })),
      { concurrency },
    )
    return { dispatched, skipped: stories.filter((story) => !isOurs(story)).map(({ key }) => key), failures }
  })
