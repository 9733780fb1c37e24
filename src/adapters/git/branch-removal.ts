import * as Effect from "effect/Effect"
import { failure } from "../../domain/sources/source-failure.ts"
import { describeExit } from "../../system/process.ts"
import type { RunOptions } from "../../system/tools.ts"
import { Git } from "./git.ts"
import type { GitCall } from "./run-in-checkout.ts"

const overNetwork: RunOptions = { timeout: "2 minutes" }

/** It touches no ref that it is not given, however git is configured. */
const fetch = [
  ...["fetch", "--quiet", "--no-tags", "--no-prune-tags", "--refmap=", "--no-recurse-submodules"],
  ...["--no-write-fetch-head", "--no-auto-gc"],
]

/** Mirrors the remote's branches under `refs/remotes`. */
export const fetchAllBranches = (repo: string, remote: string): GitCall<void> =>
  Effect.flatMap(Git, (git) =>
    git.output(repo, [...fetch, "--prune", "--", remote, `+refs/heads/*:refs/remotes/${remote}/*`], overNetwork),
  ).pipe(Effect.asVoid)

export interface BranchRefs {
  readonly localTip: string | undefined
  /** The remote's, as of the last fetch. */
  readonly mirroredTip: string | undefined
  readonly defaultBranch: string | undefined
}

export const readBranch = (repo: string, remote: string, branch: string): GitCall<BranchRefs> =>
  Effect.gen(function* () {
    const mirror = `refs/remotes/${remote}/`
    const names = [`refs/heads/${branch}`, mirror + branch, `${mirror}HEAD`]
    const format = "--format=%(refname) %(objectname) %(symref)"
    const rows = (yield* (yield* Git).output(repo, ["for-each-ref", format, ...names]))
      .split("\n")
      .map((row) => row.split(" "))
    const [local, mirrored, head] = names.map((name) => rows.find(([listed]) => listed === name))
    return {
      localTip: local?.[1],
      mirroredTip: mirrored?.[1],
      defaultBranch: head?.[2]?.slice(mirror.length) || undefined,
    }
  })

/** Forges keep a merged MR's head after its branch is gone. Undefined if neither side has the commit. */
export const obtainCommit = (repo: string, remote: string, id: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const git = yield* Git
    const local = yield* git.commitOf(repo, id)
    if (local !== undefined || !/^[0-9a-f]{40,64}$/.test(id)) return local
    yield* git.run(repo, [...fetch, "--no-prune", "--", remote, id], overNetwork)
    return yield* git.commitOf(repo, id)
  })

/** A branch is deleted only while it is at the commit that was checked. */
export type Deletion = "deleted" | "gone" | "moved"

export const deleteLocalBranch = (repo: string, branch: string, tip: string): GitCall<Deletion> =>
  Effect.gen(function* () {
    const git = yield* Git
    const ref = `refs/heads/${branch}`
    const present = yield* git.commitOf(repo, ref)
    if (present !== tip) return present === undefined ? "gone" : "moved"
    // First, because no later run would come back for it. Having no such section is not an error here.
    yield* git.run(repo, ["config", "--local", "--remove-section", `branch.${branch}`])
    yield* git.output(repo, ["update-ref", "--no-deref", "-d", ref, tip])
    return "deleted"
  })

export const deleteRemoteBranch = (repo: string, remote: string, branch: string, tip: string): GitCall<Deletion> =>
  Effect.gen(function* () {
    const git = yield* Git
    const ref = `refs/heads/${branch}`
    const options = ["--porcelain", "--no-follow-tags", "--no-recurse-submodules", `--force-with-lease=${ref}:${tip}`]
    const push = yield* git.run(repo, ["push", ...options, "--delete", "--", remote, ref], overNetwork)
    if (push.exitCode === 0) return "deleted"
    if (!push.stdout.includes("(stale info)")) {
      const rejection = /\[remote rejected\].*/.exec(push.stdout)?.[0] ?? ""
      return yield* failure("indisponivel", describeExit("git", { ...push, stderr: `${rejection} ${push.stderr}` }))
    }
    // A lost lease reads the same whether the branch moved or the forge deleted it.
    const listed = yield* git.output(repo, ["ls-remote", "--", remote, ref], overNetwork)
    return listed.split("\n").some((line) => line.endsWith(`\t${ref}`)) ? "moved" : "gone"
  })
