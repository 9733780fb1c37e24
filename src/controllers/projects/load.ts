import * as Effect from "effect/Effect"
import { DefaultBranches } from "../../adapters/git/default-branch.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import type { DeclaredProject, Project } from "../../domain/projects/projects.ts"
import { clashWithBase } from "../../domain/projects/templates.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Projects } from "../../store/projects/projects.ts"

/** May ask the remote, so it must not run inside a transaction. */
export const withBase = (project: DeclaredProject): Effect.Effect<Project, OrqError | SourceFailure, DefaultBranches> =>
  Effect.gen(function* () {
    const { slug, repo, remote, declaredBase, branchTemplate } = project
    const base = declaredBase ?? (yield* (yield* DefaultBranches).of(repo, remote))
    const clash = clashWithBase(branchTemplate, slug, base)
    return clash ? yield* problem("projetos_invalido", `${slug}.branch: ${clash}`) : { ...project, base }
  })

/** A project for work in its clone. */
export const loadProject = (
  slug: string,
): Effect.Effect<Project, OrqError | SourceFailure, Projects | DefaultBranches> =>
  Effect.flatMap(Projects, ({ get }) => Effect.flatMap(get(slug), withBase))
