import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { ProcessResult } from "../../../src/system/process.ts"
import type { RunOptions } from "../../../src/system/tools.ts"
import { epoch, type Kernel } from "../kernel.ts"
import { shell } from "../scratch.ts"
import { Link } from "./link.ts"

export const remoteUrl = "https://github.com/loja/app"
/** A branch and a worktree that no story has recorded. */
export const strangerBranch = "alheia"

/** A file that someone wrote for a story, and that must not be lost before it is merged. */
export interface Piece {
  readonly story: string
  /** Undefined if it was written on another machine. */
  readonly worktree?: string
  readonly branch: string
  readonly file: string
  merged: boolean
  /** A person has pushed it. */
  onRemote?: boolean
}

/** Real git, with one date for every commit so that a history always gives the same ids. */
function runGit(home: string, args: readonly string[], { stdin, env }: RunOptions = {}): ProcessResult {
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Test"],
    [`GIT_${role}_EMAIL`, "test@example.com"],
    [`GIT_${role}_DATE`, `${epoch / 1000} +0000`],
  ])
  const config = [
    [`url.${join(home, "app.git")}.insteadOf`, remoteUrl],
    ["maintenance.auto", "false"],
  ].flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ])
  const fixed = { GIT_CONFIG_COUNT: "2", GIT_CONFIG_NOSYSTEM: "1", GIT_ALLOW_PROTOCOL: "file", HOME: home }
  return shell.run(["git", ...args], { ...env, ...Object.fromEntries([...identity, ...config]), ...fixed }, stdin)
}

async function* streamOf(text: string) {
  yield Buffer.from(text)
}

/** A clone and its bare remote, made once and then copied for each history. */
export function makeTemplate(home: string) {
  const git = (...args: string[]) => runGit(home, ["-C", home, ...args])
  git("init", "--bare", "--template=", "--initial-branch=main", "app.git")
  git("-C", "app.git", "config", "receive.autogc", "false")
  git("init", "--template=", "--initial-branch=main", "app")
  git("-C", "app", "commit", "--allow-empty", "--message", "Start")
  git("-C", "app", "remote", "add", "origin", remoteUrl)
  git("-C", "app", "push", "origin", "main", `main:${strangerBranch}`)
}

export class Repository {
  readonly clone: string
  readonly origin: string
  readonly pieces: Piece[] = []
  /** Calls from orq that may have changed a branch or a worktree. */
  writes = 0
  readonly local: Link
  readonly remote: Link
  readonly #answers = new Map<string, string | undefined>()
  #mayConflict = false

  constructor(
    readonly kernel: Kernel,
    readonly home: string,
    template: string,
  ) {
    this.clone = join(home, "app")
    this.origin = join(home, "app.git")
    this.local = new Link(kernel, "git")
    this.remote = new Link(kernel, "remote")
    for (const name of ["app", "app.git"]) cpSync(join(template, name), join(home, name), { recursive: true })
    this.addWorktree(strangerBranch)
    this.write("nobody", this.worktreeOf(strangerBranch), strangerBranch)
  }

  /** orq's git. */
  run(args: readonly string[], options?: RunOptions) {
    const verb = args.find((word) => /^[a-z-]+$/.test(word) && !word.startsWith("-")) ?? ""
    const link = ["fetch", "push", "ls-remote"].includes(verb) ? this.remote : this.local
    return link.call(verb, () => {
      const result = verb === "push" ? this.#push(args, options) : runGit(this.home, args, options)
      if (
        ["push", "commit", "merge", "update-ref"].includes(verb) ||
        (args.includes("worktree") && !args.includes("list"))
      ) {
        this.writes++
        this.kernel.log(`git ${args.join(" ")}: ${result.exitCode}`)
      }
      const { readStdout } = options ?? {}
      if (!readStdout) return Effect.succeed(result)
      const reading = Effect.promise(() => readStdout(streamOf(result.stdout)))
      return Effect.as(reading, { ...result, stdout: "" })
    })
  }

