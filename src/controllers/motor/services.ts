import type * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Agents } from "../../adapters/agents/agents.ts"
import { Linear } from "../../adapters/linear.ts"
import { Secrets } from "../../adapters/secrets.ts"
import { Trackers } from "../../adapters/trackers/trackers.ts"
import type { CycleError } from "../../domain/motor/failures.ts"
import { Projects } from "../../store/projects.ts"
import { controllerServices } from "../services.ts"

/** What it takes to reach a project's tracker, on top of the controllers' services. */
export const projectServices = Trackers.DefaultWithoutDependencies.pipe(
  Layer.provide(Linear.DefaultWithoutDependencies),
  Layer.provideMerge(Secrets.DefaultWithoutDependencies),
  Layer.merge(Projects.DefaultWithoutDependencies),
)

/** Everything that the motor may use. */
export const motorServices = Layer.provideMerge(
  Layer.merge(projectServices, Agents.DefaultWithoutDependencies),
  controllerServices,
)
export type MotorServices = Layer.Layer.Success<typeof motorServices>

/** A part of a cycle. */
export type Task<A> = Effect.Effect<A, CycleError, MotorServices>
