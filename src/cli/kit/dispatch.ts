import * as Effect from "effect/Effect"
import { earlierDatabaseHint } from "../../domain/db/backup.ts"
import type { TrackState } from "../../domain/db/migration.ts"
import { type OrqError, problem } from "../../domain/errors.ts"
import { nearest, quoted } from "../../domain/text.ts"
import { AfterDatabaseLoss, BeforeMigration } from "../../store/db/migrate.ts"
import type { TrackName } from "../../store/db/migration-tracks.ts"
import { Caller } from "../../store/waves/caller.ts"
import { Environment, Settings } from "../../system/settings.ts"
import { Stdio } from "../../system/stdio.ts"
import { type Command, catalogOf, type Topic } from "./command.ts"
import { type CommandLine, locateCommand, readCommandLine } from "./command-line.ts"
import { warning } from "./doc.ts"
import { helpFor } from "./help.ts"
import { type Mode, makeOutput, type Output } from "./output.ts"
import { withCheckedSettings } from "./settings-check.ts"
import { oneOf } from "./values.ts"

export interface Program {
  readonly topics: ReadonlyArray<Topic>
  /** What to tell the person before the database is migrated. */
  readonly migrationWarnings: (track: TrackName, next: TrackState) => Effect.Effect<ReadonlyArray<string>>
}

/** A command line that has been understood as far as it can be, and what to do about it. */
export interface Request {
  readonly output: Output
  readonly runsUntilSignal: boolean
  readonly run: Effect.Effect<void, OrqError>
}

const unknownCommand = (group: string, word: string, members: ReadonlyArray<string>): OrqError => {
  const meant = nearest(word, members)
  return problem(
    "uso",
    `comando desconhecido: ${quoted(group + word)}`,
    meant && `você quis dizer \`orq ${group}${meant}\`?`,
  )
}

const findMistake = (name: string, line: CommandLine, names: ReadonlyArray<string>): OrqError | undefined => {
  const group = name === "" ? "" : `${name} `
  const members = names
    .filter((other) => other.startsWith(group))
    .map((other) => other.slice(group.length).replace(/ .*/, ""))
  const [word] = line.positionals
  return members.length > 0 && word !== undefined ? unknownCommand(group, word, members) : line.mistake
}

const execute = (
  program: Program,
  name: string,
  command: Command,
  line: CommandLine,
  output: Output,
): Effect.Effect<void, OrqError> =>
  Effect.gen(function* () {
    const { value, env } = yield* Settings
    const coordinatorFlag = line.flags.get("coord")?.at(-1)?.trim() || undefined
    yield* command.execute(name, line, { ...output, coordinatorFlag, topics: program.topics }).pipe(
      withCheckedSettings(name, output),
      Effect.provideService(Caller, { name: coordinatorFlag ?? value("ORQ_COORD"), paneId: env.HERDR_PANE_ID }),
      Effect.provideService(AfterDatabaseLoss, () =>
        output.note([warning(`o central.db não existia, e um novo foi criado; ${earlierDatabaseHint}`)]),
      ),
      Effect.provideService(BeforeMigration, (track, next) =>
        Effect.flatMap(program.migrationWarnings(track, next), (warnings) => output.note(warnings.map(warning))),
      ),
    )
  }).pipe(Effect.provide(Settings.Default))

const withoutAliases = ([first, ...rest]: ReadonlyArray<string>): ReadonlyArray<string> => {
  if (first === undefined) return []
  return first === "help" ? [...rest, "--help"] : [first === "--version" ? "version" : first, ...rest]
}

const pointingAtHelp =
  (name: string) =>
  (error: OrqError): OrqError =>
    error.code === "uso" && !error.recovery
      ? problem("uso", error.message, `veja \`${["orq", name, "--help"].filter(Boolean).join(" ")}\``)
      : error

export const understand = (program: Program, argv: ReadonlyArray<string>): Effect.Effect<Request> =>
  Effect.gen(function* () {
    const catalog = catalogOf(program.topics)
    const names = [...catalog.keys()]
    const { name, rest } = locateCommand(withoutAliases(argv), names)
    const load = catalog.get(name)
    // Loading fails if a native addon is missing, and that is reported like any other error.
    const loaded = yield* Effect.exit(Effect.promise(async () => load?.()))
    const command = loaded._tag === "Success" ? loaded.value : undefined
    const line = readCommandLine(rest, command?.specs ?? [])
    const streams = yield* Stdio
    const mode = oneOf<Mode>(["json", "text"]).parse(
      line.flags.get("output")?.at(-1) || (streams.isTerminal("stdout") ? "text" : "json"),
    )
    const output = makeOutput(mode._tag === "Right" ? mode.right : "text", yield* Environment, streams)
    const help = Effect.suspend(() => Effect.flatMap(helpFor(name, command, program.topics), output.printText))

    const run = Effect.gen(function* () {
      yield* loaded
      if (line.flags.has("help") && (command || line.positionals.length === 0)) return yield* help
      yield* Effect.mapError(mode, ({ message, recovery }) => problem("uso", `--output: ${message}`, recovery))
      yield* findMistake(name, line, names) ?? (command ? execute(program, name, command, line, output) : help)
    })
    return {
      output,
      runsUntilSignal: command?.runsUntilSignal ?? false,
      run: Effect.mapError(run, pointingAtHelp(name)),
    }
  })
