import { existsSync } from "node:fs"
import { resolve } from "node:path"
import * as Effect from "effect/Effect"
import { type GitCall, local, run } from "./run-in-checkout.ts"

const setting = "core.hooksPath"

/** The clone's own value, which all its worktrees share. */
export const readHooksPath = (repo: string): GitCall<string | undefined> =>
  Effect.map(run(repo, ["config", "--local", setting]), ({ exitCode, stdout }) =>
    exitCode === 0 ? stdout.replace(/\n$/, "") : undefined,
  )

export const writeHooksPath = (repo: string, path: string | undefined): GitCall<unknown> =>
  local(repo, ["config", "--local", ...(path === undefined ? ["--unset", setting] : [setting, path])])

/**
 * Undoes a change of the setting to a folder that only other worktrees have, which leaves the clone with no hooks at all.
 * A folder that the clone has may be its owner's choice.
 */
export const takeBackHooksPath = (repo: string, before: string | undefined): GitCall<void> =>
  Effect.gen(function* () {
    const now = yield* readHooksPath(repo)
    if (now === undefined || now === before || now.startsWith("~") || existsSync(resolve(repo, now))) return
    yield* writeHooksPath(repo, before)
  })
