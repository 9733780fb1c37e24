import * as Descriptor from "@effect/cli/CommandDescriptor"
import * as Options from "@effect/cli/Options"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { type Command, catalogOf, command } from "../../kit/command.ts"
import { globalFlags } from "../../kit/command-line.ts"
import { argument, type ParameterInfo } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const generators = {
  bash: Descriptor.getBashCompletions,
  zsh: Descriptor.getZshCompletions,
  fish: Descriptor.getFishCompletions,
}

const optionOf = ({ name, help, value }: ParameterInfo): Options.Options<unknown> => {
  const choices = value?.placeholder.split("|") ?? []
  const valued = choices.length > 1 ? Options.choice(name, choices) : Options.text(name)
  return Options.withDescription<unknown>(value ? valued : Options.boolean(name), help)
}

const describe = (name: string, leaf: Command | undefined): Descriptor.Command<unknown> => {
  const flags = [...(leaf?.specs ?? []), ...globalFlags].filter(
    ({ kind, hidden, name }) => kind === "flag" && !hidden && name !== "help",
  )
  return Descriptor.withDescription(Descriptor.make(name, Options.all(flags.map(optionOf))), leaf?.summary ?? "")
}

/** The command or group that these words name, with everything under it. */
const treeAt = (words: ReadonlyArray<string>, commands: ReadonlyMap<string, Command>): Descriptor.Command<unknown> => {
  const own = describe(words.at(-1) ?? "orq", commands.get(words.join(" ")))
  const following = Array.from(commands.keys(), (key) => key.split(" "))
    .filter((path) => words.every((word, index) => path[index] === word))
    .flatMap((path) => path[words.length] ?? [])
  const [first, ...others] = Arr.dedupe(following).map((word) => [word, treeAt([...words, word], commands)] as const)
  return first ? Descriptor.withSubcommands(own, [first, ...others]) : own
}

/**
 * The library advertises built-in flags that orq does not have, describes `--help` in English, and for bash writes
 * choices with commas and patterns that never match below the first level.
 */
const corrected = (line: string): ReadonlyArray<string> => {
  const foreign = /(?:--|-l )(?:completions|log-level|wizard|version)\b/
  if (/^\s*(complete|')/.test(line) && foreign.test(line)) return []
  return [
    line
      .replace(new RegExp(` ${foreign.source}`, "g"), "")
      .replace("Show the help documentation for a command.", "mostra a ajuda")
      .replace(/^(\s+orq),(\w+),/, "$1__$2,")
      .replace(/compgen -W "[\w,-]+"/, (choices) => choices.replaceAll(",", " ")),
  ]
}

export const completion = command({
  summary: "Imprime o script de autocompletar do shell.",
  example: "orq completion bash",
  input: { shell: argument("shell", Value.oneOf(["bash", "zsh", "fish"]), "o shell") },
  services: Layer.empty,
  run: ({ shell }, { printRaw, topics }) =>
    Effect.gen(function* () {
      const commands = yield* Effect.forEach(catalogOf(topics), ([name, load]) =>
        Effect.map(Effect.promise(load), (loaded) => [name, loaded] as const),
      )
      const script = yield* generators[shell](treeAt([], new Map(commands)), "orq")
      yield* printRaw(`${script.flatMap(corrected).join("\n")}\n`)
    }),
})
