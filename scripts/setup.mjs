// Makes a fresh clone ready to run: installs the dependencies if they are missing, and builds.
import { execFileSync } from "node:child_process"
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const run = (program, args, env) =>
  execFileSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], env: { ...env, ...process.env } })

// With Node's own headers at hand, compiling the SQLite addon needs no download.
const prefix = dirname(dirname(process.execPath))
const headers = existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {}

if (existsSync(join(root, "node_modules/.package-lock.json"))) run(process.execPath, ["scripts/build.mjs"])
else run("npm", ["ci", "--include=dev", "--no-audit", "--no-fund"], headers)
