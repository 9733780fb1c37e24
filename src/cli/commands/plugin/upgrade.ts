import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Git } from "../../../adapters/git/git.ts"
import { Herdr } from "../../../adapters/herdr/herdr.ts"
import { problem } from "../../../domain/errors.ts"
import { parseRef, short, shortfalls, UpgradeReport } from "../../../domain/plugin/upgrade.ts"
import { Progress } from "../../../install/upgrade/progress.ts"
import { upgrade } from "../../../install/upgrade/upgrade.ts"
import { Tools } from "../../../system/tools.ts"
import { command } from "../../kit/command.ts"
import { type Doc, table, toned, warning } from "../../kit/doc.ts"
import { flagOr } from "../../kit/parameters.ts"

const tones = { ok: "green", pulado: "dim", falhou: "red" } as const

const view = ({ ok, steps, reference, laggards, tuis, warnings = [] }: UpgradeReport): Doc => [
  table(
    undefined,
    steps.map(({ name, state, detail }) => [toned(tones[state], state), name, detail]),
  ),
  ...laggards.map(({ who, reason }) => [toned("red", "atrasado"), ": ", who, " ", reason]),
  ...warnings.map(warning),
  tuis.length > 0 &&
    `TUIs na versão antiga (pid ${tuis.map(({ pid }) => pid).join(", ")}): feche-os e rode \`orq central abrir\``,
  ok && reference && `tudo em ${short(reference)}`,
]

export const upgradeAll = command({
  summary: "Atualiza o pacote npm e o plugin, reinicia o daemon e confere que todos estão no mesmo commit.",
  details: "A origem é o repositório de onde este orq foi construído, ou $ORQ_ORIGEM. Repetido, só faz o que falta.",
  example: "orq upgrade --ref main",
  input: { ref: flagOr("ref", { placeholder: "<ref>", parse: parseRef }, "main", "branch, tag ou commit inteiro") },
  services: Layer.mergeAll(Tools.Default, Herdr.Default, Git.Default),
  run: ({ ref }, { mode, note, print }) =>
    Effect.gen(function* () {
      const report = yield* Effect.provideService(upgrade(ref), Progress, (line) =>
        mode === "text" ? note([line]) : Effect.void,
      )
      yield* print(UpgradeReport, report, view)
      if (!report.ok) yield* problem("upgrade_incompleto", shortfalls(report).join("; "))
    }),
})
