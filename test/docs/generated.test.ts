import { join } from "node:path"
import { expect, test } from "vitest"
import { topics } from "../../src/cli/catalog.ts"
import type { Command } from "../../src/cli/kit/command.ts"
import { globalFlags } from "../../src/cli/kit/command-line.ts"
import { explanation, spelling, usageOf, visibleSpecs } from "../../src/cli/kit/help.ts"
import type { ParameterInfo } from "../../src/cli/kit/parameters.ts"
import { errorTable } from "../../src/domain/errors.ts"
import { root } from "../support/orq.ts"

const prose = (text: string) => text.replace(/`[^`]*`|</g, (match) => (match === "<" ? "&lt;" : match))

const row = (...cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`

const table = (header: string[], rows: string[][]) =>
  rows.length === 0
    ? []
    : [[row(...header), row(...header.map(() => "---")), ...rows.map((cells) => row(...cells))].join("\n")]

const parameters = (specs: ReadonlyArray<ParameterInfo>) =>
  table(
    ["Parameter", "Meaning"],
    specs.map((spec) => [`\`${spelling(spec)}\``, prose(explanation(spec))]),
  )

const section = (name: string, command: Command) => [
  `### \`${usageOf(name, command)}\``,
  prose([command.summary, command.details].filter(Boolean).join(" ")),
  ...parameters(visibleSpecs(command)),
  `\`\`\`text\n${command.example}\n\`\`\``,
]

const exits = { 1: "unexpected", 2: "usage", 3: "the environment stopped the motor", 4: "conflict", 5: "not found" }

const introduction = [
  "# Commands",
  "Generated from the command definitions by `npm run generate`; the descriptions are the program's own help.",
  "Output is JSON unless stdout is a terminal. Flags go anywhere, as `--f v` or `--f=v`, and `--` ends them. " +
    "A repeatable flag also splits on commas. Durations are written like `500ms`, `5s` or `1h30m`.",
  ...parameters(globalFlags),
]

const errors = [
  "## Errors",
  'An error goes to stderr, in JSON as `{"error": {"code", "cause", "recovery"}}` ([schema](../schemas/erro.schema.json)).',
  ...table(
    ["Exit", "Kind", "Codes"],
    Object.entries(exits).map(([exit, kind]) => {
      const codes = Object.entries(errorTable).filter(([, policy]) => policy.exit === Number(exit))
      return [exit, kind, codes.map(([code]) => `\`${code}\``).join(", ")]
    }),
  ),
]

test("the command reference is current", async () => {
  const blocks = [...introduction]
  for (const { title, commands } of topics) {
    blocks.push(`## ${title}`)
    for (const [name, load] of Object.entries(commands)) blocks.push(...section(name, await load()))
  }
  await expect(`${[...blocks, ...errors].join("\n\n")}\n`).toMatchFileSnapshot(join(root, "docs/commands.md"))
})
