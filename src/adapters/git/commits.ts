import * as Effect from "effect/Effect"
import type { ProcessResult } from "../../system/process.ts"
import type { Variables } from "../../system/settings.ts"
import type { RunOptions } from "../../system/tools.ts"
import { withMessageHooks } from "./message-hooks.ts"
import { type GitCall, local, localFailure, run, sharedFailure } from "./run-in-checkout.ts"

const anonymous = /Please tell me who you are|unable to auto-detect email|empty ident name|no (email|name) was given/
export const ownIdentity = {
  GIT_AUTHOR_NAME: "orq",
  GIT_AUTHOR_EMAIL: "orq@localhost",
  GIT_COMMITTER_NAME: "orq",
  GIT_COMMITTER_EMAIL: "orq@localhost",
}

/** What git says when signing fails, and when the disk is full. Either would stop any story. */
const unwritable = /^(fatal|error): (failed to write commit object|either user\.signingkey or)|No space left on device/m

/** Runs a command that makes a commit, as orq if git does not know who the user is. */
export const committing = (
  worktree: string,
  args: ReadonlyArray<string>,
  options: RunOptions,
  gitFlags: ReadonlyArray<string> = [],
): GitCall<ProcessResult> =>
  Effect.gen(function* () {
    const as = (identity: Variables): GitCall<ProcessResult> =>
      run(worktree, ["-c", "maintenance.auto=false", ...gitFlags, ...args], {
        ...options,
        env: { ...options.env, ...identity },
      })
    const first = yield* as({})
    const result = anonymous.test(first.stderr) ? yield* as(ownIdentity) : first
    return result.exitCode !== 0 && unwritable.test(result.stderr)
      ? yield* sharedFailure(args[0] ?? "", result)
      : result
  })

/** A hook's refusal, with what it printed. */
export interface HookRefusal {
  readonly output: string
}

export const outputOf = ({ stdout, stderr }: ProcessResult): string => `${stdout}\n${stderr}`.trim()

export interface NewCommit {
  readonly tree: string
  readonly message: string
  /** The project's hooks run with it. */
  readonly env: Variables
  readonly flags?: ReadonlyArray<"--amend" | "--no-verify">
}

/** Commits exactly this tree, whatever was staged. */
export const commitTree = (
  worktree: string,
  { tree, message, env, flags = [] }: NewCommit,
): GitCall<HookRefusal | undefined> =>
  Effect.gen(function* () {
    yield* local(worktree, ["read-tree", "--reset", tree])
    const args = ["commit", "--quiet", "--cleanup=whitespace", "--file=-", ...flags]
    const result = yield* withMessageHooks(worktree, (gitFlags) =>
      committing(worktree, args, { stdin: message, env }, gitFlags),
    )
    // Git's own failures are 128.
    if (result.exitCode > 1) return yield* localFailure("commit", result)
    return result.exitCode === 0 ? undefined : { output: outputOf(result) }
  })
