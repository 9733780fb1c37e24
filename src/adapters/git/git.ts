import * as Effect from "effect/Effect"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { describeExit, type ProcessResult } from "../../system/process.ts"
import { type RunOptions, Tools } from "../../system/tools.ts"
import { despiteCollisions } from "./collisions.ts"

/** No prompts, stable messages, and nothing inherited from a hook that would aim git at another repository. */
const neutral = {
  GIT_TERMINAL_PROMPT: "0",
  // Its dialog would open even so, with nobody there to answer.
  SSH_ASKPASS: undefined,
  // It decides only the language of messages, and outranks LC_ALL there. Hooks keep the rest of the user's locale.
  LANGUAGE: "en",
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_COMMON_DIR: undefined,
}

export class Git extends Effect.Service<Git>()("Git", {
  effect: Effect.map(Tools, (tools) => {
    /** For commands whose exit status is an answer. */
    const run = (
      directory: string,
      args: ReadonlyArray<string>,
      options: RunOptions = {},
    ): Effect.Effect<ProcessResult, SourceFailure> =>
      despiteCollisions(
        args,
        tools.run("git", ["-C", directory, ...args], { ...options, env: { ...neutral, ...options.env } }),
      )

    /** What the command printed, less its final newline. A non-zero exit fails with git's own words. */
    const output = (
      directory: string,
      args: ReadonlyArray<string>,
      options?: RunOptions,
    ): Effect.Effect<string, SourceFailure> =>
      Effect.flatMap(run(directory, args, options), (result) =>
        result.exitCode === 0
          ? Effect.succeed(result.stdout.replace(/\n$/, ""))
          : failure("indisponivel", describeExit("git", result)),
      )

    /** The commit that a name stands for; undefined if there is none. */
    const commitOf = (directory: string, name: string): Effect.Effect<string | undefined, SourceFailure> =>
      Effect.flatMap(
        run(directory, ["rev-parse", "--verify", "-q", "--end-of-options", `${name}^{commit}`]),
        (result) =>
          result.exitCode > 1
            ? failure("indisponivel", describeExit("git", result))
            : Effect.succeed(result.stdout.trim() || undefined),
      )

    const locks = new Map<string, Effect.Semaphore>()

    /** For stories of one process that would otherwise fight over a clone's refs. */
    const oneAtATime = <A, E, R>(repo: string, commands: Effect.Effect<A, E, R>): Effect.Effect<A, E, R> => {
      const lock = locks.get(repo) ?? Effect.unsafeMakeSemaphore(1)
      locks.set(repo, lock)
      return lock.withPermits(1)(commands)
    }

    return { run, output, commitOf, oneAtATime }
  }),
  dependencies: [Tools.Default],
}) {}
