import * as Effect from "effect/Effect"
import { motorServices } from "../../../controllers/motor/services.ts"
import { inspectProject } from "../../../controllers/projects/inspect.ts"
import { fault, fine, type Item } from "../../../install/doctor/item.ts"
import { Projects } from "../../../store/projects/projects.ts"

/** The checks of `orq motor conferir`. Without `projetos.yaml` there are none. */
export const projectItems: Effect.Effect<ReadonlyArray<Item>> = Effect.gen(function* () {
  const projects = [...(yield* (yield* Projects).all).values()]
  if (projects.length === 0) return []
  const groups = Effect.forEach(projects, (project) =>
    Effect.map(inspectProject(project), (items) =>
      items.map(({ name, ok, message }) => {
        const title = `projeto ${project.slug}: ${name}`
        return ok
          ? fine(title, message)
          : fault(title, message, `resolva e rode \`orq motor conferir ${project.slug}\``)
      }),
    ),
  )
  return (yield* Effect.provide(groups, motorServices)).flat()
}).pipe(
  Effect.provide(Projects.Default),
  Effect.catchAll(({ message, recovery = "resolva a causa e repita" }) =>
    Effect.succeed([fault("projetos", message, recovery)]),
  ),
)
