// Fits dist/ to the running Node. It is the package's postinstall, and the last step of a build.
import { spawnSync } from "node:child_process"
import { existsSync, renameSync, writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"

const inDist = (name) => fileURLToPath(new URL(`../dist/${name}`, import.meta.url))

// In a checkout, npm runs postinstall before there is anything to fit.
if (existsSync(inDist("warm-up.cjs"))) {
  // The addons work under this Node only, so the plugin's launcher calls it by its path.
  writeFileSync(inDist(`.node-path.${process.pid}`), `${process.execPath}\n`)
  renameSync(inDist(`.node-path.${process.pid}`), inDist("node-path"))
  spawnSync(process.execPath, [inDist("warm-up.cjs")], { stdio: "ignore" })
}
