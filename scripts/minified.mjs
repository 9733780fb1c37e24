import { fileURLToPath } from "node:url"
import { build } from "esbuild"

export const root = fileURLToPath(new URL("..", import.meta.url))

/** An entry point and all that it imports, as one minified text. */
export const minified = async (entry, options) => {
  const { outputFiles } = await build({
    entryPoints: [entry],
    absWorkingDir: root,
    bundle: true,
    minify: true,
    write: false,
    logLevel: "warning",
    ...options,
  })
  return outputFiles[0].text
}
