import * as Descriptor from "@effect/cli/CommandDescriptor"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { catalog } from "../../catalog.ts"
import { type Command, command } from "../../kit/command.ts"
import { argument } from "../../kit/parameters.ts"
import * as Value from "../../kit/values.ts"

const generators = {
  bash: Descriptor.getBashCompletions,
  zsh: Descriptor.getZshCompletions,
  fish: Descriptor.getFishCompletions,
}

/** The command or group that these words name, with everything under it. */
const treeAt = (words: ReadonlyArray<string>, commands: ReadonlyMap<string, Command>): Descriptor.Command<unknown> => {
  const name = words.at(-1) ?? "orq"
  const own = commands.get(words.join(" "))?.descriptor(name) ?? Descriptor.make(name)
  const following = Array.from(commands.keys(), (key) => key.split(" "))
    .filter((path) => words.every((word, index) => path[index] === word))
    .flatMap((path) => path[words.length] ?? [])
  const [first, ...others] = Arr.dedupe(following).map((word) => [word, treeAt([...words, word], commands)] as const)
  return first ? Descriptor.withSubcommands(own, [first, ...others]) : own
}

export const completion: Command = command({
  summary: "Imprime o script de autocompletar do shell.",
  example: "orq completion bash",
  input: { shell: argument("shell", Value.oneOf(["bash", "zsh", "fish"]), "o shell") },
  services: Layer.empty,
  run: ({ shell }, { printRaw }) =>
    Effect.gen(function* () {
      const commands = yield* Effect.forEach(catalog, ([name, load]) =>
        Effect.map(Effect.promise(load), (loaded) => [name, loaded] as const),
      )
      const script = yield* generators[shell](treeAt([], new Map(commands)), "orq")
      yield* printRaw(`${script.join("\n")}\n`)
    }),
})
