// Bundles the program into dist/ and compiles its start-up path for the running Node.
import { execFileSync, spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import { chmodSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { build } from "esbuild"

const root = fileURLToPath(new URL("..", import.meta.url))
const dist = join(root, "dist")

const git = (...args) => {
  try {
    return execFileSync("git", ["-C", root, ...args], { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] }).trim()
  } catch {
    return undefined
  }
}

const stamp = {
  version: JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version,
  commit: git("rev-parse", "HEAD"),
}

/** better-sqlite3 is bundled, but for its addon; `bindings` would search for that from the wrong place. */
const sqliteAddon = {
  name: "sqlite-addon",
  setup(bundler) {
    bundler.onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: "addon" }))
    bundler.onResolve({ filter: /\.node$/, namespace: "addon" }, ({ path }) => ({ path, external: true }))
    bundler.onLoad({ filter: /./, namespace: "addon" }, () => ({
      contents: 'module.exports = () => require("better-sqlite3/build/Release/better_sqlite3.node")',
    }))
  },
}

const bundle = async (entry, options) => {
  const { outputFiles } = await build({
    entryPoints: [join(root, entry)],
    bundle: true,
    minify: true,
    write: false,
    platform: "node",
    target: "node20",
    format: "cjs",
    mainFields: ["module", "main"],
    logLevel: "warning",
    ...options,
  })
  return outputFiles[0].text
}

/** By rename, so that a command that starts during the build never reads half a file. */
const install = (name, content) => {
  const temporary = join(dist, `.${name}.${process.pid}`)
  writeFileSync(temporary, content)
  chmodSync(temporary, content.startsWith("#!") ? 0o755 : 0o644)
  renameSync(temporary, join(dist, name))
}

const main = await bundle("src/cli/main.ts", {
  loader: { ".sql": "text", ".md": "text" },
  external: ["fs-ext-extra-prebuilt"],
  plugins: [sqliteAddon],
  // A script that V8 compiles from a cache cannot use a native import().
  supported: { "dynamic-import": false },
  define: { ORQ_BUILD: JSON.stringify(stamp) },
})
const hash = createHash("sha256").update(main).digest("hex").slice(0, 16)
const define = { ORQ_BUNDLE_HASH: JSON.stringify(hash) }

mkdirSync(dist, { recursive: true })
for (const name of readdirSync(dist)) if (name.endsWith(".cache")) rmSync(join(dist, name))
install("main.cjs", main)
install("orq.cjs", await bundle("src/boot/orq.ts", { define }))
install("warm-up.cjs", await bundle("src/boot/warm-up.ts", { define }))
spawnSync(process.execPath, [join(dist, "warm-up.cjs")], { stdio: "ignore" })
