import { existsSync, lstatSync, readdirSync, type Stats } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import type { RefusedPath } from "../../domain/secrets/refusal.ts"
import { type Entry, modes } from "./changes.ts"
import { gitFile } from "./git-dir.ts"
import { type GitCall, local, run } from "./run-in-checkout.ts"
import { asQuotedLine } from "./worktree-state.ts"

/** `tag` is that of `git ls-files -v`: `S` for skip-worktree, and lower case for assume-unchanged. */
interface Indexed extends Entry {
  readonly tag: string
}

const withReason =
  (reason: string) =>
  (path: string): RefusedPath => ({ path, reason })

const asNested = withReason("é outro repositório git; apague o .git dele, ou ponha-o no .gitignore")

const fieldsOf = (output: string): ReadonlyArray<string> => output.split("\0").filter(Boolean)

const statsOf = (worktree: string, { path }: Entry): Stats | undefined =>
  Either.getOrUndefined(Either.try(() => lstatSync(join(worktree, path))))

const inSubmodule = (worktree: string, submodule: Entry): GitCall<ReadonlyArray<RefusedPath>> =>
  Effect.gen(function* () {
    const folder = join(worktree, submodule.path)
    if (!statsOf(worktree, submodule)?.isDirectory()) return []
    const under = (name: string): string => `${submodule.path}/${name}`
    if (!existsSync(join(folder, ".git"))) {
      return readdirSync(folder).map(under).map(withReason("está na pasta de um submódulo que não foi baixado"))
    }
    const declared = yield* run(worktree, ["config", "-z", "--file", ".gitmodules", "--get-regexp", "\\.path$"])
    if (!declared.stdout.includes(`\n${submodule.path}\0`)) return [asNested(submodule.path)]
    // The branch's line comes first, so that the first file's is not trimmed.
    const args = ["status", "--porcelain", "--branch", "-z", "--no-renames", "-uall", "--ignore-submodules=none"]
    const edited = fieldsOf(yield* local(folder, args))
      .slice(1)
      .map((line) => under(line.slice(3)))
    return edited.map(withReason("é uma mudança sem commit dentro de um submódulo"))
  })

/** Git does not look at such files, so their content is compared here. One that is absent was not checked out. */
const hiddenEdits = (worktree: string, hidden: ReadonlyArray<Indexed>): GitCall<ReadonlyArray<RefusedPath>> =>
  Effect.gen(function* () {
    const files = hidden.filter((entry) => statsOf(worktree, entry)?.isFile())
    const stdin = files.map(({ path }) => asQuotedLine(path)).join("")
    const ids =
      files.length === 0 ? [] : (yield* local(worktree, ["hash-object", "--stdin-paths"], { stdin })).split("\n")
    const deleted = hidden.filter((entry) => entry.tag === "h" && statsOf(worktree, entry) === undefined)
    return [...files.filter(({ id }, index) => id !== ids[index]), ...deleted].map(({ path, tag }) => ({
      path,
      reason: `foi mudado, mas está marcado com ${tag === "h" ? "assume-unchanged" : "skip-worktree"}`,
    }))
  })

/** What `git add` takes only when it is told to go beyond the sparse checkout. */
const outsideSparseCone = (worktree: string): GitCall<ReadonlyArray<RefusedPath>> =>
  Effect.gen(function* () {
    if (!existsSync(gitFile(worktree, "info/sparse-checkout"))) return []
    const wouldAdd = (...flags: ReadonlyArray<string>): GitCall<ReadonlyArray<string>> =>
      Effect.map(run(worktree, ["add", "--all", "--dry-run", ...flags]), ({ stdout }) =>
        Array.from(stdout.matchAll(/^\w+ '(.*?)'$/gms), ([, path = ""]) => path),
      )
    const inside = new Set(yield* wouldAdd())
    const outside = (yield* wouldAdd("--sparse")).filter((path) => !inside.has(path))
    return outside.map(withReason("está fora do sparse-checkout"))
  })

/** The edits that a commit of the whole worktree would leave out without a word. Usually one git process. */
export const droppedEdits = (worktree: string): GitCall<ReadonlyArray<RefusedPath>> =>
  Effect.gen(function* () {
    const listing = yield* local(worktree, ["ls-files", "-z", "-v", "--stage", "--others", "--exclude-standard"])
    const lines = fieldsOf(listing)
    const indexed = lines.flatMap((line): ReadonlyArray<Indexed> => {
      const [, tag, mode = "", id = "", path = ""] = /^([^?]) (\d+) (\w+) \d\t(.+)$/s.exec(line) ?? []
      return tag ? [{ tag, mode, id, path }] : []
    })
    // Git lists the files of a new folder one by one, unless it is a repository.
    const nested = lines.filter((line) => line.startsWith("? ") && line.endsWith("/")).map((line) => line.slice(2, -1))
    const submodules = indexed.filter(({ mode }) => mode === modes.submodule)
    const hidden = indexed.filter(({ tag, mode }) => /[Ssh]/.test(tag) && mode !== modes.submodule)
    return [
      ...nested.map(asNested),
      ...(yield* Effect.forEach(submodules, (entry) => inSubmodule(worktree, entry))).flat(),
      ...(yield* hiddenEdits(worktree, hidden)),
      ...(yield* outsideSparseCone(worktree)),
    ]
  })
