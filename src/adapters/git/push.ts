import * as Effect from "effect/Effect"
import type { Variables } from "../../system/settings.ts"
import { type HookRefusal, outputOf } from "./commits.ts"
import { type GitCall, local, localFailure, run, sharedFailure } from "./run-in-checkout.ts"
import type { StoryCheckout } from "./story-checkout.ts"

/** `behind`: the remote's branch has commits that this head lacks. */
export type Pushed = "pushed" | "behind" | HookRefusal

/**
 * Git LFS uploads from a `pre-push` hook, which a hook manager may have replaced. The branch would then arrive with
 * pointers to nothing, and nobody could check it out.
 */
const uploadLargeFiles = ({ worktree, remote }: StoryCheckout, head: string, env: Variables): GitCall<void> =>
  Effect.gen(function* () {
    const outgoing = ["rev-list", "--max-count=1", "--full-history", head, "--not", `--remotes=${remote}`]
    if ((yield* local(worktree, [...outgoing, "--", ":(attr:filter=lfs)"])) === "") return
    const result = yield* run(worktree, ["lfs", "push", remote, head], { env })
    // Without Git LFS, no pointer was made here.
    if (result.exitCode === 0 || result.stderr.includes("'lfs' is not a git command")) return
    const lacksObject = /\((missing|corrupt)\)|Unable to find source/.test(outputOf(result))
    return yield* (lacksObject ? localFailure : sharedFailure)("lfs push", result)
  })

/** One commit to the story's own branch, never forced, whatever the clone is configured to push. */
export const pushHead = (checkout: StoryCheckout, head: string, env: Variables): GitCall<Pushed> =>
  Effect.gen(function* () {
    const { worktree, remote, branch } = checkout
    yield* uploadLargeFiles(checkout, head, env)
    const only = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no"]
    const result = yield* run(worktree, ["push", ...only, remote, `${head}:refs/heads/${branch}`], { env })
    if (result.exitCode === 0) return "pushed"
    // Git dies with 128 when it cannot reach the remote. With 1, it prints a line for the ref unless a hook stopped it.
    if (result.exitCode !== 1) return yield* sharedFailure("push", result)
    const [, verdict] = /^!\t\S+\t\[(.+?)\]/m.exec(result.stdout) ?? []
    if (verdict === "rejected") return "behind"
    if (verdict === "remote rejected") return yield* localFailure("push", result)
    const dropped = verdict !== undefined || /^(fatal: the remote end hung up|error: RPC failed)/m.test(result.stderr)
    return dropped ? yield* sharedFailure("push", result) : { output: outputOf(result) }
  })
