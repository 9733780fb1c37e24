import { existsSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { ListedWorktree } from "../../domain/cleanup/facts.ts"
import { unreadable } from "../../domain/sources/source-failure.ts"
import { Git } from "./git.ts"
import { gitFile } from "./git-dir.ts"
import type { GitCall } from "./run-in-checkout.ts"

export const records = (
  directory: string,
  args: ReadonlyArray<string>,
  separator = "\0",
): GitCall<ReadonlyArray<string>> =>
  Effect.map(
    Effect.flatMap(Git, (git) => git.output(directory, args, { timeout: "5 minutes" })),
    (output) => output.split(separator).filter(Boolean),
  )

/** The main one comes first. Paths have their links resolved. */
export const listWorktrees = (repo: string): GitCall<ReadonlyArray<ListedWorktree>> =>
  Effect.map(records(repo, ["worktree", "list", "--porcelain", "-z"], "\0\0"), (all) =>
    all.map((record, index) => {
      const attribute = (name: string): string | undefined =>
        record
          .split("\0")
          .find((line) => line === name || line.startsWith(`${name} `))
          ?.slice(name.length + 1)
      return {
        path: attribute("worktree") ?? "",
        head: attribute("HEAD"),
        branch: attribute("branch")?.replace(/^refs\/heads\//, ""),
        main: index === 0,
        lock: attribute("locked"),
        prunable: attribute("prunable") !== undefined,
      }
    }),
  )

/** A name that is not UTF-8 no longer finds its file, which would pass for deleted. */
const isGarbled = (path: string): boolean => path.includes("\ufffd")

/** For `--stdin-paths`, which has no `-z`. */
export const asQuotedLine = (path: string): string => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`

/** The blob that each file would be: as `git add` would store it or, if `raw`, byte for byte. */
export const blobsOf = (
  worktree: string,
  paths: ReadonlyArray<string>,
  { raw }: { readonly raw: boolean },
): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (paths.length === 0) return []
    const stdin = paths.map(asQuotedLine).join("")
    const args = ["hash-object", ...(raw ? ["--no-filters"] : []), "--stdin-paths"]
    return (yield* (yield* Git).output(worktree, args, { stdin, timeout: "30 minutes" })).split("\n")
  })

/** Edits to `skip-worktree` and `assume-unchanged` files, which `git status` never looks at. */
const hiddenEdits = (worktree: string): GitCall<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const flagged = (yield* records(worktree, ["ls-files", "-v", "--stage", "-z"])).flatMap((line) => {
      const [, blob, path] = /^[a-zS] 1[02]\d{4} (\w+) \d\t(.+)$/s.exec(line) ?? []
      // A sparse checkout leaves such files off the disk.
      return path !== undefined && (isGarbled(path) || existsSync(join(worktree, path))) ? [{ blob, path }] : []
    })
    const blobs = yield* blobsOf(
      worktree,
      flagged.map(({ path }) => path),
      { raw: false },
    )
    return flagged.filter(({ blob }, index) => blob !== blobs[index]).map(({ path }) => path)
  })

const operations = {
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  MERGE_HEAD: "merge",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  sequencer: "cherry-pick",
  BISECT_LOG: "bisect",
}

export interface WorktreeStatus {
  readonly unfinished: string | undefined
  readonly changed: ReadonlyArray<string>
  /** Those of the changed that git does not know yet. */
  readonly untracked: ReadonlyArray<string>
  readonly ignored: ReadonlyArray<string>
}

/** All that differs from HEAD, whatever the configuration hides. It writes nothing, not even the index. */
export const worktreeStatus = (worktree: string): GitCall<WorktreeStatus> =>
  Effect.gen(function* () {
    const entries = (yield* records(worktree, [
      ...["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.untrackedCache=false"],
      ...["status", "--porcelain=v1", "-z", "-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=none"],
    ])).map((line) => ({ code: line.slice(0, 2), path: line.slice(3).replace(/\/$/, "") }))
    const garbled = entries.find(({ path }) => isGarbled(path))
    if (garbled) return yield* unreadable(`o nome de ${garbled.path} não é UTF-8; renomeie-o`)
    const conflicted = entries.some(({ code }) => /U|AA|DD/.test(code))
    const visible = entries.filter(({ code }) => code !== "!!").map(({ path }) => path)
    const [, operation] = Object.entries(operations).find(([file]) => existsSync(gitFile(worktree, file))) ?? []
    return {
      unfinished: operation ?? (conflicted ? "merge" : undefined),
      untracked: entries.filter(({ code }) => code === "??").map(({ path }) => path),
      changed: [...new Set([...visible, ...(yield* hiddenEdits(worktree))])],
      ignored: entries.filter(({ code }) => code === "!!").map(({ path }) => path),
    }
  })
