import { type HeldFile, pathPrefixes, type ToolFolders } from "./facts.ts"

const maxEntryBytes = 10 * 1024 * 1024
const maxRescueBytes = 1024 * 1024 * 1024

const toolFolderNames = [
  ...["node_modules", "node-compile-cache", ".next", ".nuxt", ".svelte-kit", ".angular", ".turbo"],
  ...[".pnpm-store", ".parcel-cache", ".vite", ".astro", ".docusaurus", ".nyc_output"],
  ...[".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".tox", ".nox"],
  ...[".gradle", ".dart_tool", ".zig-cache", ".stack-work", "dist-newstyle", ".elixir_ls"],
]

/** People also put files of their own in these, so they are held, and may be large. */
const buildFolderNames = [
  ...["dist", "build", "_build", ".build", ".output", "target", "bin", "obj", "coverage"],
  ...["venv", "vendor", "deps", "Pods", ".yarn", ".nx", ".terraform"],
]

const isBuildName = (name = ""): boolean => buildFolderNames.includes(name)

export const toolFoldersFrom = (setting = ""): ToolFolders => {
  const words = setting.split(",").map((word) => word.trim().replace(/\/$/, ""))
  return {
    added: words.filter((word) => !word.startsWith("-")),
    excluded: words.filter((word) => word.startsWith("-")).map((word) => word.slice(1)),
  }
}

export const hasToolName = (name: string, { added, excluded }: ToolFolders): boolean =>
  [...toolFolderNames, ...added].includes(name) && !excluded.includes(name)

/** Whether a build or a package manager may have put this path there. */
export const isInstalled = (path: string, folders: ToolFolders): boolean =>
  path.split("/").some((name) => isBuildName(name) || hasToolName(name, folders))

export interface Entry extends HeldFile {
  readonly isDirectory: boolean
  /** The start of a file, by its path from the entry; undefined if there is none. */
  readonly peek: (name: string) => string | undefined
}

const cacheSignature = "Signature: 8a477f597d28d172789f06886806bc55"

/** Whether only a tool writes there, so that it needs no copy. */
export const isToolOutput = ({ path, bytes, isDirectory, peek }: Entry, folders: ToolFolders): boolean => {
  const names = path.split("/")
  const name = names.at(-1) ?? ""
  // In a repository's own files, `node_modules` would be part of a branch's name.
  if (path === "." || names.some((each) => each.endsWith(".git")) || folders.excluded.includes(name)) return false
  const isTagged = (folder: string): boolean => peek(`${folder}CACHEDIR.TAG`)?.startsWith(cacheSignature) === true
  // Cargo tags `target` and builds in its subfolders, so a small file at the top may be a person's.
  const parent = names.at(-2) ?? ""
  const isInTaggedBuild = isBuildName(parent) && !folders.excluded.includes(parent) && isTagged("../")
  if (!isDirectory) return (isInTaggedBuild || folders.added.includes(name)) && bytes > maxEntryBytes
  return (
    isInTaggedBuild ||
    hasToolName(name, folders) ||
    (!isBuildName(name) && isTagged("")) ||
    (name === "venv" && peek("pyvenv.cfg") !== undefined)
  )
}

/** The entries whose held files add up to more than `limit`. */
const entriesOver = (
  limit: number,
  held: ReadonlyArray<HeldFile>,
  entryOf: (path: string) => string | undefined,
): ReadonlyArray<string> => {
  const sizes = new Map<string, number>()
  for (const { path, bytes } of held) {
    const entry = entryOf(path)
    if (entry !== undefined) sizes.set(entry, (sizes.get(entry) ?? 0) + bytes)
  }
  return [...sizes].filter(([, bytes]) => bytes > limit).map(([entry]) => entry)
}

/** Ignored entries that may be someone's data, which a rescue that expires is no place for. */
export const largeIgnored = (held: ReadonlyArray<HeldFile>, ignored: ReadonlyArray<string>): ReadonlyArray<string> => {
  const entries = new Set(ignored)
  return entriesOver(maxEntryBytes, held, (path) => {
    const entry = pathPrefixes(path).find((prefix) => entries.has(prefix))
    return entry?.split("/").some(isBuildName) ? undefined : entry
  })
}

/** Undefined if the files fit in one rescue; otherwise the top-level entries that weigh most. */
export const excessIn = (held: ReadonlyArray<HeldFile>): ReadonlyArray<string> | undefined =>
  held.reduce((total, { bytes }) => total + bytes, 0) > maxRescueBytes
    ? entriesOver(maxEntryBytes, held, (path) => path.split("/")[0])
    : undefined
