import { accessSync, constants, existsSync, lstatSync, readFileSync, type Stats } from "node:fs"
import * as fs from "node:fs/promises"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { isInside, type PathState, type TreeObstacle } from "../domain/cleanup/facts.ts"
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

/** The nodes at exactly these paths, with nothing that lies below them. */
export const nodesAt = (root: string, paths: ReadonlyArray<string>): Effect.Effect<ReadonlyArray<TreeNode>, OrqError> =>
  onTree(root, async () => paths.map((path) => ({ path, stats: lstatSync(join(root, path)) })))

/** Each directory comes before what it holds. Sockets and pipes, which hold nothing, are left out. */
export const listTree = (
  root: string,
  skip: (node: TreeNode) => boolean = () => false,
): Effect.Effect<ReadonlyArray<TreeNode>, OrqError> =>
  onTree(root, async () => {
    const nodes: Array<TreeNode> = []
    const pending = ["."]
    for (const path of pending) {
      const stats = lstatSync(join(root, path))
      if (!(stats.isDirectory() || stats.isFile() || stats.isSymbolicLink()) || skip({ path, stats })) continue
      if (path !== ".") nodes.push({ path, stats })
      if (stats.isDirectory())
        for (const name of (await fs.readdir(join(root, path))).sort()) pending.push(join(path, name))
    }
    return nodes
  })

/** The start of a regular file; undefined if there is none to read. */
export const peekFile = (path: string): string | undefined =>
  Either.getOrUndefined(
    Either.try(() => {
      const stats = statIfExists(path)
      return stats?.isFile() && stats.size < 65_536 ? readFileSync(path, "utf8") : undefined
    }),
  )

const { R_OK, W_OK, X_OK } = constants

const allows = (path: string, mode: number): boolean => Either.isRight(Either.try(() => accessSync(path, mode)))

const isOwn = (path: string): boolean => lstatSync(path).uid === process.geteuid?.()

export interface TreeSurvey {
  /** The directories below the root that have a `.git`, as paths from the root. */
  readonly checkouts: ReadonlyArray<string>
  /** The survey ends at the first. */
  readonly obstacle?: TreeObstacle | undefined
}

/** Linux's, where a bind mount may be on the device of all that is around it. Elsewhere the device tells. */
const mountPoints = (): ReadonlyArray<string> =>
  (existsSync("/proc/self/mountinfo") ? readFileSync("/proc/self/mountinfo", "utf8").split("\n") : []).flatMap(
    (line) =>
      line.split(" ")[4]?.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8))) ?? [],
  )

/** What stands in the way of removing a tree, whose root has its links resolved. */
export const surveyTree = (root: string): Effect.Effect<TreeSurvey, OrqError> =>
  onTree(root, async () => {
    const checkouts: Array<string> = []
    const stopAt = (kind: TreeObstacle["kind"], path: string): TreeSurvey => ({ checkouts, obstacle: { kind, path } })
    const mount = mountPoints().find((point) => isInside(point, root))
    if (mount) return stopAt("mount", mount)
    const { dev } = lstatSync(root)
    const pending = ["."]
    for (const path of pending) {
      const directory = join(root, path)
      if (lstatSync(directory).dev !== dev) return stopAt("mount", directory)
      if (!allows(directory, R_OK | X_OK)) return stopAt("permission", directory)
      const entries = await fs.readdir(directory, { withFileTypes: true })
      if (entries.length > 0 && !allows(directory, W_OK) && !isOwn(directory)) return stopAt("permission", directory)
      for (const entry of entries) {
        const inside = join(directory, entry.name)
        if (entry.name.includes("\ufffd") && !statIfExists(inside)) return stopAt("encoding", inside)
        if (entry.name === ".git" && path !== ".") checkouts.push(path)
        else if (entry.isDirectory()) pending.push(join(path, entry.name))
      }
    }
    return { checkouts }
  })

/** A copy that is cut short leaves nothing under the file's own name, and the next one takes its draft over. */
const copyDurably = async (from: string, to: string, { atime, mtime }: Stats): Promise<void> => {
  const draft = join(dirname(to), ".orq-copia-em-andamento")
  await fs.rm(draft, { force: true })
  await fs.copyFile(from, draft, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE)
  await fs.utimes(draft, atime, mtime)
  const file = await fs.open(draft, "r")
  await file.sync().finally(() => file.close())
  await fs.rename(draft, to)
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

/** Copies a file, a folder or a link as it is. Node 24's `cpSync` would follow the link, and fail on a broken one. */
export const copyAsIs = (from: string, to: string): Effect.Effect<void, OrqError> =>
  onTree(from, () => fs.cp(from, to, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true })).pipe(
    Effect.uninterruptible,
  )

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
