import { existsSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { modes } from "../../adapters/git/changes.ts"
import { committedAmong, headEntries } from "../../adapters/git/committed-files.ts"
import { gitDirOf, linkedGitDir } from "../../adapters/git/git-dir.ts"
import { changedSinceAdded, hasOwnWork, hasUnpushedCommits } from "../../adapters/git/reachability.ts"
import { worktreeStatus } from "../../adapters/git/worktree-state.ts"
import { hasToolName, isInstalled, isToolOutput } from "../../domain/cleanup/disposable.ts"
import { isDockerFile } from "../../domain/cleanup/docker.ts"
import {
  type FolderContents,
  type HeldFile,
  isInside,
  pathPrefixes,
  type ToolFolders,
  type WorktreeContents,
} from "../../domain/cleanup/facts.ts"
import { listTree, peekFile, surveyTree, type TreeNode } from "../../system/file-tree.ts"
import { resolveLinks } from "../../system/links.ts"
import type { Cleaning } from "./services.ts"

// All that is on disk is held, except for what a tool alone writes and what a commit has byte for byte.

const asHeld = ({ path, stats }: TreeNode): HeldFile => ({ path, bytes: stats.isFile() ? stats.size : 0 })

const isDisposable = (root: string, node: TreeNode, folders: ToolFolders): boolean =>
  isToolOutput(
    { ...asHeld(node), isDirectory: node.stats.isDirectory(), peek: (name) => peekFile(join(root, node.path, name)) },
    folders,
  )

const dockerFileAmong = (root: string, paths: ReadonlyArray<string>): string | undefined => {
  const found = paths.find(isDockerFile)
  return found && join(root, found)
}

const realGitDir = (checkout: string): string | undefined => {
  const gitDir = linkedGitDir(checkout)
  return gitDir && resolveLinks(gitDir)
}

export const emptyFolder: FolderContents = { worktrees: [], obstacle: undefined, held: [], dockerFile: undefined }

/** A repository that lies whole in the folder is held like any other files. */
export const readFolder = (folder: string, toolFolders: ToolFolders): Cleaning<FolderContents> =>
  Effect.gen(function* () {
    const { checkouts, obstacle } = yield* surveyTree(folder)
    const worktrees = checkouts
      .map((path) => join(folder, path))
      .filter((path) => !isInside(realGitDir(path) ?? folder, folder))
    if (obstacle) return { ...emptyFolder, worktrees, obstacle }
    const nodes = yield* listTree(
      folder,
      (node) => worktrees.includes(join(folder, node.path)) || isDisposable(folder, node, toolFolders),
    )
    const own = nodes.map(({ path }) => path).filter((path) => !checkouts.some((each) => isInside(path, each)))
    return { worktrees, obstacle, held: nodes.map(asHeld), dockerFile: dockerFileAmong(folder, own) }
  })

/** The git directories of a worktree's submodules, those that `deinit` or `git rm` left behind included. */
const submoduleStores = (modules: string): Cleaning<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    if (!existsSync(modules)) return []
    const nodes = yield* listTree(modules, ({ path }) => basename(dirname(path)) === "objects")
    return nodes
      .map(({ path }) => path)
      .filter((path) => ["HEAD", "objects"].every((name) => existsSync(join(modules, path, name))))
  })

/** The first repository in the worktree that is neither a submodule with nothing to push, nor an untouched download. */
const nestedIn = (
  worktree: string,
  modules: string,
  checkouts: ReadonlyArray<string>,
  toolFolders: ToolFolders,
): Cleaning<string | undefined> =>
  Effect.gen(function* () {
    const needsPerson = (path: string): Cleaning<boolean> => {
      const checkout = join(worktree, path)
      const gitDir = realGitDir(checkout)
      if (gitDir !== undefined) return isInside(gitDir, modules) ? hasUnpushedCommits(checkout) : Effect.succeed(true)
      return isInstalled(dirname(path), toolFolders)
        ? Effect.orElseSucceed(hasOwnWork(checkout), () => true)
        : Effect.succeed(true)
    }
    for (const path of checkouts) if (yield* needsPerson(path)) return path
    const inUse = checkouts.map((path) => realGitDir(join(worktree, path)))
    for (const name of yield* submoduleStores(modules)) {
      const store = join(modules, name)
      if (!inUse.includes(store) && (yield* hasUnpushedCommits(store))) return name
    }
    return undefined
  })

export const readWorktree = (worktree: string, toolFolders: ToolFolders): Cleaning<WorktreeContents> =>
  Effect.gen(function* () {
    const { checkouts, obstacle } = yield* surveyTree(worktree)
    if (obstacle) {
      return {
        ...emptyFolder,
        obstacle,
        unfinished: undefined,
        nested: undefined,
        changed: [],
        unseen: [],
        ignored: [],
        needsForce: false,
      }
    }
    const { unfinished, changed, untracked, ignored } = yield* worktreeStatus(worktree)
    const head = yield* headEntries(worktree)
    const modules = join(resolveLinks(gitDirOf(worktree)), "modules")
    const nodes = yield* listTree(
      worktree,
      (node) => node.path === ".git" || (!head.has(node.path) && isDisposable(worktree, node, toolFolders)),
    )
    const committed = yield* committedAmong(worktree, head, nodes)
    const held = nodes.filter(({ path, stats }) => !committed.has(path) && !(stats.isDirectory() && head.has(path)))

    // What an install leaves is nobody's work, even where `.gitignore` misses it, as it does a `node_modules` link.
    const installed = new Set(
      untracked.filter((path) =>
        pathPrefixes(path).some((each) => !head.has(each) && hasToolName(basename(each), toolFolders)),
      ),
    )
    const isEmptySubmodule = (path: string): boolean =>
      head.get(path)?.mode === modes.submodule && !checkouts.includes(path)
    return {
      obstacle,
      held: held.map(asHeld),
      dockerFile: dockerFileAmong(worktree, [...changed, ...ignored, ...(yield* changedSinceAdded(worktree))]),
      unfinished,
      nested: yield* nestedIn(worktree, modules, checkouts, toolFolders),
      changed: changed.filter((path) => !installed.has(path)),
      unseen: held
        .filter(({ path, stats }) => !stats.isDirectory() && pathPrefixes(path).some(isEmptySubmodule))
        .map(({ path }) => path),
      ignored,
      needsForce: changed.length > 0 || checkouts.length > 0 || existsSync(modules),
    }
  })
