import { execFileSync } from "node:child_process"
import { cpSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { errorTable } from "../../src/domain/errors.ts"
import { makeOrq, root, scratchDir } from "../support/orq.ts"
import { blocksOf, manual, shell } from "./pages.ts"

test("the examples of the guide to waves run", async () => {
  const blocks = blocksOf("docs/waves.md")
  expect(blocks).not.toEqual([])
  for (const block of blocks) {
    const orq = makeOrq({ ORQ_COORD: "loja" })
    await orq.json("coord registrar loja --projeto loja")
    cpSync(join(root, "examples/ondas.yaml"), join(orq.home, "ondas.yaml"))
    await shell(orq)(block)
    expect(await orq.json("onda list")).toMatchObject([{ nome: "noite" }])
  }
})

/** The words that a shell hands to orq for each of these lines. */
function wordsOf(lines: string[], cwd: string) {
  const script = `exec 3>&1; orq() { printf '%s\\0' "$@" >&3; echo >&3; }\n${lines.join("\n")}`
  const printed = execFileSync("bash", ["--norc", "-c", script], {
    cwd,
    encoding: "utf8",
    env: { PATH: "/usr/bin:/bin" },
  })
  return printed
    .split("\0\n")
    .slice(0, -1)
    .map((call) => call.split("\0"))
}

/** Whether orq did the job, or refused it for a reason of its own that is not the command line. */
function wasUnderstood({ exit, stderr }: { exit: number; stderr: string }) {
  const [, code = ""] = /(?:"code": "|erro \[)(\w+)/.exec(stderr) ?? []
  return exit === 0 || (code in errorTable && code !== "uso" && code !== "inesperado")
}

test("every other example, which needs an account or a server, is at least a valid command line", async () => {
  // With nowhere to keep state and nothing to fetch, a command that is understood fails for some other reason.
  const orq = makeOrq({ ORQ_STATE_DIR: "/dev/null/state", ORQ_ORIGEM: "file:///dev/null" })
  const blocks = [...manual.flatMap((page) => blocksOf(page)), ...blocksOf("docs/commands.md", "text")]
  const lines = blocks
    .flatMap((block) => block.split(/\n|&& /))
    // Those two need no state, and the system tier runs them to their end.
    .filter((line) => line.startsWith("orq ") && !/--self-test|^orq demo/.test(line))
    .map((line) => line.replace(/<([\w-]+)>/g, "$1").replace(/<<.*/, ""))
  const calls = wordsOf([...new Set(lines)], scratchDir())
  expect(calls.length).toBeGreaterThan(60)
  expect(wasUnderstood(await orq.run("onda ver --flag-que-nao-existe"))).toBe(false)

  const waveFile = readFileSync(join(root, "examples/ondas.yaml"))
  writeFileSync(join(orq.home, "ondas.yaml"), waveFile)
  const misread: string[] = []
  for (const words of calls) {
    const result = await orq.with({}, { stdin: waveFile }).run(words)
    if (!wasUnderstood(result)) misread.push(`orq ${words.join(" ")}\n${result.stderr}`)
  }
  expect(misread).toEqual([])
})
