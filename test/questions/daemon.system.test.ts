import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startHerdr, startSimulator } from "../support/herdr/index.ts"
import { started, withWave } from "../support/orq.ts"
import { decision, drop, events, ofKind } from "./support.ts"

test("files are imported as they appear, with no tick, in folders that come and go", async () => {
  const orq = await withWave("1,2")
  await orq.daemon("--tick 1h")
  const first = drop(orq, decision)
  await expect.poll(first.receipt).toMatchObject({ id: "TG-1#P1" })
  rmSync(`${first.base}.registrada.json`)
  await expect.poll(first.receipt).toMatchObject({ id: "TG-1#P1" })

  drop(orq, "", "loja/TG-2/repo/.git/x")
  const inCheckout = drop(orq, "a document", "loja/TG-2/repo/docs/pendencias/a")
  const name = "loja/TG-2/impl/r1/pendencias/a"
  await expect.poll(drop(orq, "wrong", name).error).toContain("linha 1")
  expect((await orq.json("explicar 2")).motivos.at(-1)).toMatchObject({ motivo: "pendencia_invalida" })
  renameSync(join(orq.home, "work/loja/TG-2/impl"), join(orq.home, "away"))
  await expect.poll(drop(orq, decision, name).receipt).toMatchObject({ id: "TG-2#P1" })
  expect(inCheckout.error()).toBeUndefined()
})

test("a file whose writer pauses at a valid half is imported whole", async () => {
  const orq = await withWave("1,2")
  await orq.daemon("--tick 1h")
  const folder = join(orq.home, "work/loja/TG-1/pendencias")
  mkdirSync(folder, { recursive: true })
  const slow = openSync(join(folder, "banco.md"), "w")
  writeSync(slow, decision)
  await expect.poll(drop(orq, decision, "loja/TG-2/pendencias/later").receipt).not.toBeNull()
  writeSync(slow, "Mas só depois do backup.\n")
  closeSync(slow)
  await expect.poll(() => events(orq, "pend.add")).toHaveLength(2)
  expect((await orq.json("pend ver 1#P1")).detalhe).toContain("só depois do backup")
})

test("a file that is there at the start, before its story, is imported once the story is", async () => {
  const orq = await withWave("1")
  const file = drop(orq, decision, "loja/TG-2/pendencias/a")
  await orq.daemon("--tick 100ms")
  await expect.poll(file.error).toContain("não encontrada")
  await orq.json("onda adicionar 1 2")
  await expect.poll(file.receipt).toMatchObject({ id: "TG-2#P1" })
  expect(file.error()).toBeUndefined()
})

async function scene(starting) {
  const herdr = await started(starting)
  const { paneId: lead, workspaceId } = await herdr.createWorkspace("loja")
  await herdr.call("tab.create", { workspace_id: workspaceId, focus: true })
  const orq = await withWave("1", "", herdr.env)
  await orq.json("coord registrar loja --pane", lead)
  await orq.daemon("--tick 200ms")
  return { herdr, orq, lead }
}

test("the coordinator is told once of the file, the answer and a message, in no words of theirs", async () => {
  const { herdr, orq, lead } = await scene(startSimulator())
  const hears = async (count: number) => {
    await herdr.setAgent(lead, "idle")
    await expect.poll(() => events(orq, "%.avisada")).toHaveLength(count)
  }
  drop(orq, decision)
  await hears(1)
  await orq.json("pend responder 1#P1 --opcao 5 --avisar comentário")
  await hears(2)
  await orq.json("pend resolver 1#P1")
  await orq.json("pend add 1 --tipo duvida qual?")
  await orq.json("pend responder 1#P2 ouvido")
  await orq.json("pend add 1 --tipo duvida qual?")
  await orq.with({ HERDR_PANE_ID: lead }).json("pend resolver 1#P3")
  await orq.json("msg enviar 1 comentário")
  await hears(3)
  await herdr.setAgent(lead, "idle")
  await expect.poll(() => orq.sql("SELECT chave FROM ext_condicao WHERE controlador = 'avisos'")).toEqual([])

  const lines = herdr.prompts.map(({ text }) => text)
  expect(lines).toEqual([
    expect.stringMatching(/^\[orq\] loja TG-1 pendência P1 aberta: .*\/p\/loja\/1\/1 /),
    expect.stringMatching(/^\[orq\] loja TG-1 pendência P1 respondida: opção 5.*orq pend ver loja\/1#P1$/),
    expect.stringMatching(/^\[orq\] onda #1 mensagem #1.*orq msg ver 1 .*orq msg responder 1 /),
  ])
  expect(lines.join()).not.toMatch(/banco|SQLite|comentário/)
})

test("with no agent, each notice fails once and waits for the person, until an agent is back", async () => {
  const { herdr, orq, lead } = await scene(startHerdr())
  await expect.poll(drop(orq, ofKind("autorizacao")).receipt).not.toBeNull()
  await expect.poll(() => events(orq, "%.aviso_falhou")).toHaveLength(1)
  await orq.json("pend responder 1#P1 --opcao 1 --avisar")
  await orq.json("msg enviar 1 oi")
  const attention = async () => (await orq.json("atencao")).map(({ motivo }) => motivo)
  await expect.poll(attention).toEqual(["pendencia", "mensagem_sem_coordenador"])

  await herdr.setAgent(lead, "idle")
  await expect.poll(() => events(orq, "pend.avisada")).toMatchObject([{ aviso: "resposta", coordenador: "loja" }])
  expect(await herdr.screen(lead)).toContain("pendência P1 respondida")
  expect(await orq.json("pend ver 1#P1")).toMatchObject({ sem_coordenador: false, avisada_em: expect.any(String) })
  expect(events(orq, "%.aviso_falhou").map(({ aviso }) => aviso)).toEqual(["abertura", "resposta", undefined])
})

test("messages wait in line, go out in order, and are kept on their way as release 1.0.0 can read them", async () => {
  const { herdr, orq, lead } = await scene(startSimulator())
  orq.sql("CREATE TABLE kinds (tipo)")
  orq.sql("CREATE TRIGGER noted AFTER INSERT ON ext_aviso BEGIN INSERT INTO kinds VALUES (new.tipo); END")
  await herdr.setAgent(lead, "working")
  for (const text of ["um", "dois", "três"]) await orq.json("msg enviar 1", text)
  const waits = () => orq.sql("SELECT mensagem FROM ext_condicao WHERE motivo = 'aviso_na_fila' ORDER BY chave")
  await expect.poll(waits).toEqual([1, 2].map((id) => ({ mensagem: expect.stringMatching(`#${id + 1} .*#${id}$`) })))

  for (const count of [1, 2, 3]) {
    await herdr.setAgent(lead, "idle")
    await expect.poll(() => events(orq, "msg.avisada")).toHaveLength(count)
  }
  expect(herdr.prompts.map(({ text }) => /mensagem #(\d)/.exec(text)?.[1])).toEqual(["1", "2", "3"])
  expect(orq.sql("SELECT DISTINCT tipo FROM kinds WHERE tipo <> 'atencao'")).toEqual([{ tipo: "resposta" }])
})
