import * as Effect from "effect/Effect"
import type { TreeNode } from "../../system/file-tree.ts"
import { Git } from "./git.ts"
import type { GitCall } from "./run-in-checkout.ts"
import { blobsOf, records } from "./worktree-state.ts"

export interface TreeEntry {
  readonly mode: string
  readonly object: string
}

/** HEAD's files, directories and submodules, by path. */
export const headEntries = (worktree: string): GitCall<ReadonlyMap<string, TreeEntry>> =>
  Effect.map(
    records(worktree, ["ls-tree", "-r", "-t", "-z", "HEAD"]),
    (lines) =>
      new Map(
        lines.map((line) => {
          const [, mode = "", object = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(line) ?? []
          return [path, { mode, object }]
        }),
      ),
  )

/** The paths marked `skip-worktree`, which a checkout does not write. */
const skippedPaths = (worktree: string): GitCall<ReadonlySet<string>> =>
  Effect.map(
    records(worktree, ["ls-files", "-t", "-z"]),
    (lines) => new Set(lines.filter((line) => line.startsWith("S")).map((line) => line.slice(2))),
  )

/** The paths that a checkout does not write as they are stored, and whether Git LFS is the only reason. */
const conversions = (worktree: string, paths: ReadonlyArray<string>): GitCall<ReadonlyMap<string, "lfs" | "other">> =>
  Effect.gen(function* () {
    const git = yield* Git
    const config = yield* git.run(worktree, ["config", "--get-regexp", "^core\\.(autocrlf|eol)$"])
    const everywhere = /^\S+( (true|yes|on|1|crlf))?$/im.test(config.stdout)
    const found = new Map<string, "lfs" | "other">(everywhere ? paths.map((path) => [path, "other"]) : [])
    const args = ["check-attr", "--all", "-z", "--stdin"]
    const listing = yield* git.output(worktree, args, { stdin: paths.join("\0"), timeout: "5 minutes" })
    for (const [, path = "", name = "", value = ""] of listing.matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)) {
      const converts = name === "eol" ? value === "crlf" : ["filter", "ident", "working-tree-encoding"].includes(name)
      if (!converts || value === "unset" || found.get(path) === "lfs") continue
      found.set(path, name === "filter" && value === "lfs" ? "lfs" : "other")
    }
    return found
  })

/**
 * The files that checking HEAD out would bring back byte for byte. `git status` cannot tell: it trusts timestamps, and
 * compares what is left after the filters.
 */
export const committedAmong = (
  worktree: string,
  head: ReadonlyMap<string, TreeEntry>,
  nodes: ReadonlyArray<TreeNode>,
): GitCall<ReadonlySet<string>> =>
  Effect.gen(function* () {
    const skipped = yield* skippedPaths(worktree)
    const paths = nodes
      .filter(
        ({ path, stats }) => stats.isFile() && head.get(path)?.mode === (stats.mode & 0o100 ? "100755" : "100644"),
      )
      .map(({ path }) => path)
      .filter((path) => !skipped.has(path))
    const matching = (some: ReadonlyArray<string>, raw: boolean): GitCall<ReadonlyArray<string>> =>
      Effect.map(blobsOf(worktree, some, { raw }), (blobs) =>
        some.filter((path, index) => head.get(path)?.object === blobs[index]),
      )
    const converted = yield* conversions(worktree, paths)
    const identical = new Set(yield* matching(paths, true))
    // An LFS pointer names its file's bytes by their hash, and making it puts them in the repository's LFS store.
    const inLfs = yield* matching(
      paths.filter((path) => converted.get(path) === "lfs" && !identical.has(path)),
      false,
    )
    return new Set([...[...identical].filter((path) => !converted.has(path)), ...inLfs])
  })
