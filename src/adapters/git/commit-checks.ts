import { writeFileSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { onFile } from "../../system/files.ts"
import type { Variables } from "../../system/settings.ts"
import { ownIdentity } from "./commits.ts"
import type { Git } from "./git.ts"
import { withMessageHooks } from "./message-hooks.ts"
import { type GitCall, local, run } from "./run-in-checkout.ts"

/** The identity that a commit of ours would have: the user's, if git knows one. */
const identityIn = (directory: string, env: Variables): GitCall<Variables> =>
  Effect.map(run(directory, ["var", "GIT_COMMITTER_IDENT"], { env }), ({ exitCode }) =>
    exitCode === 0 ? env : { ...env, ...ownIdentity },
  )

/** Signs a commit that no ref will name, and fails with git's words. False if this clone does not sign. */
export const trySigning = (repo: string, env: Variables): GitCall<boolean> =>
  Effect.gen(function* () {
    const { stdout } = yield* run(repo, ["config", "--type=bool", "--get", "commit.gpgSign"], { env })
    if (stdout.trim() !== "true") return false
    const emptyTree = yield* local(repo, ["mktree"])
    const options = { env: yield* identityIn(repo, env), timeout: "1 minute" } as const
    yield* local(repo, ["commit-tree", "-S", "-m", "orq", emptyTree], options)
    return true
  })

/** What the hooks printed if they refuse this commit message; undefined if they take it. Nothing is committed. */
export const objectionToMessage = (
  worktree: string,
  message: string,
  env: Variables,
): Effect.Effect<string | undefined, SourceFailure | OrqError, Git> =>
  Effect.gen(function* () {
    // Some hooks ignore their argument and read this file.
    const file = resolve(worktree, yield* local(worktree, ["rev-parse", "--git-path", "COMMIT_EDITMSG"]))
    yield* onFile(file, () => writeFileSync(file, message))
    const options = { env: { ...(yield* identityIn(worktree, env)), GIT_EDITOR: ":" } }
    // The first hook may add what the second asks for.
    for (const hook of [
      ["prepare-commit-msg", "--", file, "message"],
      ["commit-msg", "--", file],
    ]) {
      const { exitCode, stdout, stderr } = yield* withMessageHooks(worktree, (gitFlags) =>
        run(worktree, [...gitFlags, "hook", "run", "--ignore-missing", ...hook], options),
      )
      // Before 2.36 git cannot run a hook by itself, which is no reason to refuse the project.
      if (exitCode !== 0 && !stderr.includes("'hook' is not a git command")) return stdout + stderr
    }
    return undefined
  })
