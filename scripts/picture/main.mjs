// Writes docs/tui.svg from the real renderer. Node 20 cannot load TypeScript, so the sources are bundled first.
import { writeFileSync } from "node:fs"
import { fileURLToPath } from "node:url"
import { build } from "esbuild"

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("svg.ts", import.meta.url))],
  bundle: true,
  write: false,
  platform: "node",
  format: "esm",
})
const { readmePicture } = await import(
  `data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`
)
writeFileSync(new URL("../../docs/tui.svg", import.meta.url), await readmePicture())
