import { execFileSync } from "node:child_process"
import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { writeFile } from "./machine.ts"

/** A git repository to install from. */
export function repository(directory: string) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
  const env = { PATH: process.env.PATH, HOME: directory, GIT_CONFIG_NOSYSTEM: "1" }
  const git = (...args: string[]) =>
    execFileSync("git", ["-C", directory, ...identity, ...args], { env, encoding: "utf8", stdio: "pipe" }).trim()
  mkdirSync(directory, { recursive: true })
  git("init", "--initial-branch=main")
  return {
    directory,
    url: `file://${directory}`,
    /** Commits these files, with whatever else is in the directory. */
    commit(files: Record<string, string> = {}) {
      for (const [name, content] of Object.entries(files)) writeFile(join(directory, name), content)
      git("add", "--all")
      git("commit", "--allow-empty", "--message", "change")
      return git("rev-parse", "HEAD")
    },
  }
}
