import type * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { AgentEnding } from "../../domain/motor/agent-result.ts"
import type { Usage } from "../../domain/motor/usage.ts"
import type { CheckItem } from "../../domain/projects/check-item.ts"
import type { ProcessResult } from "../../system/process.ts"
import type { Variables } from "../../system/settings.ts"

/** What one line of a client's output tells. */
export interface Remark {
  /** For the log, in place of the line. */
  readonly text?: string | undefined
  /** What the agent is doing now. */
  readonly action?: string | undefined
  readonly conversation?: string | undefined
  readonly lastWords?: string | undefined
  readonly denials?: ReadonlyArray<string> | undefined
  readonly usage?: Usage | undefined
  /** The turn is over, whatever the client's process does next. */
  readonly ending?: AgentEnding | undefined
  /** The conversation cannot be continued: the client has lost it, or it no longer fits the model. */
  readonly unusable?: boolean | undefined
}

/** What decides a client's command line. */
export interface Invocation {
  readonly cwd: string
  /** The project's own arguments. */
  readonly extra: ReadonlyArray<string>
  /** Folders outside the worktree that a sandboxed agent must be let into. */
  readonly writable: ReadonlyArray<string>
  /** A file that it must not read. */
  readonly hidden?: string | undefined
  readonly conversation?: string | undefined
  readonly allowedCommands?: ReadonlyArray<ReadonlyArray<string>> | undefined
  /** It may not edit the worktree. */
  readonly readOnly?: boolean | undefined
  readonly budgetUsd?: number | undefined
}

export interface CheckContext {
  readonly cwd: string
  readonly env: Variables
  readonly extra: ReadonlyArray<string>
  /** Runs the client. Undefined if it gave no answer. */
  readonly ask: (args: ReadonlyArray<string>) => Effect.Effect<ProcessResult | undefined>
}

/** What differs between coding agents. Failures are told from a client's error fields, never from the model's prose. */
export interface AgentDialect {
  readonly args: (invocation: Invocation) => ReadonlyArray<string>
  readonly env: Variables
  /** A reader for one run. */
  readonly reader: (now: () => number) => (line: string) => Remark
  /** An item fails only on a clear refusal: the client may be a user's script that knows none of these questions. */
  readonly check: (context: CheckContext) => Effect.Effect<ReadonlyArray<CheckItem>>
  readonly takeoverArgs: (conversation: string) => ReadonlyArray<string>
}

const flagOf = (word: string): string => word.split("=")[0] ?? ""

export const hasFlag = (extra: ReadonlyArray<string>, flags: ReadonlyArray<string>): boolean =>
  extra.some((word) => flags.includes(flagOf(word)))

/** The project's own arguments replace the defaults that they name. */
export const unless = (
  extra: ReadonlyArray<string>,
  flags: ReadonlyArray<string>,
  args: ReadonlyArray<string>,
): ReadonlyArray<string> => (hasFlag(extra, flags) ? [] : args)

/** The values given as `--flag value` or `--flag=value`. */
export const valuesOf = (extra: ReadonlyArray<string>, flags: ReadonlyArray<string>): ReadonlyArray<string> =>
  extra.flatMap((word, index) =>
    flags.includes(flagOf(word)) ? (flags.includes(word) ? (extra[index + 1] ?? []) : word.replace(/^[^=]*=/, "")) : [],
  )

/** The arguments less the `valued` flags with their values, and less the `switches`. */
export const without = (
  extra: ReadonlyArray<string>,
  valued: ReadonlyArray<string>,
  switches: ReadonlyArray<string> = [],
): ReadonlyArray<string> =>
  extra.filter(
    (word, index) => ![...valued, ...switches].includes(flagOf(word)) && !valued.includes(extra[index - 1] ?? ""),
  )

/** Both clients read a path in a rule as a glob, so each character with a meaning there stands for any one. */
export const asPattern = (path: string): string => path.replace(/[*[\]()]/g, "?")

const firstLines = 5
const lastLines = 25

/** A call's result as the log shows it: indented, and without the middle of a long one. */
export const resultText = (status: string, output: string): string => {
  const lines = output.trim() === "" ? [] : output.trimEnd().split("\n")
  const omitted = lines.length - firstLines - lastLines
  const shown =
    omitted > 1 ? [...lines.slice(0, firstLines), `[… ${omitted} linhas]`, ...lines.slice(-lastLines)] : lines
  return [...shown, `→ ${status}`].map((line) => `  ${line}`).join("\n")
}

/** A union's decoder throws, instead of failing, on a tag that cannot be made a string. */
export const lineDecoder = <A, I>(schema: Schema.Schema<A, I>): ((line: string) => A | undefined) => {
  const decode = Option.liftThrowable(Schema.decodeUnknownOption(Schema.parseJson(schema)))
  return (line) => Option.getOrUndefined(Option.flatten(decode(line)))
}

/** A line that is not one of the client's known events. */
export const unrecognised = (line: string): Remark => (/^\{.*"type":/.test(line) ? {} : { text: line })
