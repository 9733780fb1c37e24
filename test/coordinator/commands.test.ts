import { expect, test } from "vitest"
import { instructionLine } from "../../src/domain/dispatch/instruction.ts"
import { summaryText } from "../../src/domain/herdr/token-text.ts"
import { clean, installation, story, url } from "../cleanup/world.ts"
import { file, pull } from "../declare/support.ts"
import { withWave } from "../support/orq.ts"

test.each([
  ["exec exec rev", true, "⚠ 2 Exec·1 Rev·1 pend"],
  ["wait wait wait exec", true, "⚠ 3 Wait·1 Exec·1 pend"],
  ["wait exec exec exec exec rev done done", false, "1 pend·1 Wait·4 Exec·1 Rev·2 Done"],
  ["wait exec rev", true, "⚠ 1 pend·1 Wait·1 Exec·1 Rev"],
])("the token of %s shows its question within the sidebar", (statuses, blocked, token) => {
  const stories = statuses.split(" ").map((status, index) => ({ status, openQuestions: Number(index === 0) }))
  expect(summaryText(stories, blocked)).toBe(token)
})

test("only plain words are typed at an agent", () => {
  const lineOf = (text: string) => instructionLine({ id: 3, story: "loja/1", text })
  expect(lineOf("Não mexa em src/frete.ts, ok?")).toBe("[orq] Instrução 3 para loja/1: Não mexa em src/frete.ts, ok?")
  for (const text of ["/exit", "!ls", "a; b", "$(id)", "`id`", "a > b", "a\nb", "@x", "\x1b[A", "a".repeat(301)]) {
    expect(lineOf(text)).toBe("[orq] Instrução 3 para loja/1. Leia-a com: orq us ver loja/1")
  }
})

test("us dizer needs an agent, and keeps what Herdr could not take for us ver to show", async () => {
  const orq = await withWave("1")
  expect(await orq.fails("us dizer 1 oi")).toMatchObject({ exit: 4, code: "us_sem_agente" })
  expect(await orq.fails("us parecer 1 aprovada")).toMatchObject({ exit: 4, code: "transicao_invalida" })
  await orq.json("us status 1 exec --pane w1:p1")
  const { stdout, stderr } = await orq.run("us dizer 1", ["uma\r\nduas"])
  expect([JSON.parse(stdout).entregue, stderr]).toEqual([false, expect.stringContaining("orq daemon --detach")])
  expect(await orq.json("us ver TG-1")).toMatchObject({
    chave: "loja/1",
    status: "exec",
    coordenador: "loja",
    instrucoes: [{ texto: "uma\nduas", entregue_em: null }],
    motivos: [{ motivo: "pane_sem_estado" }],
  })
  expect((await orq.run("us ver 1 --output text")).stdout).toMatch(/na fila\n +uma\n +duas\n/)
})

test("coord rm waits for open waves, keeps closed ones, and can be undone", async () => {
  const orq = (await withWave("1")).with({ ORQ_COORD: "" })
  const names = async () => (await orq.json("coord list")).map(({ nome }) => nome)
  await orq.json("coord registrar pix --pane w1:p1")
  expect(await orq.fails("coord rm loja")).toMatchObject({ exit: 4, code: "onda_aberta" })
  await orq.json("onda encerrar 1")
  for (const name of ["loja", "pix"]) await orq.json("coord rm", name)
  expect([await names(), (await orq.json("snapshot")).coordenadores]).toEqual([[], []])
  expect(await orq.fails("coord rm loja")).toMatchObject({ exit: 5 })
  expect(await orq.json("onda ver 1")).toMatchObject({ coordenador: "loja" })
  await orq.json("coord registrar loja")
  expect(await names()).toEqual(["loja"])
})

test("mr aprovar takes the story's only MR, and does not guess among several", async () => {
  const { orq } = await installation()
  expect(await orq.json("mr aprovar 1 --sha abc1234")).toMatchObject({ url, sha: "abc1234" })
  await orq.json("mr add 1", pull(2))
  expect(await orq.fails("mr aprovar 1")).toMatchObject({ exit: 2, cause: expect.stringContaining(pull(2)) })
})

test("with `aprovacao: forja`, the forge's approval of the merged head, and of no other, opens the cleanup", async () => {
  const { orq, forge, head, declare, left } = await story()
  const cleaning = async (aprovacao: string) => {
    const projetos = { loja: { repo: "~/app", agente: { tipo: "claude" }, aprovacao } }
    const name = file(orq, JSON.stringify({ versao: 1, projetos }), "projetos.yaml")
    return (await clean(orq.with({ ORQ_PROJETOS: `${orq.home}/${name}` }))).exit
  }
  const approveAt = (reviewed: string) => {
    forge.put(url, { head: reviewed })
    forge.review(url, { by: "member", verdict: "approve" })
    forge.put(url, { head })
  }
  declare({ aprovados: undefined })
  approveAt("1".repeat(40))
  expect(await cleaning("forja")).toBe(4)
  approveAt(head)
  expect([await cleaning("manual"), await cleaning("forja"), left()]).toEqual([4, 0, []])
})