  /** Judges a push by what it did to the remote, whatever its arguments were. */
  #push(args: readonly string[], options?: RunOptions) {
    const before = this.#remoteTips()
    const result = runGit(this.home, args, options)
    for (const [branch, tip] of this.#remoteTips()) {
      const old = before.get(branch)
      if (old === tip) continue
      if (old && this.git(this.origin, "merge-base", "--is-ancestor", old, tip) === undefined)
        this.kernel.fail(`a push was forced: ${branch} went from ${old} to ${tip}`)
      const sent = this.git(this.origin, "log", "--patch", "-m", tip, "--not", ...before.values())
      const unfit = /^(bug|lint|sloppy|installed)-.*/m.exec(this.git(this.origin, "ls-tree", "--name-only", tip) ?? "")
      if (unfit) this.kernel.fail(`something unfit was pushed: ${unfit[0]}, on ${branch}`)
      this.remote.carry(`takes ${branch}`, sent ?? "")
    }
    return result
  }

  #remoteTips() {
    const names = readdirSync(join(this.origin, "refs/heads"), { recursive: true, encoding: "utf8" })
    // The motor's branches are in a folder of this name.
    return new Map(names.filter((name) => name !== "orq").map((name) => [name, this.tip("remote", name) as string]))
  }

  /** A person's git. Undefined if it fails. */
  git(directory: string, ...args: string[]) {
    const { exitCode, stdout } = runGit(this.home, ["-C", directory, ...args])
    return exitCode === 0 ? stdout.trim() : undefined
  }

  /** Nothing here packs refs, so reading one needs no process. */
  tip(side: "local" | "remote", branch: string) {
    const file = join(side === "local" ? join(this.clone, ".git") : this.origin, "refs/heads", branch)
    return existsSync(file) ? readFileSync(file, "utf8").trim() : undefined
  }

  worktreeOf = (branch: string) => join(this.home, `app.${branch}`)

  addWorktree(branch: string) {
    this.git(this.clone, "worktree", "add", "--no-track", "-b", branch, this.worktreeOf(branch), "origin/main")
  }

  /** False if the worktree is not there. */
  write(story: string, worktree: string, branch: string) {
    if (!existsSync(join(worktree, ".git"))) return false
    const file = `piece-${this.pieces.length}.txt`
    writeFileSync(join(worktree, file), `${file}\n`)
    this.pieces.push({ story, worktree, branch, file, merged: false })
    return true
  }

  /** A person writes a piece on the branch, and takes it this far. */
  work(story: string, branch: string, upTo: "file" | "commit" | "push") {
    const worktree = this.worktreeOf(branch)
    if (!this.write(story, worktree, branch) || upTo === "file") return
    this.git(worktree, "add", "--all")
    this.git(worktree, "commit", "--message", "Work")
    if (upTo === "commit" || this.git(worktree, "push", "origin", branch) === undefined) return
    for (const piece of this.pieces) piece.onRemote ||= piece.branch === branch
  }

  /** Two stories that both edit it are in conflict. */
  editSharedFile(worktree: string, line: string) {
    writeFileSync(join(worktree, "shared.txt"), `${line}\n`)
    this.#mayConflict = true
  }

  /** Refuses a commit while the worktree has a `lint-` file, with the same evidence for the same files. */
  installHook() {
    const script = '#!/bin/sh\nset -- lint-*\n[ -e "$1" ] || exit 0\necho "evidencia-$(ls | cksum)"\nexit 1\n'
    mkdirSync(join(this.clone, ".git/hooks"), { recursive: true })
    writeFileSync(join(this.clone, ".git/hooks/pre-commit"), script, { mode: 0o755 })
  }

  #commitOnRemote(branch: string, file: string, line: string) {
    const commit = [`commit refs/heads/${branch}`, `committer R <r@example.com> ${epoch / 1000} +0000`, "data 3", "Fix"]
    const lines = [...commit, `from ${this.tip("remote", branch)}`, `M 644 inline ${file}`, `data ${line.length}`, line]
    runGit(this.home, ["-C", this.origin, "fast-import"], { stdin: `${lines.join("\n")}\n` })
  }

  /** A reviewer adds a piece to a branch, from another machine. */
  pushFromElsewhere(story: string, branch: string) {
    const file = `piece-${this.pieces.length}.txt`
    this.#commitOnRemote(branch, file, file)
    this.pieces.push({ story, branch, file, merged: false, onRemote: true })
  }

  pushSharedFile(line: string) {
    this.#commitOnRemote("main", "shared.txt", line)
    this.#mayConflict = true
  }

  /** The tree that merging the head into a branch of the remote would give; undefined if they are in conflict. */
  #mergedTree = (head: string, target: string) =>
    this.#askOnce(this.origin, "merge-tree", "--write-tree", this.tip("remote", target) as string, head)

  conflicts = (head: string, target: string) => this.#mayConflict && this.#mergedTree(head, target) === undefined

  /** On the remote, as a forge would. Gives the new commit, or undefined if there is a conflict. */
  merge(head: string, target: string, squash: boolean) {
    const tree = this.#mergedTree(head, target)
    if (tree === undefined) return undefined
    const parents = ["-p", this.tip("remote", target) as string, ...(squash ? [] : ["-p", head])]
    const merged = this.git(this.origin, "commit-tree", tree, ...parents, "-m", "Merge")
    writeFileSync(join(this.origin, "refs/heads", target), `${merged}\n`)
    const files = target === "main" ? this.git(this.origin, "ls-tree", "--name-only", tree)?.split("\n") : []
    for (const piece of this.pieces) piece.merged ||= files?.includes(piece.file) === true
    return merged
  }

  /** In its worktree or on its branch. A rescue does not count: that expires. */
  holds({ worktree, branch, file }: Piece) {
    if (worktree && existsSync(join(worktree, file))) return true
    const [side, directory] = worktree ? (["local", this.clone] as const) : (["remote", this.origin] as const)
    const tip = this.tip(side, branch)
    return tip !== undefined && this.#askOnce(directory, "cat-file", "-e", `${tip}:${file}`) !== undefined
  }

  /** For questions about commits, whose answers never change. */
  #askOnce(directory: string, ...args: string[]) {
    const question = args.join(" ")
    if (!this.#answers.has(question)) this.#answers.set(question, this.git(directory, ...args))
    return this.#answers.get(question)
  }
}
