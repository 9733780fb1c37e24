import * as Effect from "effect/Effect"
import type { Choice } from "../controllers/dispatch/claim.ts"
import { type Dispatch, type DispatchOptions, dispatch } from "../controllers/dispatch/dispatch.ts"
import { type Resumption, resume } from "../controllers/dispatch/resume.ts"
import { motorServices } from "../controllers/motor/services.ts"
import { maxInstructionBytes } from "../domain/dispatch/instruction.ts"
import type { OrqError } from "../domain/errors.ts"
import { storableNonEmptyText } from "./storable-text.ts"

const checked = (options: DispatchOptions): Effect.Effect<DispatchOptions, OrqError> =>
  options.instructions === undefined
    ? Effect.succeed(options)
    : Effect.map(storableNonEmptyText(options.instructions, maxInstructionBytes), (instructions) => ({
        ...options,
        instructions,
      }))

/** Gives a story an agent in a Herdr tab. It takes seconds, or as long as the project's `preparar`. */
export const dispatchStory = (choice: Choice, options: DispatchOptions = {}): Effect.Effect<Dispatch, OrqError> =>
  Effect.flatMap(checked(options), (each) => Effect.provide(dispatch(choice, each), motorServices))

/** Dispatches again every story whose agent has died. */
export const resumeStories = (
  waveId: number | undefined,
  options: DispatchOptions = {},
): Effect.Effect<Resumption, OrqError> =>
  Effect.flatMap(checked(options), (each) => Effect.provide(resume(waveId, each), motorServices))
