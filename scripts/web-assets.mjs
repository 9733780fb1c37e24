// The web's static files, as dist/web.cjs embeds them.
import { createHash } from "node:crypto"
import { readFileSync } from "node:fs"
import { extname, join } from "node:path"
import { minified, root } from "./minified.mjs"

const types = {
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".webmanifest": "application/manifest+json",
  ".woff2": "font/woff2",
}

const copied = {
  "inter.woff2": "node_modules/@fontsource-variable/inter/files/inter-latin-wght-normal.woff2",
  "icone.svg": "src/web/static/icon.svg",
  "icone-192.png": "src/web/static/icon-192.png",
  "icone-512.png": "src/web/static/icon-512.png",
  "orq.webmanifest": "src/web/static/orq.webmanifest",
}

const compiled = { "orq.css": "src/web/styles/main.css", "orq.js": "src/web/client/main.ts" }

const compile = async (entry) =>
  Buffer.from(await minified(entry, { external: ["/estatico/*"], target: ["chrome111", "firefox115", "safari16"] }))

const describe = (name, bytes) => ({
  type: types[extname(name)],
  hash: createHash("sha256").update(bytes).digest("hex").slice(0, 12),
  base64: bytes.toString("base64"),
})

export const webAssets = async () => {
  const assets = {}
  for (const [name, path] of Object.entries(copied)) assets[name] = describe(name, readFileSync(join(root, path)))
  for (const [name, entry] of Object.entries(compiled)) assets[name] = describe(name, await compile(entry))
  return assets
}
