import { expect, test } from "vitest"
import { pull, storeOf } from "../declare/support.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { type Orq, started, withWave } from "../support/orq.ts"
import { startTaiga } from "../support/taiga/index.ts"

const details = async (orq: Orq, type: string) =>
  (await orq.json("diario")).filter(({ tipo }) => tipo === type).map(({ detalhe }) => detalhe)

test("a wait reason keeps the time in the status, and goes with any status but wait", async () => {
  const orq = await withWave("1")
  orq.sql("UPDATE us SET atualizado_em = '2020-01-01T00:00:00Z'")
  const { us } = await orq.json("us espera 1", [" o contrato "])
  expect(us).toMatchObject({ status: "wait", espera_motivo: "o contrato", status_desde: "2020-01-01T00:00:00Z" })
  expect(us.atualizado_em).not.toBe(us.status_desde)
  expect((await orq.json("us espera 1", ["o contrato"])).alterada).toBe(false)
  expect((await orq.json("us status 1 wait")).us.espera_motivo).toBe("o contrato")
  expect((await orq.json("explicar 1")).motivos[0]).toMatchObject({ motivo: "espera", mensagem: "o contrato" })
  for (const words of [[], ["a", "--limpar"], [" "], ["a\nb"], ["é".repeat(201)]]) {
    expect((await orq.fails("us espera 1", words)).code).toBe("uso")
  }

  await orq.json("us status 1 exec")
  await orq.json("us espera 1 CI")
  expect(await orq.json("us status 1 exec")).toMatchObject({ alterada: true, us: { espera_motivo: null } })
  expect((await orq.json("us espera 1 --limpar")).alterada).toBe(false)
  const cleared = { limpou: true, motivo_da_limpeza: "status exec" }
  expect(await details(orq, "us.espera")).toEqual([
    { motivo: "o contrato" },
    { ...cleared, motivo_antes: "o contrato" },
    { motivo: "CI" },
    { ...cleared, motivo_antes: "CI" },
  ])
})

test("a precondition is shown while the MR is a draft, and ends with that", async () => {
  const orq = await withWave("1")
  const store = storeOf(orq)
  const shown = async () => (await orq.run("onda ver 1 --output text")).stdout.includes("migração aplicada")
  expect((await orq.fails(`mr add 1 ${pull(1)} --precondicao`, ["x".repeat(301)])).code).toBe("uso")
  expect((await orq.fails(`mr precondicao 1 ${pull(1)} algo`)).code).toBe("nao_encontrado")
  const { mr } = await orq.json(`mr add 1 ${pull(1)} --precondicao`, ["migração\n  aplicada"])
  expect([mr.precondicao, await shown()]).toEqual(["migração aplicada", false])
  await orq.json(`mr precondicao 1 ${pull(1).replace("loja", "Loja")}`, ["migração aplicada"])
  await store.observe(pull(1), { state: "draft" })
  expect(await shown()).toBe(true)
  await store.observe(pull(1), { state: "aberta" })
  expect((await orq.json(`mr precondicao 1 ${pull(1)} --limpar`)).precondicao).toBeNull()
  expect((await details(orq, "mr.precondicao")).map(({ de, para }) => `${de}>${para}`)).toEqual([
    ">migração aplicada",
    "migração aplicada>",
  ])
})

test("a model is kept until it changes, and shows on its pane until the story is done", async () => {
  const herdr = await started(startSimulator())
  const { paneId } = await herdr.createWorkspace("loja")
  await herdr.setAgent(paneId, "working", { name: "impl" })
  const orq = await withWave("1", "", herdr.env)
  const token = async () => {
    await orq.json("atualizar --fonte herdr --forcar")
    return (await herdr.tokens(paneId)).orq
  }
  await orq.json(`us status 1 exec --pane ${paneId} --modelo gpt-5 --esforco high`)
  await orq.json("us status 1 exec --modelo claude-opus-4")
  expect((await orq.fails("us status 1 exec --modelo", ["a b"])).code).toBe("uso")
  expect(await token()).toBe("[C] opus-4")
  expect((await orq.json("us status 1 done")).us).toMatchObject({
    modelo: "claude-opus-4",
    esforco: "high",
    herdr: { referencia: `loja/impl (${paneId})` },
  })
  expect(await token()).toBeUndefined()
  expect((await details(orq, "us.status"))[1]).toEqual({
    status: "exec",
    modelo: "claude-opus-4",
    modelo_antes: "gpt-5",
  })
})

test("a story has the epics that Taiga gives it", async () => {
  const taiga = await started(startTaiga())
  const orq = await withWave("1", "", taiga.env)
  taiga.put("loja", 1, { subject: "Frete", epics: [{ ref: 7, subject: "Entregas", project: { slug: "produto" } }] })
  await orq.json("atualizar --fonte taiga")
  expect((await orq.json("onda ver 1")).us[0].taiga.epicos).toEqual([
    { ref: 7, titulo: "Entregas", url: expect.stringMatching(/\/project\/produto\/epic\/7$/) },
  ])
})

test("added stories take the current coordinator's project, and the event says where they went", async () => {
  const orq = await withWave("1,2")
  await orq.json("coord registrar infra --projeto infra")
  await orq.json("onda adicionar 1 3,4 --apos loja/1 --coord infra")
  expect((await orq.json("diario")).at(-1)).toMatchObject({
    coordenador: "infra",
    detalhe: { us: ["infra/3", "infra/4"], apos: "loja/1" },
  })
  expect((await orq.fails("onda adicionar 1 5 5")).code).toBe("uso")
})
