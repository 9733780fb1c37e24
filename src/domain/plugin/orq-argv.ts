/** A command line that runs an orq: this program, as a script under Node, or the Go one, as its own executable. */
export interface OrqArgv {
  /** As it was typed. Undefined for the Go orq. */
  readonly script: string | undefined
  readonly args: ReadonlyArray<string>
}

const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1)

/** Undefined for any other program. */
export const readOrqArgv = (executable: string, [, ...words]: ReadonlyArray<string>): OrqArgv | undefined => {
  if (baseName(executable).startsWith("orq")) return { script: undefined, args: words }
  const position = words.findIndex((word) => !word.startsWith("-"))
  const script = words[position] ?? ""
  const isOurs = baseName(executable).startsWith("node") && ["orq", "orq.cjs"].includes(baseName(script))
  return isOurs ? { script, args: words.slice(position + 1) } : undefined
}

const globalFlagsWithValue = ["--output", "--coord"]

/** Whether these are the command's first words, wherever the global flags were put. */
export const runsCommand = ({ args }: OrqArgv, command: ReadonlyArray<string>): boolean => {
  const words = args.filter(
    (word, index) => !word.startsWith("-") && !globalFlagsWithValue.includes(args[index - 1] ?? ""),
  )
  return command.every((word, index) => words[index] === word)
}

/** The last value given as `--name value` or `--name=value`. */
export const flagValue = ({ args }: OrqArgv, name: string): string | undefined =>
  args
    .map((word, index) => (word === `--${name}` ? args[index + 1] : word.split(`--${name}=`)[1]))
    .findLast((value) => value !== undefined)
