import { percentDecoded } from "../text.ts"
import { nameOf, parentOf, type TreeEntry } from "./folder.ts"
import type { SpecError } from "./spec.ts"

export interface SpecFile {
  /** From the repository's root. */
  readonly path: string
  /** In the spec's own folder, or in the one above it. */
  readonly role: "pasta" | "epico"
  /** Empty if it is too large. */
  readonly content: string
  readonly size: number
  readonly tooLarge: boolean
}

/** The spec at one commit. It has at least one file. */
export interface SpecVersion {
  readonly sha: string
  readonly readAt: string
  readonly files: ReadonlyArray<SpecFile>
}

export interface SpecContent {
  /** Undefined until it has been read. */
  readonly version: SpecVersion | undefined
  /** Why the last read failed. */
  readonly error: SpecError | null
}

const maxFileBytes = 1024 * 1024
const maxSpecBytes = 4 * maxFileBytes

export const fitsBeside = (files: ReadonlyArray<SpecFile>, size: number): boolean =>
  size <= maxFileBytes && files.reduce((sum, file) => sum + (file.tooLarge ? 0 : file.size), size) <= maxSpecBytes

const isDocument = ({ path, isRegular }: TreeEntry): boolean => isRegular && path.endsWith(".md")

const usualNames = ["spec.md", "plano.md", "decisoes.md"]

const rankOf = ({ path }: TreeEntry): number => {
  const rank = usualNames.indexOf(nameOf(path))
  return rank === -1 ? usualNames.length : rank
}

/** Among a folder's entries: the usual documents, then the others by name. */
export const ownDocuments = (entries: ReadonlyArray<TreeEntry>): ReadonlyArray<TreeEntry> =>
  entries.filter(isDocument).sort((a, b) => rankOf(a) - rankOf(b) || (a.path < b.path ? -1 : 1))

/** Among the parent folder's entries: its README, then the documents at these paths, in their order. */
export const epicDocuments = (
  entries: ReadonlyArray<TreeEntry>,
  mentioned: ReadonlyArray<string>,
): ReadonlyArray<TreeEntry> => {
  const documents = new Map(entries.filter(isDocument).map((entry) => [entry.path, entry]))
  const readme = [...documents.keys()].filter((path) => nameOf(path) === "README.md")
  return [...new Set([...readme, ...mentioned])].flatMap((path) => documents.get(path) ?? [])
}

/** The path that a link in the file at `from` names; undefined for one that leaves the repository or names no file. */
export const linkTarget = (from: string, href: string): string | undefined => {
  const [written = ""] = href.split(/[?#]/)
  if (written === "" || /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(written)) return undefined
  const path = percentDecoded(written)
  const segments: Array<string> = []
  for (const segment of `${path.startsWith("/") ? "" : parentOf(from)}/${path}`.split("/")) {
    if (segment === ".." && segments.pop() === undefined) return undefined
    if (!["", ".", ".."].includes(segment)) segments.push(segment)
  }
  return segments.join("/")
}
