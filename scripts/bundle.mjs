// What esbuild makes of src/.
import { createHash } from "node:crypto"
import { fileURLToPath } from "node:url"
import { build } from "esbuild"

const root = fileURLToPath(new URL("..", import.meta.url))

const loadAddon = `module.exports = () => {
  try {
    return require("better-sqlite3/build/Release/better_sqlite3.node")
  } catch (error) {
    const repair = require("node:path").join(__dirname, "../plugin/build.sh")
    throw new Error("o addon do SQLite falta ou é de outro Node (" + error.code + "); refaça-o com: sh " + repair)
  }
}`

/** better-sqlite3 is bundled, but for its addon; `bindings` would search for that from the wrong place. */
const sqliteAddon = {
  name: "sqlite-addon",
  setup(bundler) {
    bundler.onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: "addon" }))
    bundler.onResolve({ filter: /\.node$|^node:/, namespace: "addon" }, ({ path }) => ({ path, external: true }))
    bundler.onLoad({ filter: /./, namespace: "addon" }, () => ({ contents: loadAddon }))
  },
}

const bundle = async (entry, options) => {
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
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

/** The files of dist/, by name. `stamp` is what the program will say about its own build. */
export const bundles = async (stamp) => {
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
  return {
    "main.cjs": main,
    "orq.cjs": await bundle("src/boot/orq.ts", { define }),
    "warm-up.cjs": await bundle("src/boot/warm-up.ts", { define }),
  }
}
