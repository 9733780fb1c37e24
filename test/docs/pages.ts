import { execFile } from "node:child_process"
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { promisify } from "node:util"
import { type Orq, orqScript, root } from "../support/orq.ts"

const markdownIn = (folder: string) =>
  readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name))

export const manual = ["README.md", "CHANGELOG.md", ...markdownIn("docs")]

export const allMarkdown = [...manual, ...markdownIn("skills")]

export const textOf = (page: string) => readFileSync(join(root, page), "utf8")

export const blocksOf = (page: string, language = "sh") =>
  Array.from(textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms")), ([, block = ""]) => block)

/** A shell in a scratch HOME with `orq` on its PATH. It stops at the first command that fails. */
export function shell(orq: Orq, cwd = orq.home) {
  const bin = join(orq.home, "bin")
  mkdirSync(bin)
  symlinkSync(orqScript, join(bin, "orq"))
  const env = { ...orq.env, PATH: `${bin}:${orq.env.PATH}` }
  return (script: string) => promisify(execFile)("bash", ["--norc", "-ec", script], { env, cwd })
}
