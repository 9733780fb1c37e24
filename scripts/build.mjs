// Bundles the program into dist/ and compiles its start-up path for the running Node.
import { execFileSync } from "node:child_process"
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { bundles } from "./bundle.mjs"

const root = fileURLToPath(new URL("..", import.meta.url))
const dist = join(root, "dist")

/** Sources unpacked inside some other repository must not take its commit for their own. */
const git = (...args) => {
  if (!existsSync(join(root, ".git"))) return undefined
  try {
    return execFileSync("git", ["-C", root, ...args], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim()
  } catch {
    return undefined
  }
}

const stamp = {
  version: JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version,
  commit: git("rev-parse", "HEAD"),
  // As configured, before any `insteadOf`, and without the token that an HTTP URL may carry.
  origin: git("config", "remote.origin.url")?.replace(/^(https?:\/\/)[^/]*@/, "$1"),
}

/** By rename, so that a command that starts during the build never reads half a file. */
const install = (name, content) => {
  const temporary = join(dist, `.${name}.${process.pid}`)
  writeFileSync(temporary, content)
  chmodSync(temporary, content.startsWith("#!") ? 0o755 : 0o644)
  renameSync(temporary, join(dist, name))
}

const files = await bundles(stamp)
mkdirSync(dist, { recursive: true })
const isStale = (name) => name.endsWith(".cache") || (name.endsWith(".cjs") && !(name in files))
for (const name of readdirSync(dist).filter(isStale)) rmSync(join(dist, name))
for (const [name, content] of Object.entries(files)) install(name, content)
await import("./fit.mjs")
