import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import { failure } from "../../domain/sources/source-failure.ts"
import { shellWord } from "../../domain/text.ts"
import { onFile } from "../../system/files.ts"
import type { ProcessResult } from "../../system/process.ts"
import { gitDirOf, gitFile } from "./git-dir.ts"
import { type GitCall, local } from "./run-in-checkout.ts"

// Many hooks ignore their argument and open `.git/COMMIT_EDITMSG`. In a linked worktree `.git` is a file, so they refuse
// every message. They work from a folder of links to the worktree's entries, whose `.git` leads to its git directory.

const messageHooks = ["prepare-commit-msg", "commit-msg"]

const isExecutable = (path: string): boolean => {
  try {
    accessSync(path, constants.X_OK)
    return true
  } catch {
    return false
  }
}

const linkEntries = (worktree: string, links: string): void => {
  mkdirSync(links, { recursive: true })
  for (const name of readdirSync(worktree))
    symlinkSync(name === ".git" ? gitDirOf(worktree) : join(worktree, name), join(links, name))
}

/** Gives each hook a script that runs it: from `links` if it reads the message, and as git would otherwise. */
const wrapHooks = (worktree: string, hooks: string, wrappers: string, links: string): void => {
  // Any git that the hook runs must see the worktree's files, not the links.
  const variables = `GIT_DIR=${shellWord(gitDirOf(worktree))} GIT_WORK_TREE=${shellWord(worktree)}`
  const enterLinks = `export ${variables}\ncd ${shellWord(links)} || exit\n`
  for (const name of existsSync(hooks) ? readdirSync(hooks) : []) {
    const [hook, wrapper] = [join(hooks, name), join(wrappers, name)]
    if (!isExecutable(hook)) continue
    const script = `#!/bin/sh\n${messageHooks.includes(name) ? enterLinks : ""}exec ${shellWord(hook)} "$@"\n`
    writeFileSync(wrapper, script, { mode: 0o700 })
    // On a `noexec` mount git would skip the hook and make the commit.
    accessSync(wrapper, constants.X_OK)
  }
}

/**
 * Runs a command that calls the message hooks, and once more if it fails naming `.git/COMMIT_EDITMSG`. `attempt` puts the
 * flags that it is given before git's verb. No hook is skipped either time.
 */
export const withMessageHooks = (
  worktree: string,
  attempt: (gitFlags: ReadonlyArray<string>) => GitCall<ProcessResult>,
): GitCall<ProcessResult> =>
  Effect.gen(function* () {
    const first = yield* attempt([])
    if (first.exitCode === 0 || !`${first.stdout}${first.stderr}`.includes(".git/COMMIT_EDITMSG")) return first

    const hooks = resolve(worktree, yield* local(worktree, ["rev-parse", "--git-path", "hooks"]))
    const scratch = gitFile(worktree, "orq-hooks")
    const [wrappers, links] = [join(scratch, "hooks"), join(scratch, "links")]
    const remove = onFile(scratch, () => rmSync(scratch, { recursive: true, force: true }))
    const create = onFile(scratch, () => {
      linkEntries(worktree, links)
      mkdirSync(wrappers)
      wrapHooks(worktree, hooks, wrappers, links)
    })
    // A run that was killed may have left the folder.
    return yield* Effect.zipRight(remove, create).pipe(
      Effect.mapError(({ message }) => failure("proibido", message)),
      Effect.zipRight(attempt(["-c", `core.hooksPath=${wrappers}`])),
      Effect.ensuring(Effect.ignore(remove)),
    )
  })
