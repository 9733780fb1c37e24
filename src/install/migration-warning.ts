import * as Effect from "effect/Effect"
import type { TrackState } from "../domain/migration.ts"
import type { TrackName } from "../store/db/tracks.ts"

/** What to tell the person about other installed copies, before the database moves to `next`. */
export const migrationWarnings = (_track: TrackName, _next: TrackState): Effect.Effect<ReadonlyArray<string>> =>
  Effect.succeed([])
