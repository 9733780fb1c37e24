import * as Effect from "effect/Effect"
import type { Circumstances } from "../../domain/attention/explain.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import type { Query } from "../db/query.ts"
import { readMotorView } from "../motor/view.ts"
import { readSuspendedSources } from "../snapshot.ts"
import { readCancellations } from "../waves/cancellations.ts"
import { dependenciesElsewhere } from "../waves/stories.ts"
import { readConditions } from "./conditions.ts"

/** All that it takes to say why a wave's stories are not moving. */
export const readCircumstances = (wave: Wave): Query<Circumstances> =>
  Effect.all({
    wave: Effect.succeed(wave),
    elsewhere: dependenciesElsewhere(wave.stories),
    cancellations: readCancellations(wave.id),
    conditions: readConditions,
    suspensions: readSuspendedSources,
    motor: readMotorView([wave]),
  })
