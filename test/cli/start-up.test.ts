import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { root, withWave } from "../support/orq.ts"

const frequent = readdirSync(join(root, "src/cli/frequent")).map((file) => file.replace(/\.ts$/, ""))

// Start-up time follows what a bundle holds, which a test can check on any machine.
test.each(frequent)("the bundle of %s stays small, and needs none of Node's heavy modules", (name) => {
  const code = readFileSync(join(root, `dist/${name}.cjs`), "utf8")
  expect(code.length).toBeLessThan(480_000)
  expect(code.match(/require\("(node:)?(child_process|crypto|https?|net|stream|zlib)"\)/g)).toBeNull()
})

test("a frequent command answers from its own bundle as it does from the whole program", async () => {
  const [whole, alone] = [await withWave(), (await withWave()).with({}, { spawn: true })]
  const undated = (answer: object) => JSON.stringify(answer).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "")
  for (const line of [
    "us status 215 exec --pane w1:p2",
    "mr add 215 https://github.com/loja/api/pull/1",
    "pend add 215 --tipo duvida qual?",
    "pend add 215 --tipo validacao",
    "onda proxima",
    "onda proxima --output text",
    "us status 999 exec",
  ]) {
    expect(undated(await alone.run(line))).toBe(undated(await whole.run(line)))
  }
})
