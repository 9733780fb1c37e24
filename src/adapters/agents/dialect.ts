import type { SourceFailure } from "../../domain/sources/source-failure.ts"

/** What one line of an agent's stdout tells. */
export interface Remark {
  /** For the log, in place of the line. */
  readonly text?: string | undefined
  /** Why the turn failed, in the client's words. */
  readonly error?: string | undefined
  /** The environment's fault, should the run now end badly. */
  readonly outage?: SourceFailure | undefined
  /** The client would go on retrying in vain. */
  readonly hopeless?: boolean | undefined
}

/** What differs between coding agents. Failures are told from a client's error fields, never from the model's prose. */
export interface AgentDialect {
  /** `writable` are the folders besides the worktree that the agent needs; `extra` comes from the project. */
  readonly args: (writable: ReadonlyArray<string>, extra: ReadonlyArray<string>) => ReadonlyArray<string>
  /** A reader for one run. */
  readonly reader: (now: () => number) => (line: string) => Remark
}

/** The project's own arguments replace the defaults that they name. */
export const unless = (
  extra: ReadonlyArray<string>,
  flags: ReadonlyArray<string>,
  args: ReadonlyArray<string>,
): ReadonlyArray<string> => (extra.some((word) => flags.includes(word.split("=")[0] ?? "")) ? [] : args)
