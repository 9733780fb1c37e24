import * as Effect from "effect/Effect"
import { type OrqError, problem } from "../domain/errors.ts"
import { nearest, quoted } from "../domain/text.ts"
import { Caller } from "../store/caller.ts"
import { BeforeMigration } from "../store/db/migrate.ts"
import { Environment, Settings, type Variables } from "../system/settings.ts"
import { catalog, topics } from "./catalog.ts"
import type { Command } from "./kit/command.ts"
import { type CommandLine, canonicalWords, checkArity, locateCommand, readCommandLine } from "./kit/command-line.ts"
import { type Mode, makeOutput, type Output } from "./kit/output.ts"
import { oneOf } from "./kit/values.ts"

/** A command line that has been understood as far as it can be, and what to do about it. */
export interface Request {
  readonly output: Output
  readonly runsUntilSignal: boolean
  readonly run: Effect.Effect<void, OrqError>
}

const names = [...catalog.keys()]

const unknownCommand = (group: string, word: string): OrqError => {
  const prefix = group === "" ? "" : `${group} `
  const members = names.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length).split(" ")[0])
  const meant = nearest(
    word,
    members.flatMap((member) => member ?? []),
  )
  return problem(
    "uso",
    `comando desconhecido: ${quoted(prefix + word)}`,
    meant && `você quis dizer \`orq ${prefix}${meant}\`?`,
  )
}

const findMistake = (name: string, command: Command | undefined, line: CommandLine): OrqError | undefined => {
  const [word] = line.positionals
  const isGroup = command === undefined || names.some((other) => other.startsWith(`${name} `))
  if (isGroup && word !== undefined) return unknownCommand(name, word)
  return line.mistake ?? (command && checkArity(line, command.specs))
}

const execute = (command: Command, line: CommandLine, output: Output, env: Variables): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const coordinatorFlag = line.flags.get("coord")?.[0]?.trim() || undefined
    const name = coordinatorFlag ?? (yield* Settings).value("ORQ_COORD")?.trim()
    yield* command.execute(canonicalWords(line, command.specs), { ...output, coordinatorFlag }).pipe(
      Effect.provideService(Caller, { name, paneId: env.HERDR_PANE_ID }),
      Effect.provideService(BeforeMigration, (track, next) =>
        Effect.promise(() => import("../install/migration-warning.ts")).pipe(
          Effect.flatMap(({ migrationWarnings }) => migrationWarnings(track, next)),
          Effect.flatMap((warnings) => output.note(warnings.map((warning) => ["aviso: ", warning]))),
        ),
      ),
    )
  }).pipe(Effect.provide(Settings.Default))

const showHelp = (name: string, command: Command | undefined, output: Output): Effect.Effect<void> =>
  Effect.promise(() => import("./kit/help.ts")).pipe(
    Effect.flatMap(({ helpFor }) => helpFor(name, command, topics)),
    Effect.flatMap(output.printText),
  )

const withoutAliases = ([first, ...rest]: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (first === undefined) return []
  return first === "help" ? [...rest, "--help"] : [first === "--version" ? "version" : first, ...rest]
}

export const understand = (argv: ReadonlyArray<string>): Effect.Effect<Request> =>
  Effect.gen(function* () {
    const env = yield* Environment
    const { name, rest } = locateCommand(withoutAliases(argv), names)
    const load = catalog.get(name)
    const command = load && (yield* Effect.promise(load))
    const line = readCommandLine(rest, command?.specs ?? [])
    const mode = oneOf<Mode>(["json", "text"]).parse(
      line.flags.get("output")?.[0] || (process.stdout.isTTY ? "text" : "json"),
    )
    const output = makeOutput(mode._tag === "Right" ? mode.right : "text", env)

    const run = Effect.gen(function* () {
      if (line.flags.has("help") && (command || line.positionals.length === 0))
        return yield* showHelp(name, command, output)
      yield* Effect.mapError(mode, ({ message, recovery }) => problem("uso", `--output: ${message}`, recovery))
      const mistake = findMistake(name, command, line)
      if (mistake) return yield* mistake
      yield* command ? execute(command, line, output, env) : showHelp(name, command, output)
    }).pipe(
      Effect.mapError((error) =>
        error.code === "uso" && !error.recovery
          ? problem("uso", error.message, `veja \`${["orq", name, "--help"].filter(Boolean).join(" ")}\``)
          : error,
      ),
    )
    return { output, runsUntilSignal: command?.runsUntilSignal ?? false, run }
  })
