// Makes a clone or an unpacked package ready to run under this Node, doing only what is missing.
//   --reinstall  installs a clone's dependencies even if some are there
//   --prune      then removes those that only the build needs
import { spawnSync } from "node:child_process"
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs"
import { createRequire } from "node:module"
import { delimiter, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const isClone = existsSync(join(root, "src"))
const nodeDir = dirname(process.execPath)

const fail = (message) => {
  console.error(`orq: ${message}`)
  process.exit(1)
}

const env = {
  // With Node's own headers at hand, compiling an addon needs no download.
  ...(existsSync(join(nodeDir, "../include/node/node.h")) && { npm_config_nodedir: dirname(nodeDir) }),
  ...process.env,
  // npm and its scripts must run under this Node, not the first one on PATH.
  PATH: [nodeDir, process.env.PATH].join(delimiter),
}

const run = (program, ...args) => {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["ignore", 2, 2], env })
  if (status !== 0) fail(`\`${program} ${args.join(" ")}\` falhou${error ? `: ${error.message}` : ""}`)
}

const npm = (...args) => run(process.env.ORQ_NPM_BIN || "npm", ...args, "--no-audit", "--no-fund")

const works = (code) => spawnSync(process.execPath, ["-e", code], { cwd: root, stdio: "ignore" }).status === 0
const sqliteWorks = () => works('require("better-sqlite3")(":memory:")')

/** Compiling SQLite takes minutes. `orq upgrade` names its own copy, which serves if it is the same release. */
const borrowSqlite = (lender) => {
  const addon = "build/Release/better_sqlite3.node"
  const ours = dirname(createRequire(import.meta.url).resolve("better-sqlite3/package.json"))
  const release = (directory) => JSON.parse(readFileSync(join(directory, "package.json"), "utf8")).version
  if (!lender || lender === ours || !existsSync(join(lender, addon)) || release(lender) !== release(ours)) return false
  mkdirSync(dirname(join(ours, addon)), { recursive: true })
  // Writing over the file would crash a daemon that has it loaded.
  rmSync(join(ours, addon), { force: true })
  copyFileSync(join(lender, addon), join(ours, addon))
  return sqliteWorks()
}

const [major, minor] = process.versions.node.split(".").map(Number)
if (major < 20 || (major === 20 && minor < 19)) {
  fail(`é preciso o Node 20.19 ou mais novo, e ${process.execPath} é o ${process.versions.node}`)
}

if (isClone && (process.argv.includes("--reinstall") || !existsSync(join(root, "node_modules/.package-lock.json")))) {
  npm("ci", "--include=dev", "--ignore-scripts")
}
const rebuild = (name) => npm("rebuild", name, "--ignore-scripts=false")
if (!sqliteWorks() && !borrowSqlite(process.env.ORQ_SQLITE_PRONTO)) rebuild("better-sqlite3")
if (!works('require("fs-ext-extra-prebuilt")')) rebuild("fs-ext-extra-prebuilt")
run(process.execPath, isClone ? "scripts/build.mjs" : "scripts/fit.mjs")
if (isClone && process.argv.includes("--prune")) npm("prune", "--omit=dev", "--ignore-scripts", "--no-save")
