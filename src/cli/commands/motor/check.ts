import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { motorServices } from "../../../controllers/motor/services.ts"
import { inspectProject } from "../../../controllers/projects/inspect.ts"
import { problem } from "../../../domain/errors.ts"
import { CheckItem, describeRefused } from "../../../domain/projects/check-item.ts"
import { key } from "../../../domain/schema.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { command } from "../../kit/command.ts"
import { toned } from "../../kit/doc.ts"
import { optionalArgument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { checkTable } from "../projeto/check-view.ts"

const Report = Schema.Struct({
  items: key("itens", Schema.Array(Schema.Struct({ ...CheckItem.fields, project: key("projeto", Schema.String) }))),
})

export const check = command({
  summary: "Confere o que faria uma US falhar depois de o agente ser pago.",
  details:
    "O agente e o seu login, a assinatura e a mensagem dos commits, a forja, o tracker e as sobras de branches. " +
    "Roda preparar num worktree temporário, e não chama nenhum modelo. Sai com 3 se algo falhou.",
  example: "orq motor conferir loja",
  input: { slug: optionalArgument("projeto", Value.project, "o projeto (padrão: todos)") },
  services: motorServices,
  run: ({ slug }, { print }) =>
    Effect.gen(function* () {
      const { get, atLeastOne } = yield* Projects
      const projects = slug ? [yield* get(slug)] : [...(yield* atLeastOne).values()]
      const groups = yield* Effect.forEach(projects, (project) =>
        Effect.map(inspectProject(project), (found) => ({ project: project.slug, found })),
      )
      const items = groups.flatMap(({ project, found }) => found.map((item) => ({ ...item, project })))
      yield* print(Report, { items }, () =>
        groups.flatMap(({ project, found }) => [toned("bold", project), checkTable(found)]),
      )
      const failures = describeRefused(items.map((item) => ({ ...item, name: `${item.project}, ${item.name}` })))
      if (failures) return yield* problem("conferencia_falhou", failures)
    }),
})
