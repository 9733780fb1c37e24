import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { claude } from "../../src/adapters/agents/claude.ts"
import { codex, resetIn } from "../../src/adapters/agents/codex.ts"
import { type Behaviour, startModelStub } from "../support/agent-stub.ts"
import { root, started } from "../support/orq.ts"
import { makeWorld, type World } from "./world.ts"

type Kind = "claude" | "codex"

const fixture = (kind: Kind, name: string) => join(root, "test/fixtures/agents", `${kind}-${name}.jsonl`)

/** The class of the outage that each behaviour of the model's API means; null if it is no outage. */
const outages: Record<Behaviour, string | null> = {
  works: null,
  "too-long": null,
  unauthorized: "autenticacao",
  "no-credit": "autenticacao",
  "usage-limit": "limite_de_taxa",
  overloaded: "indisponivel",
  "no-network": "indisponivel",
}
const behaviours = Object.keys(outages) as Behaviour[]

async function worldWith(kind: Kind, script: string) {
  const world = makeWorld({ project: { agente: { tipo: kind } } })
  writeFileSync(world.file("client"), `#!/bin/bash\n${script}\n`, { mode: 0o755 })
  await world.wave("1")
  world.describe(1, "Exportar o relatório", "Em CSV.")
  return { world, orq: world.with({ [`ORQ_${kind.toUpperCase()}_BIN`]: world.file("client") }) }
}

function expectOutcome(world: World, behaviour: Behaviour, { exit, stdout }: { exit: number; stdout: string }) {
  const outage = outages[behaviour]
  expect(exit, stdout).toBe(outage ? 3 : behaviour === "works" ? 0 : 1)
  expect(world.events("motor.sistemico").map(({ classe }) => classe)).toEqual(outage ? [outage] : [])
  expect(world.questions()).toHaveLength(behaviour === "too-long" ? 1 : 0)
  if (behaviour === "works") expect(world.repo.origin.git("show", "orq/loja-1:feito.txt")).toBe("feito")
}

describe.each(["claude", "codex"] as const)("%s", (kind) => {
  test.each(behaviours)("what it printed when the API %s", async (behaviour) => {
    const keepsRetrying = behaviour === (kind === "claude" ? "unauthorized" : "no-network")
    const ending = behaviour === "works" ? "echo feito > feito.txt" : keepsRetrying ? "sleep 600" : "exit 1"
    const { world, orq } = await worldWith(kind, `cat '${fixture(kind, behaviour)}'; ${ending}`)
    expectOutcome(world, behaviour, await orq.run("motor run --onda 1"))
  })

  test("a story with no text is not given to it", async () => {
    const { world, orq } = await worldWith(kind, 'touch "$HOME/ran"')
    const { stdout } = await orq.run("motor run --issues 2")
    expect(JSON.parse(stdout).falhas[0].motivo).toContain("não tem título nem descrição")
    expect(world.text("ran")).toBe("")
  })

  // ORQ_TEST_RECORD=1 rewrites the fixtures from what the client prints.
  const real = process.env[`ORQ_TEST_${kind.toUpperCase()}_BIN`]
  test.skipIf(!real).each(behaviours)("the real client, when the API %s", async (behaviour) => {
    const { world, orq } = await worldWith(kind, `set -o pipefail; '${real}' "$@" | tee "$HOME/printed"`)
    const stub = await started(startModelStub(world.home, behaviour))
    const result = await orq.with(stub.env).run("motor run --onda 1")
    if (process.env.ORQ_TEST_RECORD) {
      writeFileSync(fixture(kind, behaviour), world.text("printed").replaceAll(world.home, "/home/user"))
    }
    expectOutcome(world, behaviour, result)
    if (behaviour !== "no-network") expect(stub.bodies.join()).toContain("Exportar o relatório")
  })
})

const remarks = (dialect: typeof claude, file: string) =>
  readFileSync(file, "utf8").trimEnd().split("\n").map(dialect.reader(Date.now))

test("Claude's usage limit brings the reset that it states", () => {
  const file = fixture("claude", "usage-limit")
  const stated = Number(/"resetsAt":(\d+)/.exec(readFileSync(file, "utf8"))?.[1])
  expect(remarks(claude, file).at(-1)?.outage?.retryAt).toBe(stated * 1000)
})

test("Codex's reset is read as local time, with or without a date", () => {
  const now = new Date(2027, 0, 1, 9).getTime()
  expect(resetIn("… or try again at 5:10 PM.", now)).toBe(new Date(2027, 0, 1, 17, 11).getTime())
  expect(resetIn("Try again at Jan 3rd, 2027 12:05 AM.", now)).toBe(new Date(2027, 0, 3, 0, 6).getTime())
  expect(resetIn("Try again later.", now)).toBeUndefined()
})

test("a project's arguments replace the default that they name", () => {
  expect(claude.args([], ["--permission-mode=plan"])).not.toContain("acceptEdits")
  expect(codex.args([], ["-s", "read-only"])).not.toContain("workspace-write")
})
