// Dispatch and notices with the real Herdr and the real clients, whose model is the loopback stub.
import { appendFileSync, writeFileSync } from "node:fs"
import { expect, test } from "vitest"
import { makeWorld } from "../motor/world.ts"
import { startModelStub } from "../support/agent-stub.ts"
import { startRealHerdr } from "../support/herdr/real.ts"
import { started } from "../support/orq.ts"

const { ORQ_TEST_HERDR_BIN, ORQ_TEST_CLAUDE_BIN, ORQ_TEST_CODEX_BIN } = process.env

const clients = [
  { kind: "claude", bin: ORQ_TEST_CLAUDE_BIN, argv: ["--permission-mode", "default", "--max-turns", "9"] },
  { kind: "codex", bin: ORQ_TEST_CODEX_BIN, argv: ["--skip-git-repo-check", "-s", "danger-full-access"] },
]

/** As if the person had already used both clients in this project. */
function trust(home: string, folders: string[]) {
  const projects = Object.fromEntries(folders.map((folder) => [folder, { hasTrustDialogAccepted: true }]))
  const customApiKeyResponses = { approved: ["stub-credential"] }
  writeFileSync(
    `${home}/.claude.json`,
    JSON.stringify({ hasCompletedOnboarding: true, customApiKeyResponses, projects }),
  )
  for (const folder of folders)
    appendFileSync(`${home}/.codex/config.toml`, `[projects."${folder}"]\ntrust_level = "trusted"\n`)
}

for (const { kind, bin, argv } of clients) {
  test.skipIf(!ORQ_TEST_HERDR_BIN || !bin)(
    `${kind} reads its brief, and hears of an answer when that is safe`,
    async () => {
      const base = makeWorld({ project: { agente: { tipo: kind, argv } } })
      const brief = base.file("work/loja/TG-1/brief.md")
      const reading = kind === "claude" ? { read: brief } : { run: `cat ${brief}` }
      const script = (body: string) => (body.includes("As CSV") || !body.includes("Leia ") ? { say: "Read." } : reading)
      const stub = await started(startModelStub(base.home, script))
      trust(base.home, [base.file("app")])
      const variables = Object.entries({ ...stub.env, HOME: base.home }).flatMap(([name, value]) =>
        value ? `${name}=${value}` : [],
      )
      const herdr = await started(startRealHerdr(ORQ_TEST_HERDR_BIN, { [kind]: ["/usr/bin/env", ...variables, bin] }))
      await herdr.createWorkspace("loja")
      const orq = base.with({ ...herdr.env, ORQ_AVISOS: "1", ORQ_COORD: "ana" })
      await base.wave("1", "", "ana")
      base.describe(1, "Export", "As CSV.")

      const { pane_id: pane } = await orq.json("us despachar loja/1")
      await expect.poll(() => herdr.screen(pane)).toContain("Read.")
      expect(stub.bodies.join()).toContain("As CSV")
      expect((await herdr.snapshot()).agents).toMatchObject([{ name: "tg-1_loja" }])

      const wait = () => base.conditions("loja/1#P1")[0]?.mensagem ?? ""
      const answer = await orq.json(`pend add 1 --tipo duvida qual? --pane ${pane}`)
      await herdr.type(pane, "/model")
      await expect.poll(() => herdr.screen(pane)).toMatch(/[❯›]\s\/model/)
      await orq.json("pend resolver", answer.id, "--resposta esta")
      await orq.daemon("--tick 300ms")
      await expect.poll(wait).toContain("mensagem começada")
      await herdr.type(pane, "", "Enter")
      await expect.poll(wait).toContain("diálogo")
      expect(stub.bodies.join()).not.toContain("[orq] A pendência")

      await herdr.type(pane, "", "esc")
      await expect
        .poll(() => orq.sql("SELECT estado FROM ext_aviso WHERE tipo = 'resposta'"))
        .toEqual([{ estado: "entregue" }])
      await expect.poll(() => stub.bodies.join()).toContain("[orq] A pendência loja/1#P1")
      expect((await herdr.screen(pane)).match(/^[❯›]\s\[orq\]/gm)).toHaveLength(1)
    },
  )
}
