import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Herdr } from "../../../adapters/herdr/herdr.ts"
import { centralName, convergeCentral } from "../../../controllers/central/converge.ts"
import { CentralReport, type PaneReport } from "../../../domain/herdr/central.ts"
import { Database } from "../../../store/db/database.ts"
import { Settings } from "../../../system/settings.ts"
import { command } from "../../kit/command.ts"
import { type Doc, separated, type Tone, table, toned, warning } from "../../kit/doc.ts"
import { flag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const tones: Record<PaneReport["action"], Tone> = {
  criado: "green",
  relancado: "green",
  mantido: "dim",
  ocupado: "yellow",
  fechado: "magenta",
}

const view = ({ workspace, workspaceId, created, focused, panes, warnings }: CentralReport): Doc => [
  workspaceId === null
    ? ["nenhum coordenador com onda aberta; não há workspace ", workspace]
    : separated(" · ", [toned("bold", workspace), workspaceId, created && "criado", focused && "focado"]),
  table(
    undefined,
    panes.map(({ coordinator, paneId, action, detail }) => [coordinator, paneId, toned(tones[action], action), detail]),
    "  ",
  ),
  ...warnings.map(warning),
]

export const open = command({
  summary: "Deixa no workspace Central um TUI por coordenador com onda aberta, em grade.",
  details: "Pode ser repetido: não reinicia nenhum processo nem mexe em panes que não são do orq.",
  example: "orq central abrir --sem-foco",
  input: {
    name: flag("nome", Value.label, "rótulo do workspace; sem ele, ORQ_CENTRAL_NOME ou Central"),
    keepFocus: toggle("sem-foco", "não leva o foco para o workspace"),
  },
  services: Layer.merge(Database.Default, Herdr.Default),
  run: ({ name, keepFocus }, { print }) =>
    Effect.gen(function* () {
      const request = { name: name ?? centralName(yield* Settings), focus: !keepFocus, unattended: false }
      yield* print(CentralReport, yield* convergeCentral(request), view)
    }),
})
