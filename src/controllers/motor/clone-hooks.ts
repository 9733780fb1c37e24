import * as Effect from "effect/Effect"
import { Git } from "../../adapters/git/git.ts"
import { readHooksPath, takeBackHooksPath } from "../../adapters/git/hooks-path.ts"
import type { GitCall } from "../../adapters/git/run-in-checkout.ts"
import type { Run } from "./run-state.ts"

// A hook manager such as husky, run by `preparar` or by an agent, points the whole clone at a folder of its worktree.
// The stories need that while they are claimed. Afterwards it would only turn off the hooks of the clone's owner.

/** For before anything of a story runs in the clone. */
export const rememberHooks = ({ hooksPaths }: Run, repo: string): GitCall<void> =>
  Effect.flatMap(Git, ({ oneAtATime }) =>
    oneAtATime(
      repo,
      Effect.gen(function* () {
        if (!hooksPaths.has(repo)) hooksPaths.set(repo, yield* readHooksPath(repo))
      }),
    ),
  )

/** Gives a clone its own hooks again once no story is claimed in it, or the motor is `stopping`. */
export const restoreHooks = (
  { hooksPaths, claimed }: Run,
  { stopping = false } = {},
): Effect.Effect<void, never, Git> => {
  const restore = (repo: string): Effect.Effect<void, never, Git> =>
    Effect.gen(function* () {
      const isInUse = !stopping && [...claimed.values()].some(({ checkout }) => checkout.repo === repo)
      if (isInUse || !hooksPaths.has(repo)) return
      yield* Effect.ignore(takeBackHooksPath(repo, hooksPaths.get(repo)))
      hooksPaths.delete(repo)
    })
  return Effect.flatMap(Git, ({ oneAtATime }) =>
    Effect.forEach([...hooksPaths.keys()], (repo) => oneAtATime(repo, restore(repo)), { discard: true }),
  )
}
