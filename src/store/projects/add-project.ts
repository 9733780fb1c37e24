import { accessSync, chmodSync, constants, statSync } from "node:fs"
import { dirname } from "node:path"
import { isDeepStrictEqual } from "node:util"
import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../../domain/errors.ts"
import { entryAsYaml, holdsNoProject, type WrittenEntry, withEntry } from "../../domain/projects/add-entry.ts"
import type { DeclaredProject } from "../../domain/projects/projects.ts"
import { ensureDirectory, onFile, readBytesIfExists, writeAtomically } from "../../system/files.ts"
import { holdLock } from "../../system/flock.ts"
import { resolveLinks } from "../../system/links.ts"
import { Projects, type ProjectsBySlug } from "./projects.ts"

type Stored<A> = Effect.Effect<A, OrqError, Projects>

/** With its BOM, which is written back. */
const currentText: Stored<string> = Effect.flatMap(Projects, ({ file }) =>
  Effect.map(readBytesIfExists(file), (bytes) => bytes?.toString() ?? ""),
)

const projectsIn = (text: string): Stored<ProjectsBySlug> =>
  Effect.flatMap(Projects, ({ parse }) => parse(text.replace(/^\uFEFF/, "")))

/** Unlike `Projects.all`, it takes a missing or still empty file for one with no projects. */
export const projectsSoFar: Stored<ProjectsBySlug> = Effect.flatMap(currentText, (text) =>
  holdsNoProject(text) ? Effect.succeed<ProjectsBySlug>(new Map()) : projectsIn(text),
)

/** The file's text with the entry, and the project that the entry declares there. Nothing is written. */
export const planProject = (
  slug: string,
  entry: WrittenEntry,
): Stored<{ readonly text: string; readonly project: DeclaredProject }> =>
  Effect.gen(function* () {
    const before = yield* projectsSoFar
    const text = withEntry(yield* currentText, slug, entry)
    const after = yield* projectsIn(text)
    const project = after.get(slug)
    if (project && [...before].every(([name, each]) => isDeepStrictEqual(after.get(name), each)))
      return { text, project }
    const message = `não foi possível acrescentar ${slug} a ${(yield* Projects).file} sem mudar o resto`
    return yield* problem("projetos_invalido", message, `acrescente à mão: ${entryAsYaml(slug, entry)}`)
  })

/** Writes through a link, and keeps the file's mode. `lock` excludes another command that adds a project. */
export const addProject = (slug: string, entry: WrittenEntry, lock: string): Stored<void> =>
  Effect.gen(function* () {
    const target = resolveLinks((yield* Projects).file)
    const onBusy = (): OrqError => problem("arquivo_inacessivel", `outro processo está gravando ${target}`)
    yield* holdLock(lock, { wait: "15 seconds", onBusy })
    const { text } = yield* planProject(slug, entry)
    const mode = yield* onFile(target, () => {
      const stats = statSync(target, { throwIfNoEntry: false })
      // A rename would replace even a file that its owner has protected.
      if (stats) accessSync(target, constants.W_OK)
      return (stats?.mode ?? 0o600) & 0o777
    })
    yield* ensureDirectory(dirname(target))
    yield* writeAtomically(target, text, mode)
    yield* onFile(target, () => chmodSync(target, mode))
  }).pipe(Effect.scoped)
