import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { excerpt } from "../../domain/text.ts"
import type { ProcessResult } from "../../system/process.ts"
import type { RunOptions } from "../../system/tools.ts"
import { Git } from "./git.ts"

export type GitCall<A> = Effect.Effect<A, SourceFailure, Git>

/** A large repository, a slow link or a project's hooks can take this long. */
export const gitTimeLimit = Duration.minutes(15)

/** Git's last lines say what failed, once hints are dropped. A remote's URL may hold a password. */
const complaint = (verb: string, { stdout, stderr }: ProcessResult): string => {
  const lines = `${stdout}\n${stderr}`.split("\n").filter((line) => !/^(hint:|Done$|$)/.test(line))
  const verdict = lines.slice(-8).join("\n")
  return `git ${verb}: ${excerpt(verdict.replace(/\/\/[^/\s]*@/g, "//"), 800)}`
}

/** A failure that would strike every story, and so pauses the motor. */
export const sharedFailure = (verb: string, result: ProcessResult): SourceFailure =>
  failure("indisponivel", complaint(verb, result))

/** What goes wrong inside one worktree concerns that story, unless the disk is full. */
export const localFailure = (verb: string, result: ProcessResult): SourceFailure =>
  /No space left on device|Disk quota exceeded/.test(result.stderr)
    ? sharedFailure(verb, result)
    : failure("proibido", complaint(verb, result))

/** `directory` is the root of a clone or a worktree: from a plain folder, git would climb to whatever encloses it. */
export const run = (directory: string, args: ReadonlyArray<string>, options?: RunOptions): GitCall<ProcessResult> => {
  // Git resolves the `..` itself, after any link.
  const env = { ...options?.env, GIT_CEILING_DIRECTORIES: `${directory}/..` }
  return Effect.flatMap(Git, (git) => git.run(directory, args, { timeout: gitTimeLimit, ...options, env }))
}

/** What the command printed. A failure counts against this story alone. */
export const local = (directory: string, args: ReadonlyArray<string>, options?: RunOptions): GitCall<string> =>
  Effect.flatMap(run(directory, args, options), (result) =>
    result.exitCode === 0 ? Effect.succeed(result.stdout.trim()) : localFailure(args[0] ?? "", result),
  )
