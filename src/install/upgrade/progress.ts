import * as Context from "effect/Context"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { formatDuration } from "../../domain/time.ts"

/** Shows one line to whoever is waiting. */
export class Progress extends Context.Tag("Progress")<Progress, (line: string) => Effect.Effect<void>>() {}

const heartbeat = Duration.seconds(15)

/** Says what is starting, and keeps saying it for as long as it takes. */
export const announced = <A, E, R>(doing: string, work: Effect.Effect<A, E, R>): Effect.Effect<A, E, R | Progress> =>
  Effect.gen(function* () {
    const say = yield* Progress
    const beat = (count: number): Effect.Effect<never> =>
      say(`  ainda ${doing} (${formatDuration(Duration.times(heartbeat, count))})`).pipe(
        Effect.delay(heartbeat),
        Effect.flatMap(() => beat(count + 1)),
      )
    yield* say(`${doing}…`)
    return yield* Effect.scoped(Effect.zipRight(Effect.forkScoped(beat(1)), work))
  })
