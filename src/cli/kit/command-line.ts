// The normaliser. @effect/cli misreads a flag in an unexpected place or form, and takes a mistyped one for an argument.
import { type OrqError, problem } from "../../domain/errors.ts"
import { nearest, quoted } from "../../domain/text.ts"
import type { Redactor } from "../../system/redactor.ts"
import type { ParameterInfo } from "./parameters.ts"
import { quote } from "./parser.ts"

const globalFlag = (name: string, placeholder: string | undefined, help: string, short?: string): ParameterInfo => ({
  kind: "flag",
  name,
  help,
  short,
  value: placeholder === undefined ? undefined : { placeholder },
})

export const globalFlags: ReadonlyArray<ParameterInfo> = [
  globalFlag("output", "json|text", "formato da saída (padrão: texto num terminal, JSON fora dele)"),
  globalFlag("coord", "<nome>", "coordenador corrente (padrão: $ORQ_COORD, ou o registrado neste pane)"),
  globalFlag("help", undefined, "mostra esta ajuda", "h"),
]

/** Flags that may come before the command's last word. */
const earlyFlags = ["--output", "--coord", "--config"]

/** A word with a space in its would-be name is text, such as `- primeiro item`. */
const looksLikeFlag = (word: string): boolean => /^-[^\s=]+(=|$)/.test(word)

/** Takes from the line the longest run of words that names a command or a group of them. */
export const locateCommand = (
  argv: ReadonlyArray<string>,
  names: ReadonlyArray<string>,
): { readonly name: string; readonly rest: ReadonlyArray<string> } => {
  let name = ""
  const rest = [...argv]
  for (let index = 0; index < rest.length && rest[index] !== "--"; ) {
    const word = rest[index] ?? ""
    const longer = name === "" ? word : `${name} ${word}`
    if (looksLikeFlag(word)) index += earlyFlags.includes(word) ? 2 : 1
    else if (word.includes(" ") || !names.some((known) => `${known} `.startsWith(`${longer} `))) break
    else {
      name = longer
      rest.splice(index, 1)
    }
  }
  return { name, rest }
}

export interface CommandLine {
  readonly flags: ReadonlyMap<string, ReadonlyArray<string>>
  readonly positionals: ReadonlyArray<string>
  /** The first mistake. Reading goes on past it, so that `--output` and `--help` still count. */
  readonly mistake: OrqError | undefined
}

const unknownFlag = (typed: string, known: ReadonlyArray<ParameterInfo>): OrqError => {
  const visible = known.filter(({ hidden }) => !hidden).map(({ name }) => name)
  const meant = nearest(typed.replace(/^-+/, ""), visible)
  const recovery = meant && `você quis dizer --${meant}?`
  return problem("uso", `flag desconhecida: ${quoted(typed)}`, recovery ?? "um texto que começa com - vai depois de --")
}

/** Flags go anywhere, as `--f v` or `--f=v`, until a `--`. The last value of a flag that does not repeat wins. */
export const readCommandLine = (words: ReadonlyArray<string>, specs: ReadonlyArray<ParameterInfo>): CommandLine => {
  const known = [...specs.filter(({ kind }) => kind === "flag"), ...globalFlags]
  const specOf = (typed: string): ParameterInfo | undefined =>
    known.find(({ name, short }) => typed === `--${name}` || (short !== undefined && typed === `-${short}`))
  const flags = new Map<string, Array<string>>()
  const positionals: Array<string> = []
  const mistakes: Array<OrqError> = []
  const pending = words.toReversed()
  let collector = positionals

  for (let word = pending.pop(); word !== undefined && word !== "--"; word = pending.pop()) {
    if (!looksLikeFlag(word)) {
      collector.push(word)
      continue
    }
    const [, typed = "", inline] = /^([^=]*)(?:=(.*))?$/s.exec(word) ?? []
    const spec = specOf(typed)
    const swallowsFlag = !spec?.value?.free && specOf(pending.at(-1) ?? "") !== undefined
    const value = inline ?? (!spec?.value ? "true" : swallowsFlag ? undefined : pending.pop())
    if (spec === undefined) mistakes.push(unknownFlag(typed, known))
    else if (value === undefined) mistakes.push(problem("uso", `falta o valor de ${typed} ${spec.value?.placeholder}`))
    else if (!spec.value && !/^(true|false|1|0)$/.test(value))
      mistakes.push(problem("uso", `--${spec.name}: não leva valor`))
    else {
      const values = [...((spec.repeats && flags.get(spec.name)) || []), value]
      flags.set(spec.name, values)
      collector = spec.greedy ? values : positionals
    }
  }
  return { flags, positionals: [...positionals, ...pending.toReversed()], mistake: mistakes[0] }
}

/** Masks the secrets in free text, so that no command can store one. The last argument takes any further words. */
export const masked = (line: CommandLine, specs: ReadonlyArray<ParameterInfo>, redact: Redactor): CommandLine => {
  const mask = (spec: ParameterInfo | undefined, word: string): string => (spec?.value?.masked ? redact(word) : word)
  const flagSpec = (name: string): ParameterInfo | undefined =>
    specs.find((spec) => spec.kind === "flag" && spec.name === name)
  const argumentSpecs = specs.filter(({ kind }) => kind === "argument")
  return {
    ...line,
    flags: new Map(Array.from(line.flags, ([name, words]) => [name, words.map((word) => mask(flagSpec(name), word))])),
    positionals: line.positionals.map((word, index) => mask(argumentSpecs[index] ?? argumentSpecs.at(-1), word)),
  }
}

/** The line in the one shape that the library always reads rightly: each flag with its value, `--`, the arguments. */
export const normalised = (
  { flags, positionals }: CommandLine,
  specs: ReadonlyArray<ParameterInfo>,
): ReadonlyArray<string> => [
  ...specs
    .filter(({ kind }) => kind === "flag")
    .flatMap(({ name, value }) => (flags.get(name) ?? []).flatMap((word) => [`--${name}`, value ? quote(word) : word])),
  "--",
  ...positionals.map(quote),
]
