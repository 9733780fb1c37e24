import type * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Forge } from "../../adapters/forge/forge.ts"
import { Git } from "../../adapters/git/git.ts"
import { Herdr } from "../../adapters/herdr/herdr.ts"
import type { ReconcileError } from "../../reconcile/controller.ts"
import { Conditions } from "../../store/attention/conditions.ts"
import { Database } from "../../store/db/database.ts"
import { Projects } from "../../store/projects/projects.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import { Settings } from "../../system/settings.ts"
import { Tools } from "../../system/tools.ts"

export const cleanupServices = Layer.mergeAll(
  Settings.Default,
  Tools.Default,
  Database.Default,
  Conditions.Default,
  Suspensions.Default,
  Herdr.Default,
  Forge.Default,
  Git.Default,
  Projects.Default,
)
export type CleanupServices = Layer.Layer.Success<typeof cleanupServices>

export type Cleaning<A, E = ReconcileError> = Effect.Effect<A, E, CleanupServices>
