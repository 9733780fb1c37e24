import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import type { OrqError } from "../../../domain/errors.ts"
import { maxYamlBytes } from "../../../domain/parsing/yaml.ts"
import { excerpt, plural, quoted } from "../../../domain/text.ts"
import { Change } from "../../../domain/waves/diff.ts"
import { asYaml } from "../../../domain/waves/export.ts"
import { readWaveFile } from "../../../domain/waves/file.ts"
import { Database, read, write } from "../../../store/db/database.ts"
import { applyPlan, exportWaves, planFile } from "../../../store/waves/files.ts"
import { readBounded } from "../../../system/bounded-input.ts"
import { decodeText, fileProblem } from "../../../system/files.ts"
import { command } from "../../kit/command.ts"
import { type Doc, type Inline, type Tone, toned } from "../../kit/doc.ts"
import { flag, requiredFlag, toggle } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

/** Decoding drops these bytes. */
const byteOrderMark = 3

const readInput = (path: string): Effect.Effect<string, OrqError> =>
  Effect.map(
    readBounded(path, maxYamlBytes + byteOrderMark, (thrown) => fileProblem(path, thrown)),
    decodeText,
  )

const marks: Record<Change["type"], readonly [tone: Tone, mark: string, note?: string]> = {
  "coord.registrar": ["green", "+"],
  "onda.criar": ["green", "+"],
  "onda.alterar": ["yellow", "~"],
  "onda.reordenar": ["yellow", "~", "nova ordem"],
  "us.adicionar": ["green", "+"],
  "us.alterar": ["yellow", "~"],
  "us.cancelar": ["red", "-", "cancelada"],
  "us.retomar": ["green", "+", "retomada"],
}

const shown = (value: unknown): string => excerpt([value ?? []].flat().join(", "), 100) || "(nada)"

const changeView = ({ type, waveId, waveName, story, edits }: Change): ReadonlyArray<Inline> => {
  const [tone, mark, note] = marks[type]
  const wave = waveId === null ? "coordenador" : [`onda ${waveId}`, waveName && [" (", waveName, ")"]]
  return [
    [toned(tone, mark, " ", story ?? wave, note && ` ${note}`), story && toned("dim", "  ", wave)],
    ...Object.entries(edits).map(([name, { de, para }]) => [
      toned("dim", `    ${name}: `),
      mark === "~" && [shown(de), " → "],
      shown(para),
    ]),
  ]
}

const changesView = (changes: ReadonlyArray<Change>, dryRun: boolean): Doc => [
  ...changes.flatMap(changeView),
  changes.length === 0
    ? toned("dim", "nada a mudar")
    : toned("bold", plural(changes.length, "mudança"), dryRun && "; nada foi gravado (--dry-run)"),
]

export const apply = command({
  summary: "Deixa as ondas como um arquivo YAML ou JSON as declara.",
  details: "Nunca muda um status, nem toca em onda que o arquivo não cita. Uma US deixada de fora é cancelada.",
  example: "orq aplicar -f ondas.yaml --dry-run",
  input: {
    path: requiredFlag("arquivo", Value.path, "o arquivo, ou - para a entrada padrão", { short: "f" }),
    dryRun: toggle("dry-run", "só mostra o que mudaria"),
    force: toggle("forcar", "cancela também as US que já começaram"),
  },
  services: Layer.empty,
  run: ({ path, dryRun, force }, { print, coordinatorFlag }) =>
    Effect.gen(function* () {
      const document = yield* readWaveFile({ file: path === "-" ? "stdin" : path, text: yield* readInput(path) })
      const { coordinator = coordinatorFlag } = document.value
      if (coordinatorFlag !== undefined && coordinator !== coordinatorFlag) {
        return yield* document.problemAt(
          ["coordenador"],
          `o arquivo não é de ${quoted(coordinatorFlag)}, dado em --coord`,
        )
      }
      const plan = planFile(document, { force })
      const { changes } = yield* Effect.provide(
        dryRun ? read(plan) : write(Effect.tap(plan, applyPlan)),
        Database.Default,
      )
      yield* print(Schema.Struct({ mudancas: Schema.Array(Change) }), { mudancas: changes }, () =>
        changesView(changes, dryRun),
      )
    }),
})

export const exportFile = command({
  summary: "Imprime as ondas abertas do coordenador como um arquivo para `orq aplicar`.",
  details: "Sai em YAML, mesmo fora de um terminal; --output json dá o mesmo em JSON. As US canceladas ficam de fora.",
  example: "orq exportar --onda 1",
  input: {
    waveId: flag("onda", Value.positive, "só esta onda"),
    // The global flag, read again here because only an explicit `json` should turn a redirected file into JSON.
    format: flag("output", Value.text, "formato da saída", { hidden: true }),
  },
  services: Database.Default,
  run: ({ waveId, format }, { printJson, printRaw }) =>
    Effect.flatMap(read(exportWaves(waveId)), (file) =>
      format === "json" ? printJson(Schema.Unknown, file) : printRaw(asYaml(file)),
    ),
})
