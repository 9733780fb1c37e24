import * as Effect from "effect/Effect"
import { Forge } from "../../adapters/forge/forge.ts"
import type { ResolvedProject } from "../../domain/deliveries/remote.ts"
import type { OrqError } from "../../domain/errors.ts"
import { type DeclaredProject, forgeToolOf } from "../../domain/projects/projects.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { type GuardOptions, Suspensions } from "../../store/sources/suspensions.ts"

/** Where the project's MRs go; undefined if its remote is no forge's. A suspended forge is not asked. */
export const forgeProjectFor = (
  project: DeclaredProject,
  options: GuardOptions,
): Effect.Effect<ResolvedProject | undefined, SourceFailure | OrqError, Forge | Suspensions> =>
  Effect.gen(function* () {
    const forge = yield* Forge
    const clone = { repo: project.repo, remote: project.remote, tool: forgeToolOf(project) }
    const host = yield* forge.locate(clone)
    return host && (yield* (yield* Suspensions).guard(host, options)(forge.resolveProject(clone)))
  })
