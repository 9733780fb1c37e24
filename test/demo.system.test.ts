import { execFile } from "node:child_process"
import { readdirSync } from "node:fs"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { orqScript, scratchDir } from "./support/orq.ts"

test("the demo stacks, repairs and reports, then merges, cleans and closes its wave, and leaves nothing behind", async () => {
  const scratch = scratchDir()
  const env = { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch }
  const { stdout } = await promisify(execFile)(process.execPath, [orqScript, "demo"], { env })
  const [last, repository] = stdout.split("▸").at(-1)?.split("O repositório") ?? []

  expect(stdout).toMatch(/4 entregues.*\n5 turnos .* US\$ 2,10/)
  expect(stdout).toMatch(/3\. loja\/3 .* depois de loja\/1/)
  expect(last).toContain("loja · sem onda aberta")
  expect(last).toContain("herdr – ✗ binario_ausente · mr – ✗ binario_ausente\n")
  expect(repository?.match(/^\* /gm)).toHaveLength(5)
  expect(repository?.match(/\(.*\)/g)).toEqual(["(HEAD -> main, origin/main)"])
  expect(readdirSync(scratch)).toEqual([])
})
