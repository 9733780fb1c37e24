import * as Effect from "effect/Effect"
import type { Trigger } from "../../domain/cleanup/facts.ts"
import type { ForgeProject } from "../../domain/deliveries/merge-request.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Projects } from "../../store/projects/projects.ts"
import { Suspensions } from "../../store/sources/suspensions.ts"
import type { Cleaning } from "./services.ts"

/** Makes the call unless the host is suspended. A person who has just logged in need not wait for that to end. */
export const guarded = <A>(
  project: ForgeProject,
  trigger: Trigger,
  call: Effect.Effect<A, SourceFailure>,
): Cleaning<A> => Effect.flatMap(Suspensions, ({ guard }) => guard(project, { force: trigger !== "daemon" })(call))

/** What `projetos.yaml` says about how to treat a forge. A file that cannot be read declares nothing. */
export const declaredProjects: Cleaning<ReadonlyMap<string, DeclaredProject>, never> = Effect.orElseSucceed(
  Effect.flatMap(Projects, ({ all }) => all),
  () => new Map(),
)
