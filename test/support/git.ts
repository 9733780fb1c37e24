import { execFileSync, spawnSync } from "node:child_process"
import { appendFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { scratchDir } from "./orq.ts"

/** Content by relative path; null deletes the file. */
export type Files = Record<string, string | Uint8Array | null>
export type MergeStyle = "merge" | "squash" | "fast-forward"

const env = { PATH: process.env.PATH, LC_ALL: "C", GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" }
const identity = "[user]\n\tname = Test\n\temail = test@example.com\n"

export function writeFiles(dir: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name)
    mkdirSync(dirname(path), { recursive: true })
    if (content === null) rmSync(path)
    else writeFileSync(path, content)
  }
}

/** Drives git in one directory, with none of the developer's configuration. */
export function gitIn(path: string) {
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", path, ...args], { env, encoding: "utf8", stdio: "pipe" }).trimEnd()
  return {
    path,
    git,
    write: (files: Files) => writeFiles(path, files),
    /** Gives the new commit. */
    commit(files: Files, message = `Change ${Object.keys(files).join(", ")}`) {
      writeFiles(path, files)
      git("add", "--all")
      git("commit", "--quiet", "--allow-empty", "--message", message)
      return git("rev-parse", "HEAD")
    },
    /** Undefined if there is no such ref. */
    tip: (ref: string) =>
      spawnSync("git", ["-C", path, "rev-parse", "--verify", "--quiet", ref], {
        env,
        encoding: "utf8",
      }).stdout.trim() || undefined,
  }
}

export type Checkout = ReturnType<typeof gitIn>

/** A repository of its own, with no commit. */
export function initRepo(path: string) {
  gitIn("/").git("init", "--quiet", "--template=", "--initial-branch=main", path)
  appendFileSync(join(path, ".git/config"), identity)
  return gitIn(path)
}

/** A clone at `<dir>/<name>` whose `origin` is a bare repository, both with one commit on `main`. */
export function makeRepo({ dir = scratchDir(), name = "app", files = { "README.md": "app\n" } as Files } = {}) {
  const origin = gitIn(join(dir, `${name}.git`))
  gitIn("/").git("init", "--quiet", "--bare", "--template=", "--initial-branch=main", origin.path)
  const clone = initRepo(join(dir, name))
  clone.commit(files, "Start")
  clone.git("remote", "add", "origin", origin.path)
  clone.git("push", "--quiet", "--set-upstream", "origin", "main")
  return repoAt(dir, name)
}

/** Drives what `makeRepo` left in a folder. */
export function repoAt(dir: string, name = "app") {
  const origin = gitIn(join(dir, `${name}.git`))
  const clone = gitIn(join(dir, name))
  const other = gitIn(join(dir, `${name}.elsewhere`))

  /** Someone else's clone, on the remote's present `main`. */
  function elsewhere() {
    if (existsSync(other.path)) {
      other.git("pull", "--quiet", "--prune", "--ff-only")
    } else {
      gitIn("/").git("clone", "--quiet", "--template=", origin.path, other.path)
      appendFileSync(join(other.path, ".git/config"), identity)
    }
    return other
  }

  return {
    ...clone,
    origin,
    elsewhere,
    /** A new branch from `origin/main`, in a worktree beside the clone. */
    addWorktree(branch: string, path = join(dir, `${name}.${branch.replaceAll("/", "-")}`)) {
      clone.git("worktree", "add", "--quiet", "--no-track", "-b", branch, path, "refs/remotes/origin/main")
      return gitIn(path)
    },
    /** Merges a pushed branch on the remote, as a person or a forge would. The clone hears nothing of it. */
    merge(branch: string, style: MergeStyle = "merge", { deleteBranch = false } = {}) {
      const { git } = elsewhere()
      const flag = { merge: "--no-ff", squash: "--squash", "fast-forward": "--ff-only" }[style]
      git("merge", "--quiet", "--no-edit", flag, `refs/remotes/origin/${branch}`)
      if (style === "squash") git("commit", "--quiet", "--message", `Squash ${branch}`)
      git("push", "--quiet", "origin", "main", ...(deleteBranch ? [`:refs/heads/${branch}`] : []))
    },
    /** Someone else's commit on the remote's `main`. */
    advance(changes: Files) {
      const { git, commit } = elsewhere()
      const id = commit(changes)
      git("push", "--quiet", "origin", "main")
      return id
    },
  }
}

export type Repo = ReturnType<typeof makeRepo>
