import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { motorServices } from "../../../controllers/motor/services.ts"
import { clients } from "../../../controllers/projects/propose.ts"
import { type SetUp, setUpProject } from "../../../controllers/projects/set-up.ts"
import { problem } from "../../../domain/errors.ts"
import { entryAsYaml } from "../../../domain/projects/add-entry.ts"
import { CheckItem, describeRefused } from "../../../domain/projects/check-item.ts"
import { key } from "../../../domain/schema.ts"
import { Projects } from "../../../store/projects/projects.ts"
import { Stdio } from "../../../system/stdio.ts"
import { command } from "../../kit/command.ts"
import { type Doc, toned } from "../../kit/doc.ts"
import { flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"
import { checkTable } from "./check-view.ts"
import { silentDialog, terminalDialog } from "./dialog.ts"

const Report = Schema.Struct({
  slug: key("projeto", Schema.String),
  file: key("arquivo", Schema.String),
  added: key("adicionado", Schema.Boolean),
  entry: key("entrada", Schema.Unknown),
  items: key("itens", Schema.Array(CheckItem)),
  next: key("proximo", Schema.String),
})

const view = ({ slug, entry, items, next }: SetUp, file: string): Doc => [
  checkTable(items),
  "",
  [toned("bold", slug), entry ? " foi acrescentado a " : " já estava em ", file],
  ...(entry ? entryAsYaml(slug, entry).split("\n") : [""]),
  ...(items.every(({ ok }) => ok) ? [next.advice, "", ...next.command.split("\n")] : []),
]

export const start = command({
  summary: "Descobre como um clone se instala e se testa, experimenta, e o acrescenta ao projetos.yaml.",
  details:
    "Roda preparar e verificar num worktree temporário, e termina com o comando que entrega a primeira US. " +
    "Um clone que já está no arquivo é só experimentado. Sai com 3 se algo falhou.",
  example: "orq iniciar --sim",
  input: {
    repo: flag("repo", Value.path, "o clone (padrão: o da pasta atual)"),
    slug: flag("projeto", Value.project, "o nome do projeto (padrão: o da pasta do clone)"),
    client: flag("agente", Value.oneOf(clients), "o agente (padrão: o primeiro instalado e com login)"),
    yes: toggle("sim", "aceita o que foi descoberto, sem perguntar"),
  },
  services: motorServices,
  run: ({ repo = ".", slug, client, yes }, output) =>
    Effect.gen(function* () {
      if (!yes && !(yield* Stdio).isTerminal("stdin")) {
        return yield* problem("uso", "não há um terminal para as perguntas", "repita com --sim")
      }
      const dialog = yes ? silentDialog(output) : yield* terminalDialog(output)
      const { file } = yield* Projects
      const done = yield* setUpProject({ directory: resolve(repo), slug, client }, dialog)
      const report = {
        ...done,
        file,
        added: done.entry !== undefined,
        entry: done.entry ?? null,
        next: done.next.command,
      }
      yield* output.print(Report, report, () => view(done, file))
      const failures = describeRefused(done.items)
      if (failures) {
        const recovery = `resolva a causa, ou corrija ${done.slug} em ${file}, e rode \`orq iniciar\` de novo`
        return yield* problem("conferencia_falhou", failures, recovery)
      }
    }),
})
