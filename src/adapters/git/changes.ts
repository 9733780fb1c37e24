import * as Effect from "effect/Effect"
import { type GitCall, local } from "./run-in-checkout.ts"

export const modes = { absent: "000000", link: "120000", submodule: "160000" } as const

/** What a tree has at a path. */
export interface Entry {
  readonly path: string
  readonly mode: string
  readonly id: string
}

/** An entry that differs from that of every parent. */
export interface Change extends Entry {
  /** What the parents had in its place, under its old name if it was moved or copied. */
  readonly before: ReadonlyArray<Entry>
}

export interface Commit {
  readonly id: string
  /** Its author, committer and message. */
  readonly text: string
  readonly changes: ReadonlyArray<Change>
}

/** The format that `readChange` reads, whatever the clone is configured to show. */
const raw = ["--raw", "-z", "--no-abbrev", "--no-color", "--no-relative", "--ignore-submodules=none"]

/** A push sends the real objects, not their replacements. */
export const realObjects = { GIT_NO_REPLACE_OBJECTS: "1" }

/** Reads a record such as `:100644 100644 <id> <id> R90`, which has a colon per parent, and takes its paths. */
const readChange = (record: string, nextPath: () => string): Change => {
  const parents = record.lastIndexOf(":") + 1
  const words = record.slice(parents).split(" ")
  const oldPaths = Array.from({ length: parents > 1 ? parents : Number(/ [RC]\d*$/.test(record)) }, nextPath)
  const path = nextPath()
  const entry = (index: number): Entry => ({
    path: oldPaths[index] ?? path,
    mode: words[index] ?? "",
    id: words[parents + 1 + index] ?? "",
  })
  const before = Array.from({ length: parents }, (_, index) => entry(index))
  return { ...entry(parents), before: before.filter(({ mode }) => mode !== modes.absent) }
}

/** Output in NUL-separated fields, as changes and the headers between them. */
function* readRaw(output: string): Generator<Change | string> {
  const fields = output.split("\0").values()
  for (const field of fields) {
    const record = field.trimStart()
    if (record.startsWith(":")) yield readChange(record, () => fields.next().value ?? "")
    else if (record !== "") yield record
  }
}

/** The commits of `head` that none of `known` has, oldest first. A merge lists only what it changed itself. */
export const commitsBeyond = (
  directory: string,
  head: string,
  known: ReadonlyArray<string>,
): GitCall<ReadonlyArray<Commit>> =>
  Effect.gen(function* () {
    const format = ["--format=%H %an <%ae>%n%cn <%ce>%n%B", "--encoding=UTF-8", "--no-show-signature", "--no-mailmap"]
    const diffs = [...raw, "--root", "-C", "-c", "--combined-all-paths"]
    // `--ignore-missing` covers only what follows it.
    const range = [head, "--ignore-missing", ...known.map((name) => `^${name}`), "--"]
    const args = ["log", "--topo-order", "--reverse", ...format, ...diffs, ...range]
    const commits: Array<Commit & { readonly changes: Array<Change> }> = []
    for (const item of readRaw(yield* local(directory, args, { env: realObjects }))) {
      if (typeof item !== "string") commits.at(-1)?.changes.push(item)
      else commits.push({ id: item.slice(0, item.indexOf(" ")), text: item.slice(item.indexOf(" ")), changes: [] })
    }
    return commits
  })

const diff = (directory: string, args: ReadonlyArray<string>): GitCall<ReadonlyArray<Change>> =>
  Effect.map(local(directory, ["diff", ...raw, ...args, "--"]), (output) =>
    [...readRaw(output)].filter((item) => typeof item !== "string"),
  )

/** What `to` changed since it parted from `from`, as its MR would show. */
export const changesSince = (directory: string, from: string, to: string): GitCall<ReadonlyArray<Change>> =>
  diff(directory, ["-M", `${from}...${to}`])

/** Each path that a commit changed since it parted from `HEAD`. */
export const incomingChanges = (directory: string, commit: string): GitCall<ReadonlyArray<Change>> =>
  diff(directory, ["--no-renames", `HEAD...${commit}`])

/** Each path at which two trees differ. */
export const changesBetween = (directory: string, from: string, to: string): GitCall<ReadonlyArray<Change>> =>
  from === to ? Effect.succeed([]) : diff(directory, ["--no-renames", from, to])

/** Each path at which the index differs from a commit. */
export const changesInIndex = (directory: string, commit: string): GitCall<ReadonlyArray<Change>> =>
  diff(directory, ["--no-renames", "--cached", commit])

/** A commit's files; with `under`, only those in or at these paths. */
export const entriesOf = (
  directory: string,
  commit: string,
  under: ReadonlyArray<string> = [],
): GitCall<ReadonlyArray<Entry>> =>
  Effect.map(local(directory, ["ls-tree", "-r", "-z", commit, "--", ...under], { env: realObjects }), (output) =>
    Array.from(output.matchAll(/(\d+) \w+ (\w+)\t([^\0]+)/g), ([, mode = "", id = "", path = ""]) => ({
      mode,
      id,
      path,
    })),
  )
