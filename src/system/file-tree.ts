import { accessSync, constants, lstatSync, type Stats } from "node:fs"
import * as fs from "node:fs/promises"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import type { PathState } from "../domain/cleanup/facts.ts"
import type { OrqError } from "../domain/errors.ts"
import { codeOf, fileProblem, onFile } from "./files.ts"

// Nothing here follows a symbolic link below the root that it is given.

const onTree = <A>(root: string, calls: () => Promise<A>): Effect.Effect<A, OrqError> =>
  Effect.tryPromise({
    try: calls,
    catch: (thrown) => fileProblem(Predicate.hasProperty(thrown, "path") ? String(thrown.path) : root, thrown),
  })

const statIfExists = (path: string): Stats | undefined => {
  try {
    return lstatSync(path)
  } catch (thrown) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(thrown))) return undefined
    throw thrown
  }
}

export const stateOf = (path: string): Effect.Effect<PathState, OrqError> =>
  onFile(path, () => {
    const stats = statIfExists(path)
    if (stats === undefined) return "missing"
    return stats.isDirectory() ? "directory" : stats.isSymbolicLink() ? "link" : "other"
  })

export const isEmptyDirectory = (path: string): Effect.Effect<boolean, OrqError> =>
  onTree(path, async () => statIfExists(path)?.isDirectory() === true && (await fs.readdir(path)).length === 0)

export interface TreeNode {
  /** From the root. */
  readonly path: string
  readonly stats: Stats
}

export interface TreeListing {
  /** Each directory comes before what it holds. Sockets and pipes, which hold nothing, are left out. */
  readonly nodes: ReadonlyArray<TreeNode>
  readonly bytes: number
}

/** Lists the given entries of `root` and all below them, stopping once past `maxBytes`. */
export const listTree = (
  root: string,
  entries: ReadonlyArray<string>,
  { maxBytes = Infinity, except = [] }: { readonly maxBytes?: number; readonly except?: ReadonlyArray<string> } = {},
): Effect.Effect<TreeListing, OrqError> =>
  onTree(root, async () => {
    const nodes: Array<TreeNode> = []
    let bytes = 0
    // A set that grows as it is read: a queue in which no path comes twice.
    const pending = new Set(entries)
    for (const path of pending) {
      if (bytes > maxBytes) break
      if (except.includes(join(root, path))) continue
      const stats = await fs.lstat(join(root, path))
      if (stats.isDirectory())
        for (const name of (await fs.readdir(join(root, path))).sort()) pending.add(join(path, name))
      else if (stats.isFile()) bytes += stats.size
      else if (!stats.isSymbolicLink()) continue
      nodes.push({ path, stats })
    }
    return { nodes, bytes }
  })

const { R_OK, W_OK, X_OK } = constants

const allows = (path: string, mode: number): boolean => Either.isRight(Either.try(() => accessSync(path, mode)))

const isOwn = (path: string): boolean => lstatSync(path).uid === process.geteuid?.()

/** Paths are from the root. */
export interface TreeSurvey {
  /** The directories below the root that have a `.git`. */
  readonly checkouts: ReadonlyArray<string>
  /** A directory that this user cannot read, or cannot empty. The survey ends there. */
  readonly sealed?: string | undefined
}

/** What stands in the way of removing a tree. */
export const surveyTree = (root: string): Effect.Effect<TreeSurvey, OrqError> =>
  onTree(root, async () => {
    const checkouts: Array<string> = []
    const pending = ["."]
    for (const path of pending) {
      const directory = join(root, path)
      if (statIfExists(directory) && !allows(directory, R_OK | X_OK)) return { checkouts, sealed: path }
      const entries = await fs.readdir(directory, { withFileTypes: true })
      if (entries.length > 0 && !allows(directory, W_OK) && !isOwn(directory)) return { checkouts, sealed: path }
      for (const entry of entries) {
        if (entry.name === ".git" && path !== ".") checkouts.push(path)
        else if (entry.isDirectory()) pending.push(join(path, entry.name))
      }
    }
    return { checkouts }
  })

const copyDurably = async (from: string, to: string, { atime, mtime }: Stats): Promise<void> => {
  await fs.copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  await fs.utimes(to, atime, mtime)
  const file = await fs.open(to, "r")
  await file.sync().finally(() => file.close())
}

const isSame = async (a: string, b: string, stats: Stats, other: Stats): Promise<boolean> => {
  if (stats.isSymbolicLink()) return other.isSymbolicLink() && (await fs.readlink(a)) === (await fs.readlink(b))
  return other.isFile() && stats.size === other.size && (await fs.readFile(a)).equals(await fs.readFile(b))
}

/** False if something that is not a directory stands in the way. */
const makeDirectories = async (root: string, path: string): Promise<boolean> => {
  if (path === ".") return true
  if (!(await makeDirectories(root, dirname(path)))) return false
  const stats = statIfExists(join(root, path))
  if (stats === undefined) await fs.mkdir(join(root, path))
  return stats?.isDirectory() ?? true
}

export interface Copied {
  readonly written: number
  /** The paths at which something different already stood. */
  readonly occupied: ReadonlyArray<string>
}

/** Copies nodes between two existing directories. It overwrites nothing. */
export const copyTree = (from: string, to: string, nodes: ReadonlyArray<TreeNode>): Effect.Effect<Copied, OrqError> =>
  onTree(to, async () => {
    const occupied: Array<string> = []
    let written = 0
    for (const { path, stats } of nodes) {
      const [source, target] = [join(from, path), join(to, path)]
      const reachable = await makeDirectories(to, dirname(path))
      const present = reachable ? statIfExists(target) : undefined
      if (!reachable || present) {
        const same =
          present && (stats.isDirectory() ? present.isDirectory() : await isSame(source, target, stats, present))
        if (!same) occupied.push(path)
        continue
      }
      if (stats.isDirectory()) await fs.mkdir(target, stats.mode | 0o700)
      else if (stats.isSymbolicLink()) await fs.symlink(await fs.readlink(source, "buffer"), target)
      else await copyDurably(source, target, stats)
      written += 1
    }
    return { written, occupied }
  }).pipe(Effect.uninterruptible)

const unlock = async (directory: string): Promise<void> => {
  if (!allows(directory, R_OK | W_OK | X_OK) && isOwn(directory)) await fs.chmod(directory, 0o700)
  for (const entry of await fs.readdir(directory, { withFileTypes: true })) {
    if (entry.isDirectory()) await unlock(join(directory, entry.name))
  }
}

/** Makes the user's read-only directories, such as those of Go's module cache, removable. */
export const unlockTree = (root: string): Effect.Effect<void, OrqError> => onTree(root, () => unlock(root))

const remove = (path: string): Promise<void> => fs.rm(path, { recursive: true, force: true })

/** Read-only directories go too. The entry named `last` outlives the others. */
export const removeTree = (root: string, last?: string): Effect.Effect<void, OrqError> =>
  onTree(root, async () => {
    if (statIfExists(root)?.isDirectory()) {
      await unlock(root)
      for (const name of await fs.readdir(root)) if (name !== last) await remove(join(root, name))
    }
    await remove(root)
  }).pipe(Effect.uninterruptible)
