import type * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents } from "../../adapters/agents/agents.ts"
import type { ActionError } from "../../domain/motor/failures.ts"
import { controllerServices } from "../services.ts"

/** Everything that the motor may use. */
export const motorServices = Layer.provideMerge(Agents.DefaultWithoutDependencies, controllerServices)
export type MotorServices = Layer.Layer.Success<typeof motorServices>

/** One of the motor's actions, or a part of one. */
export type Task<A> = Effect.Effect<A, ActionError, MotorServices>
