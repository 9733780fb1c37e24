import * as Either from "effect/Either"
import { invalid, type OrqError, type Parsed, problem } from "../errors.ts"
import { isSafe, quoted } from "../text.ts"

/** Anything in a commit but a folder. */
export interface TreeEntry {
  /** From the repository's root. */
  readonly path: string
  /** Git's id of the content. */
  readonly id: string
  /** False for a symbolic link or a submodule. */
  readonly isRegular: boolean
  /** In bytes, if the listing tells it. */
  readonly size: number | undefined
}

/** Relative to the repository's root, with no `.` segment and no trailing slash. */
export const parseFolder = (typed: string): Parsed<string> => {
  const text = typed.trim()
  const segments = text.split("/").filter((segment) => segment !== "" && segment !== ".")
  return segments.length === 0 || segments.includes("..") || /^\/|\\/.test(text) || !isSafe(text)
    ? invalid(
        `${quoted(typed)} não é uma pasta dentro do repositório`,
        "escreva-a a partir da raiz, com / e sem `..`, como docs/specs/frete/TG-215",
      )
    : Either.right(segments.join("/"))
}

export const isInFolder = (folder: string, path: string): boolean => path.startsWith(`${folder}/`)

/** Empty at the repository's root. */
export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")))

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1)

export const missingFolder = (folder: string, sha: string): OrqError =>
  problem("pasta_da_spec_ausente", `a pasta ${quoted(folder)} não existe ou está vazia no commit ${sha}`)

/** Decisions, the approval among them, go on being written down after it. */
const decisionLog = "decisoes.md"

/** What was added, removed or changed between two listings of a folder, relative to it and sorted. */
export const changesBetween = (
  folder: string,
  approved: ReadonlyArray<TreeEntry>,
  head: ReadonlyArray<TreeEntry>,
): ReadonlyArray<string> => {
  const byPath = (entries: ReadonlyArray<TreeEntry>): ReadonlyMap<string, string> =>
    new Map(entries.map(({ path, id }) => [path.slice(folder.length + 1), id]))
  const [before, after] = [byPath(approved), byPath(head)]
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => path !== decisionLog && before.get(path) !== after.get(path))
    .sort()
}
