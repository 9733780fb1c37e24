import * as Effect from "effect/Effect"
import type { Command, Topic } from "./command.ts"
import { globalFlags } from "./command-line.ts"
import { type Doc, type Inline, section, type Table, table, toned } from "./doc.ts"
import type { ParameterInfo } from "./parameters.ts"

export const spelling = ({ kind, name, short, value, repeats, greedy }: ParameterInfo): string =>
  kind === "argument"
    ? `<${name}>${repeats ? "…" : ""}`
    : `${short ? `-${short}, ` : ""}--${name}${value ? ` ${value.placeholder}` : ""}${greedy ? "…" : ""}`

export const explanation = ({ kind, help, value, fallback, repeats }: ParameterInfo): string => {
  const choices = kind === "argument" && value?.placeholder.includes("|") ? `: ${value.placeholder}` : ""
  return `${help}${choices}${fallback ? ` (padrão: ${fallback})` : ""}${kind === "flag" && repeats ? " (repetível)" : ""}`
}

export const visibleSpecs = ({ specs }: Command): ReadonlyArray<ParameterInfo> => specs.filter(({ hidden }) => !hidden)

export const usageOf = (name: string, command: Command): string => {
  const specs = visibleSpecs(command)
  const positional = specs
    .filter(({ kind }) => kind === "argument")
    .map((spec) => (spec.required ? spelling(spec) : `[${spelling(spec)}]`))
  const flags = specs.filter(({ kind }) => kind === "flag")
  const required = flags.filter((spec) => spec.required).map((spec) => spelling({ ...spec, short: undefined }))
  return ["orq", name, ...positional, ...required, ...(flags.length > required.length ? ["[flags]"] : [])].join(" ")
}

const tableSection = (title: string, rows: Table["rows"]): Doc =>
  section(title, rows.length > 0 ? [table(undefined, rows, "  ")] : [])

const specRows = (specs: ReadonlyArray<ParameterInfo>): ReadonlyArray<ReadonlyArray<Inline>> =>
  specs.map((spec) => [toned("cyan", spelling(spec)), explanation(spec)])

const commandsUnder = (group: string, topics: ReadonlyArray<Topic>): Effect.Effect<Doc> =>
  Effect.map(
    Effect.forEach(topics, ({ title, commands }) => {
      const members = Object.entries(commands).filter(([name]) => group === "" || name.startsWith(`${group} `))
      const rows = Effect.forEach(members, ([name, load]) =>
        Effect.map(Effect.promise(load), ({ summary }) => [toned("cyan", name), summary]),
      )
      return Effect.map(rows, (loaded) => tableSection(title, loaded))
    }),
    (sections) => sections.flat(),
  )

/** Help for a command, for a group of them or, with an empty name, for the program. */
export const helpFor = (name: string, command: Command | undefined, topics: ReadonlyArray<Topic>): Effect.Effect<Doc> =>
  Effect.map(commandsUnder(name, topics), (members): Doc => {
    if (command === undefined) {
      return [
        name === "" && "orq: ondas de US, agentes do Herdr, MRs e pendências numa Central só.",
        [toned("bold", "Uso: "), ["orq", name, "<comando> [flags]"].filter(Boolean).join(" ")],
        ...members,
        ...tableSection("Flags globais", specRows(globalFlags)),
        "",
        "`orq <comando> --help` mostra as flags e um exemplo.",
      ]
    }
    return [
      command.summary,
      ...(command.details?.split("\n") ?? []),
      "",
      [toned("bold", "Uso: "), usageOf(name, command)],
      ...tableSection("Parâmetros", specRows(visibleSpecs(command))),
      ...members,
      ...tableSection("Exemplo", [[command.example]]),
      "",
      toned("dim", "Flags globais: --output json|text, --coord <nome>"),
    ]
  })
