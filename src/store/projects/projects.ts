import { dirname, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { type OrqError, type Parsed, problem } from "../../domain/errors.ts"
import { type DeclaredProject, parseProjects } from "../../domain/projects/projects.ts"
import { readTextIfExists } from "../../system/files.ts"
import { withHome } from "../../system/home.ts"
import { Settings } from "../../system/settings.ts"

export type ProjectsBySlug = ReadonlyMap<string, DeclaredProject>

/** `projetos.yaml`, read afresh on every use, so that an edit needs no restart. */
export class Projects extends Effect.Service<Projects>()("Projects", {
  effect: Effect.map(Settings, ({ value, configDir = ".", home }) => {
    const named = value("ORQ_PROJETOS")
    const file = named ?? resolve(configDir, "projetos.yaml")
    const locate = (path: string): string => resolve(dirname(file), withHome(path, home))
    const parse = (text: string): Parsed<ProjectsBySlug> => parseProjects(file, text, locate)
    let last: { readonly text: string; readonly parsed: Parsed<ProjectsBySlug> } | undefined

    /** Having no file is having no projects, unless the file was asked for by name. */
    const all: Effect.Effect<ProjectsBySlug, OrqError> = Effect.flatMap(readTextIfExists(file), (text) => {
      if (text === undefined) {
        return named
          ? problem("projetos_invalido", `${file}: não existe`, "confira ORQ_PROJETOS")
          : Effect.succeed<ProjectsBySlug>(new Map())
      }
      if (last?.text !== text) last = { text, parsed: parse(text) }
      return last.parsed
    })

    const atLeastOne: Effect.Effect<ProjectsBySlug, OrqError> = Effect.filterOrFail(
      all,
      (projects) => projects.size > 0,
      () => problem("projeto_nao_configurado", `nenhum projeto está declarado em ${file}`),
    )

    const get = (slug: string): Effect.Effect<DeclaredProject, OrqError> =>
      Effect.flatMap(atLeastOne, (projects) => {
        const project = projects.get(slug)
        return project
          ? Effect.succeed(project)
          : problem("projeto_nao_configurado", `o projeto ${slug} não está em ${file}`)
      })

    return { file, parse, all, atLeastOne, get }
  }),
  dependencies: [Settings.Default],
}) {}
