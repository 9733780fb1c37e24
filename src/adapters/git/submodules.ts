import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import type { Variables } from "../../system/settings.ts"
import { type Change, changesInIndex, modes } from "./changes.ts"
import type { Git } from "./git.ts"
import { resolveCommit } from "./history.ts"
import { type GitCall, local } from "./run-in-checkout.ts"

const isLeftBehind = (worktree: string, { path, before: [old] }: Change): GitCall<boolean> =>
  Effect.map(resolveCommit(join(worktree, path)), ({ id }) => id === old?.id)

/**
 * Takes the checked-out submodules along with a merge. Git leaves them at their old commits, which the next commit of
 * the worktree would record, undoing what was merged. One that the story has moved stays.
 */
export const withSubmodules = <A, E, R>(
  worktree: string,
  env: Variables,
  merging: Effect.Effect<A, E, R>,
): Effect.Effect<A, E | SourceFailure, R | Git> =>
  Effect.gen(function* () {
    if (!existsSync(join(worktree, ".gitmodules"))) return yield* merging
    const before = yield* resolveCommit(worktree)
    const result = yield* merging
    const moved = (yield* changesInIndex(worktree, before.id)).filter(
      ({ path, mode }) => mode === modes.submodule && existsSync(join(worktree, path, ".git")),
    )
    const behind = yield* Effect.filter(moved, (change) => isLeftBehind(worktree, change))
    const update = ["submodule", "update", "--quiet", "--init", "--checkout", "--recursive", "--"]
    if (behind.length > 0)
      yield* local(worktree, [...update, ...behind.map(({ path }) => `:(literal)${path}`)], { env })
    return result
  })
