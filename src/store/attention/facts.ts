import * as Effect from "effect/Effect"
import type { CoordinatorFacts } from "../../domain/attention/coordinator.ts"
import type { WaveFacts } from "../../domain/attention/explain.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import type { Query } from "../db/query.ts"
import { standingReviews } from "../dispatch/reviews.ts"
import { readStatusVersions } from "../herdr/session-cache.ts"
import { readMotorView } from "../motor/view.ts"
import { readSuspendedSources } from "../snapshot.ts"
import { readCancellations } from "../waves/cancellations.ts"
import { dependenciesElsewhere } from "../waves/stories.ts"
import { readConditions } from "./conditions.ts"

/** All that it takes to say why a wave's stories are not moving. */
export const readWaveFacts = (wave: Wave): Query<WaveFacts> =>
  Effect.all({
    wave: Effect.succeed(wave),
    elsewhere: dependenciesElsewhere(wave.stories),
    cancellations: readCancellations(wave.id),
    conditions: readConditions,
    suspensions: readSuspendedSources,
    motor: readMotorView([wave]),
  })

export const readCoordinatorFacts = (wave: Wave): Query<CoordinatorFacts> =>
  Effect.gen(function* () {
    return {
      ...(yield* readWaveFacts(wave)),
      reviews: yield* standingReviews(wave.id),
      statusVersions: yield* readStatusVersions,
    }
  })
