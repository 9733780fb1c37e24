// A schema or a command is built by calls as its module loads, and esbuild keeps any call in case it has an effect.
// The constants of these folders have none. Saying so lets it drop those that a bundle never uses.
import { readFile } from "node:fs/promises"
import { parse } from "acorn"
import { transform } from "esbuild"

const initialisers = (code) =>
  parse(code, { ecmaVersion: "latest", sourceType: "module" })
    .body.map((statement) => statement.declaration ?? statement)
    .filter(({ kind }) => kind === "const")
    .flatMap(({ declarations }) => declarations.map(({ init }) => init))
    .filter(({ type }) => type !== "ArrowFunctionExpression" && type !== "Literal")

const markedPure = (code) =>
  initialisers(code).reduceRight(
    (text, { start, end }) =>
      `${text.slice(0, start)}/* @__PURE__ */ (() => (${text.slice(start, end)}))()${text.slice(end)}`,
    code,
  )

export const pureConstants = {
  name: "pure-constants",
  setup(bundler) {
    bundler.onLoad({ filter: /\/src\/(domain|store|operations|cli\/commands)\/.*\.ts$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "ts", sourcefile: path })
      return { contents: markedPure(code), loader: "js" }
    })
  },
}
