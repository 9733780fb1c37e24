// What esbuild makes of src/.
import { createHash } from "node:crypto"
import { readdirSync } from "node:fs"
import { basename, join } from "node:path"
import { minified, root } from "./minified.mjs"
import { pureConstants } from "./pure-constants.mjs"
import { webAssets } from "./web-assets.mjs"

/** The modules through which the native packages look for their addons, and what replaces each. */
const addonFinders = {
  bindings: 'import { sqliteAddon } from "./src/boot/addons.ts"; module.exports = sqliteAddon',
  "../load-prebuilt": 'export { flockAddon as loadNativeModule } from "./src/boot/addons.ts"',
}

const addons = {
  name: "addons",
  setup(bundler) {
    bundler.onResolve({ filter: /^(bindings|\.\.\/load-prebuilt)$/ }, ({ path }) => ({ path, namespace: "addon" }))
    bundler.onLoad({ filter: /./, namespace: "addon" }, ({ path }) => ({
      contents: addonFinders[path],
      resolveDir: root,
    }))
  },
}

/** secretlint's profiler keeps a mark of every scan for the life of the process, and searches them all on each. */
const withoutProfiler = {
  name: "without-profiler",
  setup(bundler) {
    bundler.onLoad({ filter: /@secretlint\/profiler\/module\/node\.js$/ }, () => ({
      contents: "export const secretLintProfiler = { mark() {} }",
    }))
  },
}

/** The web is a bundle of its own, which the program reads only to serve it. */
const webApart = {
  name: "web-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /\/web-bundle\.ts$/ }, () => ({ path: "./web.cjs", external: true }))
  },
}

const bundleWeb = async () =>
  bundle("src/cli/commands/web/web-bundle.ts", {
    loader: { ".svg": "text" },
    define: { ORQ_WEB_ASSETS: JSON.stringify(await webAssets()) },
  })

const bundle = (entry, options) =>
  minified(entry, { platform: "node", target: "node20", format: "cjs", mainFields: ["module", "main"], ...options })

/**
 * esbuild escapes strings but not regular expressions. One character beyond ASCII there makes V8 decode the whole source
 * slowly, and perhaps keep it at two bytes a character.
 */
const inAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)

/** The files of dist/, by name. `stamp` is what the program will say about its own build. */
export const bundles = async (stamp) => {
  const options = {
    loader: { ".sql": "text", ".md": "text" },
    plugins: [addons, withoutProfiler, webApart],
    // A script that V8 compiles from a cache cannot use a native import().
    supported: { "dynamic-import": false },
    define: { ORQ_BUILD: JSON.stringify(stamp) },
  }
  const frequent = readdirSync(join(root, "src/cli/frequent")).map((file) => basename(file, ".ts"))
  const lean = { ...options, plugins: [addons, pureConstants] }
  const programs = await Promise.all([
    bundle("src/cli/main.ts", options).then(inAscii),
    ...frequent.map((name) => bundle(`src/cli/frequent/${name}.ts`, lean).then(inAscii)),
  ])
  const hash = createHash("sha256").update(programs.join("")).digest("hex").slice(0, 16)
  const define = { ORQ_BUNDLE_HASH: JSON.stringify(hash), ORQ_FREQUENT: JSON.stringify(frequent) }
  return {
    ...Object.fromEntries(["main", ...frequent].map((name, index) => [`${name}.cjs`, programs[index]])),
    "web.cjs": await bundleWeb(),
    "orq.cjs": await bundle("src/boot/orq.ts", { define }),
    "warm-up.cjs": await bundle("src/boot/warm-up.ts", { define }),
  }
}
