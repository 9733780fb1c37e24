import { existsSync } from "node:fs"
import { join } from "node:path"

// The bundle holds both native packages' JavaScript, and this file stands in for the way each finds its addon.
// Going through `require` would start Node's whole module resolver, which nothing else in a short command needs.
// It imports nothing of orq: CommonJS code loads it, and esbuild would wrap all that it reaches in slower lazy modules.

const open = (file: string): unknown => {
  const path = require.resolve
    .paths(file)
    ?.map((folder) => join(folder, file))
    .find(existsSync)
  const addon = { exports: {} }
  process.dlopen(addon, path ?? file)
  return addon.exports
}

const explained = (name: string, load: () => unknown): unknown => {
  try {
    return load()
  } catch (thrown) {
    const repair = join(__dirname, "../plugin/build.sh")
    const code = thrown instanceof Error && "code" in thrown ? thrown.code : ""
    throw new Error(`o addon do ${name} falta ou é de outro Node (${code}); refaça-o com: sh ${repair}`)
  }
}

export const sqliteAddon = (): unknown =>
  explained("SQLite", () => open("better-sqlite3/build/Release/better_sqlite3.node"))

export const flockAddon = (): unknown => {
  const prebuilt = `fs-ext-${process.platform}-${process.arch}-node-${Number.parseInt(process.versions.node, 10)}.0.0.node`
  try {
    return open(`fs-ext-extra-prebuilt/binaries/${prebuilt}`)
  } catch {
    return explained("flock", () => open("fs-ext-extra-prebuilt/build/Release/fs_ext.node"))
  }
}
