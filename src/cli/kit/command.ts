import * as CliConfig from "@effect/cli/CliConfig"
import * as Cli from "@effect/cli/Command"
import * as Descriptor from "@effect/cli/CommandDescriptor"
import * as FileSystem from "@effect/platform/FileSystem"
import * as Path from "@effect/platform/Path"
import * as Terminal from "@effect/platform/Terminal"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type * as Types from "effect/Types"
import { OrqError } from "../../domain/errors.ts"
import { asProblem, type SourceFailure } from "../../domain/failure.ts"
import type { Settings } from "../../system/settings.ts"
import type { Output } from "./output.ts"
import type { Argument, Flag, Spec } from "./parameters.ts"

/** What a command gets besides its own parameters. */
export interface Invocation extends Output {
  /** The global `--coord`, which listings use as a filter. */
  readonly coordinatorFlag: string | undefined
}

/** Arguments are taken in the order in which they are declared. */
type Parameters = Readonly<Record<string, Flag<unknown> | Argument<unknown>>>

export interface Description {
  readonly summary: string
  /** What the summary and the parameters leave unsaid. */
  readonly details?: string
  readonly example: string
  /** A signal is how it normally ends, so it then exits 0. */
  readonly runsUntilSignal?: boolean
}

interface Definition<P extends Parameters, R> extends Description {
  readonly input: P
  /** Built only after the command line has been accepted, so that a typo writes nothing. */
  readonly services: Layer.Layer<R, OrqError, Settings>
  readonly run: (
    input: Types.Simplify<Cli.Command.ParseConfig<P>>,
    invocation: Invocation,
  ) => Effect.Effect<unknown, OrqError | SourceFailure, NoInfer<R> | Settings | Scope.Scope>
}

export interface Command extends Description {
  readonly specs: ReadonlyArray<Spec>
  /** For shell completions. */
  readonly descriptor: (name: string) => Descriptor.Command<unknown>
  /** Takes words that `readCommandLine` has checked. */
  readonly execute: (words: ReadonlyArray<string>, invocation: Invocation) => Effect.Effect<void, OrqError, Settings>
}

/** Commands by their words, each loaded only when it is needed. */
export interface Topic {
  readonly title: string
  readonly commands: Readonly<Record<string, () => Promise<Command>>>
}

const unused = Effect.dieMessage("orq's parameters never prompt")

/** The parser's type asks for these, though only prompts and file parameters would touch them. */
const parserServices = Layer.mergeAll(
  FileSystem.layerNoop({}),
  Path.layer,
  Layer.succeed(Terminal.Terminal, {
    columns: unused,
    rows: unused,
    isTTY: unused,
    readInput: unused,
    readLine: unused,
    display: () => unused,
  }),
)

const parse = <A>(descriptor: Descriptor.Command<A>, words: ReadonlyArray<string>): Effect.Effect<A, OrqError> =>
  Descriptor.parse(descriptor, ["orq", ...words], CliConfig.make({ isCaseSensitive: true })).pipe(
    Effect.provide(parserServices),
    Effect.orDie,
    Effect.catchAllDefect((thrown) => (thrown instanceof OrqError ? thrown : Effect.die(thrown))),
    Effect.flatMap((parsed) =>
      parsed._tag === "UserDefined" ? Effect.succeed(parsed.value) : Effect.dieMessage("unexpected built-in option"),
    ),
  )

/** The one declaration from which a command's parsing, help, completions and reference all follow. */
export const command = <const P extends Parameters, R>({
  input,
  services,
  run,
  ...description
}: Definition<P, R>): Command => ({
  ...description,
  specs: Object.values(input).map(({ spec }) => spec),
  descriptor: (name) => Descriptor.withDescription(Cli.make(name, input).descriptor, description.summary),
  execute: (words, invocation) =>
    Effect.flatMap(parse(Cli.make("orq", input).descriptor, words), (values) =>
      Effect.scoped(run(values, invocation)).pipe(
        Effect.provide(services),
        Effect.mapError((error) => (error._tag === "OrqError" ? error : asProblem("fonte_falhou")(error))),
        Effect.asVoid,
      ),
    ),
})
