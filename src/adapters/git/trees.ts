import { copyFileSync, mkdirSync, mkdtempSync, rmSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import { messageOf } from "../../domain/errors.ts"
import { failure, type SourceFailure } from "../../domain/sources/source-failure.ts"
import { copyAsIs } from "../../system/file-tree.ts"
import type { Variables } from "../../system/settings.ts"
import { type Change, changesBetween, incomingChanges, modes } from "./changes.ts"
import { gitFile } from "./git-dir.ts"
import { type GitCall, local, run } from "./run-in-checkout.ts"

const diskFailure = (thrown: unknown): SourceFailure => failure("indisponivel", messageOf(thrown))

const onDisk = <A>(calls: () => A): GitCall<A> => Effect.try({ try: calls, catch: diskFailure })

/** Lends a copy of the worktree's index, so that reading its files stages nothing. */
const withIndexCopy = <A>(worktree: string, use: (env: Variables) => GitCall<A>): GitCall<A> => {
  const index = gitFile(worktree, "index")
  const copy = `${index}.orq`
  const remove = (): void => {
    for (const path of [copy, `${copy}.lock`]) rmSync(path, { force: true })
  }
  const make = onDisk(() => {
    remove()
    copyFileSync(index, copy)
    // Git reads again any file that is no older than the index, so the copy must not look newer.
    const seconds = Math.floor(statSync(index).mtimeMs / 1000)
    utimesSync(copy, seconds, seconds)
  })
  return Effect.acquireUseRelease(
    make,
    () => use({ GIT_INDEX_FILE: copy }),
    () => Effect.ignore(onDisk(remove)),
  )
}

/** The changes from one tree to another. */
export interface Difference {
  readonly without: string
  readonly with: string
}

export interface Files {
  /** Every file that git does not ignore, as it is. */
  readonly all: string
  /** The same, less the changes that were to be left out. */
  readonly kept: string
}

const indexLine = ({ path, id, before: [old] }: Change): string => `${old?.mode ?? 0} ${old?.id ?? id}\t${path}\0`

/** Puts each of these paths in the index as it was before its change. */
const undoInIndex = (worktree: string, changes: ReadonlyArray<Change>, env: Variables): GitCall<unknown> =>
  local(worktree, ["update-index", "-z", "--index-info"], { stdin: changes.map(indexLine).join(""), env })

/** In a file that was edited since, the lines are taken out if they are still as they were, and otherwise stay. */
const takeOutLines = (
  worktree: string,
  { without, with: changed }: Difference,
  path: string,
  env: Variables,
): GitCall<unknown> =>
  Effect.flatMap(run(worktree, ["diff-tree", "--patch", without, changed, "--", `:(literal)${path}`]), ({ stdout }) =>
    run(worktree, ["apply", "--cached", "--reverse", "--whitespace=nowarn"], { stdin: stdout, env }),
  )

/** Reads the worktree into trees. With `tracked`, a file that the index does not have is not looked for. */
export const readFiles = (worktree: string, leaveOut?: Difference, { tracked = false } = {}): GitCall<Files> =>
  withIndexCopy(worktree, (env) =>
    Effect.gen(function* () {
      yield* local(worktree, ["add", tracked ? "--update" : "--all"], { env })
      const all = yield* local(worktree, ["write-tree"], { env })
      if (leaveOut === undefined || all === leaveOut.with) return { all, kept: leaveOut?.without ?? all }

      const later = new Set((yield* changesBetween(worktree, leaveOut.with, all)).map(({ path }) => path))
      const changes = yield* changesBetween(worktree, leaveOut.without, leaveOut.with)
      const uneditedSince = changes.filter(({ path }) => !later.has(path))
      yield* undoInIndex(worktree, uneditedSince, env)
      for (const { path, mode, before } of changes) {
        if (later.has(path) && before.length > 0 && mode !== modes.absent)
          yield* takeOutLines(worktree, leaveOut, path, env)
      }
      return { all, kept: yield* local(worktree, ["write-tree"], { env }) }
    }),
  )

/** Whether `commit` is checked out and its files are untouched. It takes one process, and `readFiles` two. */
export const isCleanAt = (worktree: string, commit: string): GitCall<boolean> => {
  const status = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "-unormal", "--ignore-submodules=dirty"]
  return Effect.map(
    local(worktree, status, { env: { GIT_OPTIONAL_LOCKS: "0" } }),
    (report) => report.includes(`# branch.oid ${commit}`) && !/^[^#]/m.test(report),
  )
}

/** `tree`, less its changes to the paths that the commits being merged leave alone. */
export const mergedPart = (worktree: string, tree: string, merging: ReadonlyArray<string>): GitCall<string> =>
  withIndexCopy(worktree, (env) =>
    Effect.gen(function* () {
      const theirs = yield* Effect.forEach(merging, (commit) => incomingChanges(worktree, commit))
      const incoming = new Set(theirs.flat().map(({ path }) => path))
      const others = (yield* changesBetween(worktree, "HEAD", tree)).filter(({ path }) => !incoming.has(path))
      yield* local(worktree, ["read-tree", tree], { env })
      yield* undoInIndex(worktree, others, env)
      return yield* local(worktree, ["write-tree"], { env })
    }),
  )

export const treeWithout = (worktree: string, tree: string, paths: ReadonlyArray<string>): GitCall<string> =>
  withIndexCopy(worktree, (env) =>
    local(worktree, ["read-tree", tree], { env }).pipe(
      Effect.zipRight(
        local(worktree, ["update-index", "--force-remove", "-z", "--stdin"], { stdin: paths.join("\0"), env }),
      ),
      Effect.zipRight(local(worktree, ["write-tree"], { env })),
    ),
  )

/** By copy, since the two may be on different file systems. */
const move = (from: string, to: string): GitCall<void> =>
  copyAsIs(from, to).pipe(Effect.mapError(diskFailure), Effect.zipRight(onDisk(() => rmSync(from))))

/** Makes the worktree's files those of `tree`. Nothing is deleted: what differs is moved to a new folder in `aside`. */
export const restoreFiles = (worktree: string, tree: string, aside: string): GitCall<void> =>
  withIndexCopy(worktree, (env) =>
    Effect.gen(function* () {
      yield* local(worktree, ["add", "--all"], { env })
      const changes = (yield* changesBetween(worktree, tree, yield* local(worktree, ["write-tree"], { env }))).filter(
        ({ mode, before }) => mode !== modes.submodule && before[0]?.mode !== modes.submodule,
      )
      const present = changes.filter(({ mode }) => mode !== modes.absent)
      if (present.length > 0) {
        yield* onDisk(() => mkdirSync(aside, { recursive: true, mode: 0o700 }))
        const folder = yield* onDisk(() => mkdtempSync(join(aside, "sobras-")))
        for (const { path } of present) yield* move(join(worktree, path), join(folder, path))
      }
      const wanted = changes.filter(({ before }) => before.length > 0)
      if (wanted.length === 0) return
      yield* undoInIndex(worktree, wanted, env)
      const stdin = wanted.map(({ path }) => `${path}\0`).join("")
      yield* local(worktree, ["checkout-index", "--force", "-z", "--stdin"], { stdin, env })
    }),
  )
