import { join, resolve } from "node:path"
import { peekFile } from "../../system/file-tree.ts"
import { resolveLinks } from "../../system/links.ts"

/** Where the `.git` file of a linked worktree or a submodule leads; undefined if there is no such file. */
export const linkedGitDir = (checkout: string): string | undefined => {
  const [, named] = /^gitdir: (.+)/.exec(peekFile(join(checkout, ".git")) ?? "") ?? []
  // A relative path starts from where the checkout really is.
  return named && resolve(resolveLinks(checkout), named)
}

/** A checkout's own git directory, which holds its index, reflog, sparse patterns and submodules. */
export const gitDirOf = (checkout: string): string => linkedGitDir(checkout) ?? join(checkout, ".git")

export const gitFile = (checkout: string, name: string): string => join(gitDirOf(checkout), name)
