import * as Effect from "effect/Effect"
import type * as Layer from "effect/Layer"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../../domain/errors.ts"
import { asProblem, type SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Settings } from "../../system/settings.ts"
import { type CommandLine, type Parameters, readInput, specsOf } from "./command-line.ts"
import type { Output } from "./output.ts"
import type { Spec } from "./parameters.ts"

/** What a command gets besides its own parameters. */
export interface Invocation extends Output {
  /** The global `--coord`, which listings use as a filter. */
  readonly coordinatorFlag: string | undefined
}

export interface Description {
  readonly summary: string
  /** What the summary and the parameters leave unsaid. */
  readonly details?: string
  readonly example: string
  /** A signal is how it normally ends, so it then exits 0. */
  readonly runsUntilSignal?: boolean
}

interface Definition<Input, R> extends Description {
  readonly input: Parameters<Input>
  /** Built only after the command line has been accepted, so that a typo writes nothing. */
  readonly services: Layer.Layer<R, OrqError, Settings>
  readonly run: (
    input: NoInfer<Input>,
    invocation: Invocation,
  ) => Effect.Effect<unknown, OrqError | SourceFailure, NoInfer<R> | Settings | Scope.Scope>
}

export interface Command extends Description {
  readonly specs: ReadonlyArray<Spec>
  readonly execute: (line: CommandLine, invocation: Invocation) => Effect.Effect<void, OrqError, Settings>
}

/** Commands by their words, each loaded only when it is needed. */
export interface Topic {
  readonly title: string
  readonly commands: Readonly<Record<string, () => Promise<Command>>>
}

export const catalogOf = (topics: ReadonlyArray<Topic>): ReadonlyMap<string, () => Promise<Command>> =>
  new Map(topics.flatMap(({ commands }) => Object.entries(commands)))

/** The one declaration from which a command's parsing, help, completions and reference all follow. */
export const command = <Input, R>({ input, services, run, ...description }: Definition<Input, R>): Command => ({
  ...description,
  specs: specsOf(input),
  execute: (line, invocation) =>
    Effect.flatMap(readInput(input, line), (values) =>
      Effect.scoped(run(values, invocation)).pipe(
        Effect.provide(services),
        Effect.mapError((error) => (error._tag === "OrqError" ? error : asProblem("fonte_falhou")(error))),
        Effect.asVoid,
      ),
    ),
})
