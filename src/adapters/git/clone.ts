import * as Effect from "effect/Effect"
import { Git } from "./git.ts"
import { type GitCall, local } from "./run-in-checkout.ts"

/** The root of the clone that holds a folder, even from a linked worktree; undefined outside any. */
export const cloneAround = (directory: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const git = yield* Git
    const paths = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"]
    const { exitCode, stdout } = yield* git.run(directory, paths)
    const [top, common = ""] = stdout.split("\n")
    if (exitCode !== 0) return undefined
    return common.endsWith("/.git") ? common.slice(0, -"/.git".length) : top
  })

/** The remote that new branches are pushed to; undefined if the clone has none. */
export const pushRemote = (repo: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const remotes = (yield* local(repo, ["remote"])).split("\n").filter(Boolean)
    const preferred = yield* local(repo, ["config", "--default", "origin", "--get", "remote.pushDefault"])
    return [preferred, "origin"].find((name) => remotes.includes(name)) ?? remotes[0]
  })

/** Newest first, without merges. */
export const latestSubjects = (worktree: string): GitCall<ReadonlyArray<string>> =>
  Effect.map(local(worktree, ["log", "--no-merges", "--no-show-signature", "--format=%s", "-30"]), (log) =>
    log.split("\n"),
  )
