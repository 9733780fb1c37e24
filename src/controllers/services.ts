import type * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Forge } from "../adapters/forge/forge.ts"
import { DefaultBranches } from "../adapters/git/default-branch.ts"
import { Git } from "../adapters/git/git.ts"
import { Herdr } from "../adapters/herdr/herdr.ts"
import { Secrets } from "../adapters/secrets.ts"
import { Trackers } from "../adapters/trackers/trackers.ts"
import type { OrqError } from "../domain/errors.ts"
import type { Controller } from "../reconcile/controller.ts"
import { Conditions } from "../store/attention/conditions.ts"
import { Changes } from "../store/db/changes.ts"
import { Database } from "../store/db/database.ts"
import { Projects } from "../store/projects/projects.ts"
import { Suspensions } from "../store/sources/suspensions.ts"
import { Settings } from "../system/settings.ts"
import { Tools } from "../system/tools.ts"
import type { Pace } from "./pace.ts"

/** What it takes to reach a project's tracker. One `Secrets` serves the process, so that each is read once. */
const projectServices = Trackers.Default.pipe(
  Layer.provideMerge(Secrets.DefaultWithoutDependencies),
  Layer.merge(Projects.DefaultWithoutDependencies),
  Layer.merge(DefaultBranches.DefaultWithoutDependencies),
)

/** Everything that controllers may use. */
export const controllerServices = Layer.mergeAll(
  Settings.Default,
  Tools.Default,
  Database.Default,
  Changes.Default,
  Conditions.Default,
  Suspensions.Default,
  Herdr.Default,
  Forge.Default,
  Git.Default,
).pipe((base) => Layer.provideMerge(projectServices, base))
export type ControllerServices = Layer.Layer.Success<typeof controllerServices>

export type MakeController<Key extends string = string> = (
  pace: Pace,
) => Effect.Effect<Controller<Key>, OrqError, ControllerServices>
