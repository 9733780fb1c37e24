import { execFile } from "node:child_process"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { makeOrq, type Orq, orqScript, root } from "../support/orq.ts"

const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
]

const textOf = (page: string) => readFileSync(join(root, page), "utf8")

const blocksOf = (page: string, language = "sh") =>
  Array.from(textOf(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms")), ([, block = ""]) => block)

/** A shell in a scratch HOME with `orq` on its PATH. */
function shell(orq: Orq) {
  const bin = join(orq.home, "bin")
  mkdirSync(bin)
  symlinkSync(orqScript, join(bin, "orq"))
  const env = { ...orq.env, PATH: `${bin}:${orq.env.PATH}` }
  return (script: string) => promisify(execFile)("bash", ["-c", script], { env, cwd: orq.home })
}

test.each(["README.md", "docs/inicio-rapido.md"])("the examples of %s run, in order", async (page) => {
  const { stdout } = await shell(makeOrq())(["set -e", ...blocksOf(page)].join("\n"))
  expect(stdout).toContain('"id": "TG-215"')
  expect(stdout).toContain("depende de loja/215")
})

test("the examples of the guide to waves run", async () => {
  for (const block of blocksOf("docs/waves.md")) {
    const orq = makeOrq({ ORQ_COORD: "loja" })
    await orq.json("coord registrar loja --projeto loja")
    cpSync(join(root, "examples/ondas.yaml"), join(orq.home, "ondas.yaml"))
    await shell(orq)(`set -e\n${block}`)
    expect(await orq.json("onda list")).toMatchObject([{ nome: "noite" }])
  }
})

test("every other example, which needs an account or a server, is at least a valid command line", async () => {
  // With nowhere to keep state and nothing to fetch, a command that is understood fails for some other reason.
  const run = shell(makeOrq({ ORQ_STATE_DIR: "/dev/null/state", ORQ_ORIGEM: "file:///dev/null" }))
  const blocks = [...pages.flatMap((page) => blocksOf(page)), ...blocksOf("docs/commands.md", "text")]
  const lines = new Set(blocks.flatMap((block) => block.split(/\n|&& /)).filter((line) => line.startsWith("orq ")))
  expect(lines.size).toBeGreaterThan(60)
  const misuses: string[] = []
  for (const line of lines) {
    if (line.includes("--self-test")) continue
    const { stderr } = await run(`cp ${join(root, "examples/ondas.yaml")} .; exec </dev/null\n${line}\ntrue`)
    if (/"uso"|\[uso\]/.test(stderr)) misuses.push(`${line}\n${stderr}`)
  }
  expect(misuses).toEqual([])
})

test("every link between pages leads to a file and a heading that exist", () => {
  const anchorsOf = (file: string) =>
    Array.from(textOf(file).matchAll(/^#+ (.*)/gm), ([, title = ""]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, "")
        .replaceAll(" ", "-"),
    )
  const broken = pages.flatMap((page) =>
    Array.from(textOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)).flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page
      return existsSync(join(root, file)) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : [`${page}: ${link}`]
    }),
  )
  expect(broken).toEqual([])
})
