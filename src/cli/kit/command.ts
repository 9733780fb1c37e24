import * as Cli from "@effect/cli/Command"
import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type * as Types from "effect/Types"
import type { OrqError } from "../../domain/errors.ts"
import { asProblem, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { redactor } from "../../system/redactor.ts"
import type { Settings } from "../../system/settings.ts"
import { type CommandLine, masked, normalised } from "./command-line.ts"
import type { Output } from "./output.ts"
import type { Parameter, ParameterInfo } from "./parameters.ts"
import { parse } from "./parser.ts"

/** What a command gets besides its own parameters. */
export interface Invocation extends Output {
  /** The global `--coord`, which listings use as a filter. */
  readonly coordinatorFlag: string | undefined
  /** Every command of the program. */
  readonly topics: ReadonlyArray<Topic>
}

export interface Description {
  readonly summary: string
  /** What the summary and the parameters leave unsaid. */
  readonly details?: string
  readonly example: string
  /** A signal is how it normally ends, so it then exits 0. */
  readonly runsUntilSignal?: boolean
}

type Parameters = Readonly<Record<string, Parameter<unknown>>>

interface Definition<Input extends Parameters, R> extends Description {
  readonly input: Input
  /** Built only after the command line has been accepted, so that a typo writes nothing. */
  readonly services: Layer.Layer<R, OrqError, Settings>
  readonly run: (
    input: NoInfer<Types.Simplify<Cli.Command.ParseConfig<Input>>>,
    invocation: Invocation,
  ) => Effect.Effect<unknown, OrqError | SourceFailure, NoInfer<R> | Settings | Scope.Scope>
}

export interface Command extends Description {
  readonly specs: ReadonlyArray<ParameterInfo>
  readonly execute: (name: string, line: CommandLine, invocation: Invocation) => Effect.Effect<void, OrqError, Settings>
}

/** Commands by their words, each loaded only when it is needed. */
export interface Topic {
  readonly title: string
  readonly commands: Readonly<Record<string, () => Promise<Command>>>
}

export const catalogOf = (topics: ReadonlyArray<Topic>): ReadonlyMap<string, () => Promise<Command>> =>
  new Map(topics.flatMap(({ commands }) => Object.entries(commands)))

/** The one declaration from which a command's parsing, help, completions and reference all follow. */
export const command = <Input extends Parameters, R>({
  input,
  services,
  run,
  ...description
}: Definition<Input, R>): Command => {
  const specs = Object.values(input).map(({ spec }) => spec)
  const declare = (name: string, invocation: Invocation) =>
    Cli.make(name, input, (values) =>
      Effect.scoped(run(values, invocation)).pipe(
        Effect.provide(services),
        Effect.mapError((error) => (error._tag === "OrqError" ? error : asProblem("fonte_falhou")(error))),
        Effect.asVoid,
      ),
    )
  return {
    ...description,
    specs,
    execute: (name, line, invocation) => {
      const { descriptor, handler } = declare(name, invocation)
      return redactor.pipe(
        Effect.flatMap((redact) => parse(descriptor, [name, ...normalised(masked(line, specs, redact), specs)])),
        Effect.flatMap(handler),
      )
    },
  }
}
