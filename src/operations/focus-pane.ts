import * as Effect from "effect/Effect"
import { Herdr } from "../adapters/herdr/herdr.ts"
import type { OrqError } from "../domain/errors.ts"
import { asProblem } from "../domain/sources/source-failure.ts"

export const focusPane = (paneId: string): Effect.Effect<void, OrqError> =>
  Effect.flatMap(Herdr, (herdr) => herdr.focus(paneId)).pipe(
    Effect.provide(Herdr.Default),
    Effect.mapError(asProblem("foco_falhou")),
  )
