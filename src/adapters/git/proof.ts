import * as Effect from "effect/Effect"
import { failure } from "../../domain/sources/source-failure.ts"
import { describeExit } from "../../system/process.ts"
import { Git } from "./git.ts"
import type { GitCall } from "./run-in-checkout.ts"

/** How a commit stands to a base. Only the first two prove that its content is there. */
export type Proof =
  /** Merged or fast-forwarded. */
  | "ancestor"
  /** Merging it would change nothing, as after a squash or a rebase. */
  | "content"
  /** Merging it would change the base. */
  | "missing"
  /** The base has since changed the same lines, so nothing can be told. */
  | "conflict"
  /** Its own commits cancel out, which would pass for content in any base. */
  | "empty"
  | "unrelated"

export const isProved = (proof: Proof): boolean => proof === "ancestor" || proof === "content"

/** `merge-tree --write-tree` came with 2.38. */
export const requireRecentGit: GitCall<void> = Effect.gen(function* () {
  const version = yield* (yield* Git).output("/", ["version"])
  const [, major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(version)?.map(Number) ?? []
  if (major > 2 || (major === 2 && minor >= 38)) return
  return yield* failure("ferramenta_ausente", `conferir o conteúdo exige o git 2.38 ou mais novo; este é ${version}`)
})

/** A merge driver may drop one side and report success, so each one is made to report a conflict. */
const withoutDrivers = (repo: string): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const args = ["config", "-z", "--name-only", "--get-regexp", "^merge\\..*\\.driver$"]
    const { stdout } = yield* (yield* Git).run(repo, args)
    const keys = new Set(["merge.union.driver", "merge.renormalize", ...stdout.split("\0").filter(Boolean)])
    // Unlike `-c`, this form takes a key that holds `=`.
    return Array.from(keys, (key) => `--config-env=${key}=ORQ_FALSE`)
  })

const env = { ORQ_FALSE: "false", GIT_NO_REPLACE_OBJECTS: "1" }

const nobody = { GIT_AUTHOR_NAME: "orq", GIT_AUTHOR_EMAIL: "", GIT_COMMITTER_NAME: "orq", GIT_COMMITTER_EMAIL: "" }

/** A commit that no ref names. */
export const looseCommit = (repo: string, tree: string, parents: ReadonlyArray<string>): GitCall<string> => {
  const args = ["commit-tree", "--no-gpg-sign", "-m", "orq", ...parents.flatMap((id) => ["-p", id]), tree]
  return Effect.flatMap(Git, (git) => git.output(repo, args, { env: { ...env, ...nobody } }))
}

/**
 * The base with the history that squashing `heads` left out. Against the base itself, a later commit that takes back
 * part of what they brought would seem to change nothing.
 */
export const asIfMerged = (repo: string, base: string, heads: ReadonlyArray<string>): GitCall<string> =>
  looseCommit(repo, `${base}^{tree}`, [base, ...heads])

/** The tree that merging two commits would give; undefined if they conflict. */
export const mergedTree = (repo: string, ours: string, theirs: string): GitCall<string | undefined> =>
  Effect.gen(function* () {
    const args = [...(yield* withoutDrivers(repo)), "merge-tree", "--write-tree", "--no-messages", ours, theirs]
    const merge = yield* (yield* Git).run(repo, args, { env })
    // A conflict also prints a tree, so the exit status comes first.
    if (merge.exitCode === 0) return merge.stdout.trim()
    if (merge.exitCode === 1 && merge.stdout !== "") return undefined
    yield* requireRecentGit
    return yield* failure("indisponivel", describeExit("git", merge))
  })

/** Is the content of `commit` already in `base`? Both are commit ids; an unknown one is a failure. */
export const proveContent = (repo: string, commit: string, base: string): GitCall<Proof> =>
  Effect.gen(function* () {
    const git = yield* Git
    const fork = yield* git.run(repo, ["merge-base", "--end-of-options", commit, base], { env })
    if (fork.exitCode > 1) return yield* failure("indisponivel", describeExit("git", fork))
    if (fork.exitCode === 1) return "unrelated"
    const forkPoint = fork.stdout.trim()
    if (forkPoint.startsWith(commit)) return "ancestor"

    const trees = yield* git.output(repo, ["rev-parse", ...[commit, forkPoint, base].map((id) => `${id}^{tree}`)], {
      env,
    })
    const [commitTree, forkTree, baseTree] = trees.split("\n")
    if (commitTree === forkTree) {
      // Pulling the base into a branch that is already in it adds a merge, and no work.
      const own = yield* git.output(repo, ["rev-list", "--no-merges", "--max-count=1", commit, `^${base}`], { env })
      return own === "" ? "content" : "empty"
    }

    const tree = yield* mergedTree(repo, base, commit)
    return tree === undefined ? "conflict" : tree === baseTree ? "content" : "missing"
  })
