import { execFileSync } from "node:child_process"
import { expect, test } from "vitest"
import { orqScript, withWave } from "../support/orq.ts"

test("a terminal gets coloured text, unless NO_COLOR is set", async () => {
  const orq = await withWave()
  const onTerminal = (env = {}) =>
    execFileSync("script", ["-qec", `node ${orqScript} onda list`, "/dev/null"], {
      env: { ...orq.env, ...env },
      encoding: "utf8",
    })
  expect(onTerminal()).toContain("\u001b[32maberta")
  expect(onTerminal({ NO_COLOR: "1" })).toMatch(/^id +coordenador.*\r\n1 +loja +aberta/)
})
