import { existsSync, lstatSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs"
import { join, resolve } from "node:path"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { OrqError } from "../../domain/errors.ts"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { copyAsIs } from "../../system/file-tree.ts"
import { onFile } from "../../system/files.ts"
import { Settings } from "../../system/settings.ts"
import type { Git } from "./git.ts"
import { readHooksPath, writeHooksPath } from "./hooks-path.ts"
import { local, run } from "./run-in-checkout.ts"
import { baseRef, fetchBase, type Upstream } from "./story-checkout.ts"

export interface TrialWorktree {
  readonly worktree: string
  /** For the `TMPDIR` of what runs there. */
  readonly tmpFolder: string
}

type Scoped<A> = Effect.Effect<A, SourceFailure | OrqError, Git | Scope.Scope>

const removeTree = (path: string): void => rmSync(path, { recursive: true, force: true })

/** A copy keeps the time of its original only to the millisecond. */
const isUntouched = (path: string, copy: string): boolean => {
  const [now, before] = [lstatSync(path, { throwIfNoEntry: false }), lstatSync(copy)]
  return now !== undefined && now.size === before.size && Math.abs(now.mtimeMs - before.mtimeMs) < 2
}

/** Hook managers such as husky and lefthook install themselves in the clone, whichever worktree runs them. */
const restoringHooks = (repo: string, backup: string): Scoped<void> =>
  Effect.gen(function* () {
    const hooks = resolve(repo, yield* local(repo, ["rev-parse", "--git-common-dir"]), "hooks")
    const before = yield* readHooksPath(repo)
    const namesIn = (folder: string): ReadonlyArray<string> => (existsSync(folder) ? readdirSync(folder) : [])
    const names = yield* onFile(hooks, () => namesIn(hooks))
    for (const name of names) yield* copyAsIs(join(hooks, name), join(backup, name))

    const restore = Effect.gen(function* () {
      if ((yield* readHooksPath(repo)) !== before) yield* writeHooksPath(repo, before)
      for (const name of new Set([...(yield* onFile(hooks, () => namesIn(hooks))), ...names])) {
        const [hook, copy] = [join(hooks, name), join(backup, name)]
        if (names.includes(name) && (yield* onFile(hook, () => isUntouched(hook, copy)))) continue
        yield* onFile(hook, () => removeTree(hook))
        if (names.includes(name)) yield* copyAsIs(copy, hook)
      }
    })
    yield* Effect.addFinalizer(() => Effect.ignore(restore))
  })

/** A checkout of the remote's base, on no branch. When the scope closes, the clone is as it was. */
export const trialWorktree = (
  upstream: Upstream,
): Effect.Effect<TrialWorktree, SourceFailure | OrqError, Git | Settings | Scope.Scope> =>
  Effect.gen(function* () {
    const { repo } = upstream
    const parent = (yield* Settings).env.TMPDIR || "/tmp"
    yield* fetchBase(upstream)
    const folder = yield* Effect.acquireRelease(
      onFile(parent, () => mkdtempSync(resolve(parent, "orq-ensaio-"))),
      (made) => Effect.ignore(onFile(made, () => removeTree(made))),
    )
    const [worktree, tmpFolder] = [join(folder, "ensaio"), join(folder, "tmp")]
    yield* onFile(tmpFolder, () => mkdirSync(tmpFolder))
    yield* restoringHooks(repo, join(folder, "hooks"))
    yield* Effect.addFinalizer(() => Effect.ignore(run(repo, ["worktree", "remove", "--force", "--force", worktree])))
    yield* local(repo, ["worktree", "add", "--quiet", "--detach", worktree, baseRef(upstream)])
    return { worktree, tmpFolder }
  })
