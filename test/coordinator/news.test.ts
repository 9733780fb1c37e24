import { expect, test } from "vitest"
import { changeStatus } from "../../src/store/waves/story-status.ts"
import { pull, storeOf } from "../declare/support.ts"
import { type Orq, withWave } from "../support/orq.ts"

/** Calls `esperar` as a coordinator would, each time with the last cursor. */
function reader(orq: Orq, subject = "--onda 1") {
  let cursor = ""
  return async () => {
    const { exit, stdout, stderr } = await orq.run(`esperar ${subject} --por atencao --limite 0 --depois`, [cursor])
    if (exit !== 0) {
      expect(stderr).toContain("tempo_esgotado")
      return []
    }
    const result = JSON.parse(stdout)
    cursor = result.cursor
    return result.itens.map(({ motivo, alvo }) => `${motivo} ${alvo}`).sort()
  }
}

const runAll = async (orq: Orq, ...lines: string[]) => {
  for (const line of lines) await orq.json(line)
}

test("each thing is told once, from the first release to the closing", async () => {
  const orq = await withWave("1,2", "--depende 2:1")
  const news = reader(orq)
  expect([await news(), await news()]).toEqual([["liberada loja/1"], []])

  await runAll(orq, "us status 1 exec", "pend add 1 --tipo duvida qual?", "msg enviar 1 oi")
  expect([await news(), await news()]).toEqual([["mensagem #1", "pendencia loja/1#P1"], []])
  await runAll(orq, "pend responder 1#P1 esta --avisar", "msg responder 1 olá")
  expect(await news()).toEqual(["pendencia_respondida loja/1#P1"])
  await orq.json("pend responder 1#P1 outra --avisar")
  expect(await news()).toEqual(["pendencia_respondida loja/1#P1"])
  await runAll(orq, "pend resolver 1#P1", "us status 1 rev")
  expect(await news()).toEqual(["em_revisao loja/1"])
  await orq.json("us parecer 1 mudancas")
  expect([await news(), await news()]).toEqual([["revisao_pediu_mudancas loja/1"], []])
  await orq.json("us status 1 done")
  expect(await news()).toEqual(["liberada loja/2"])
  await orq.json("us status 2 done")
  expect(await news()).toEqual(["pronta_para_encerrar onda 1"])
  await orq.json("onda encerrar 1")
  expect(await orq.fails("esperar --onda 1 --por atencao")).toMatchObject({ code: "onda_encerrada" })
})

test("what came and went between two calls is not taken for what was already told", async () => {
  const orq = await withWave("1,2,3", "--max-paralelo 2")
  const news = reader(orq)
  await orq.json("us status 1 rev")
  expect(await news()).toEqual(["em_revisao loja/1", "liberada loja/2", "liberada loja/3"])

  await runAll(orq, "us status 1 exec", "us status 1 rev", "us status 1 rev --rodada 2")
  expect(await news()).toEqual(["em_revisao loja/1"])
  // The wave was full for a moment.
  await runAll(orq, "us status 2 exec", "us status 2 done")
  expect(await news()).toEqual(["liberada loja/3"])
  await runAll(orq, "pend add 1 --tipo duvida qual?", "pend resolver 1#P1 --resposta esta")
  expect([await news(), await news()]).toEqual([["pendencia_respondida loja/1#P1"], []])
  expect(await reader(orq)()).toEqual(["em_revisao loja/1", "liberada loja/3"])
})

test("blocked and dead agents, and MRs that need work, are told once each time", async () => {
  const orq = await withWave("1,2")
  const store = storeOf(orq)
  const news = reader(orq)
  await store.seePanes({})
  orq.sql("UPDATE cache SET valor_em = '2020-01-01T00:00:00Z'")
  await store.onStory("1", (story) => changeStatus(story, { status: "exec", paneId: "w1:p1" }))
  await store.onStory("2", (story) => changeStatus(story, { status: "rev", paneId: "w1:p2" }))
  // Herdr was last read before these panes were opened.
  expect(await news()).toEqual(["em_revisao loja/2"])

  await store.seePanes({ "w1:p1": "blocked", "w1:p2": "shell" })
  expect([await news(), await news()]).toEqual([["pane_bloqueado w1:p1", "pane_sem_agente w1:p2"], []])
  orq.sql(`UPDATE cache SET valor = json_set(valor, '$.panes."w1:p1".versao_do_status', 9)`)
  expect(await news()).toEqual(["pane_bloqueado w1:p1"])

  await orq.json("mr add 1", pull(1))
  for (const head of ["a", "b"]) {
    await store.observe(pull(1), { pipeline: "falhou", head })
    expect([await news(), await news()]).toEqual([[`pipeline_falhou ${pull(1)}`], []])
  }
  await store.observe(pull(1), { state: "mesclada" })
  expect(await news()).toEqual(["mr_mesclada loja/1"])
})

test("it blocks until another process writes, and refuses a cursor that is not its own", async () => {
  const orq = await withWave("1,2")
  const { cursor } = await orq.json("esperar --por atencao")
  const { ended } = orq.start("esperar --por atencao --depois", cursor)
  await orq.json("msg enviar 1 oi")
  expect(JSON.parse((await ended).stdout).itens).toMatchObject([{ motivo: "mensagem", comando: "orq msg ver 1" }])

  expect(await reader(orq, "2")()).toEqual(["liberada loja/2"])
  for (const words of [
    `2 --por atencao --depois ${cursor}`,
    "--por atencao --depois 12",
    `--por pronta --depois ${cursor}`,
  ]) {
    expect(await orq.fails("esperar", words)).toMatchObject({ exit: 2, code: "uso" })
  }
})
