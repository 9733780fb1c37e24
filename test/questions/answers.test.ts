import { expect, test } from "vitest"
import { file } from "../declare/support.ts"
import { violations } from "../support/json-schema.ts"
import { withWave } from "../support/orq.ts"
import { decision, drop, events } from "./support.ts"

/** P1 has options, and P2 has none. */
async function asked() {
  const orq = await withWave("1")
  await orq.json("pend importar", drop(orq, decision).path)
  await orq.json("pend add 1 --tipo duvida qual?")
  return orq
}

test("an answer has to fit its question", async () => {
  const orq = await asked()
  const refused = [
    ["1#P1", "texto"],
    ["1#P1", "--opcao", "2"],
    ["1#P2", "--opcao", "1", "texto"],
    ["1#P2", " "],
    ["1#P2", "a\u001b[2J"],
    ["1#P2", `${"ç".repeat(4096)}a`],
  ]
  for (const words of refused) expect(await orq.fails("pend responder", words)).toMatchObject({ code: "uso" })
  expect(events(orq, "pend.responder")).toEqual([])
  expect(await orq.json("pend responder 1#P2", ["ç".repeat(4096)])).toMatchObject({ estado: "respondida" })
})

test("an answer may be changed until the question is resolved, which keeps it", async () => {
  const orq = await asked()
  expect(await orq.json("pend responder 1#P1 --opcao 1", [" a\r\nb "])).toMatchObject({
    aberta: true,
    resposta: "a\nb",
    respondida_por: "chat",
    avisada_em: expect.any(String),
  })
  const second = await orq.json("pend responder 1#P1 --opcao 5 --avisar")
  expect(second).toMatchObject({ resposta: null, respondida_por: "local", avisada_em: null, resposta_versao: 2 })
  expect(events(orq, "pend.responder")[1].anterior).toMatchObject({ opcao: 1, texto: "a\nb", por: "chat" })
  expect(await orq.json("pend resolver 1#P1")).toMatchObject({ resposta: "opção 5 (SQLite)", resposta_opcao: 5 })
  expect(await orq.fails("pend responder 1#P1 --opcao 1")).toMatchObject({ code: "pendencia_resolvida" })
  expect((await orq.json("pend ver 1#P1")).historico).toMatchObject([
    { por: "chat", opcao: 1, titulo_opcao: "Postgres", texto: "a\nb" },
    { por: "local", opcao: 5, titulo_opcao: "SQLite", texto: null },
  ])
  const { stdout } = await orq.run("pend ver 1#P1 --output text")
  expect(stdout).toMatch(
    /## Contexto.*1\. Postgres \(recomendada\).*respondida por local em \d\d\/.*opção 5 \(SQLite\)\n$/s,
  )
})

test("an answered question no longer waits for the person, and still holds its story up", async () => {
  const orq = await asked()
  const ids = async (flags: string) => (await orq.json(`pend list ${flags}`)).map(({ numero }) => numero)
  const reached = async (words: string) => (await orq.run(`esperar ${words} --limite 0`)).exit === 0
  expect((await orq.json("atencao"))[0]).toMatchObject({
    comando: "orq pend responder 'loja/1#P1' --opcao <n> --avisar",
    opcoes: [{ id: 1, recomendada: true }, { id: 5 }],
  })
  await orq.json("pend responder 1#P1 --opcao 1")
  expect(await orq.json("atencao")).toMatchObject([{ alvo: "loja/1#P2" }])
  expect((await orq.json("explicar 1")).motivos[1]).toMatchObject({ motivo: "pendencia_respondida", alvo: "loja/1#P1" })
  expect([await ids("--abertas"), await ids("--abertas --respondidas"), await ids("--projeto api")]).toEqual([
    [1, 2],
    [1],
    [],
  ])
  expect(await reached("1#P1 --por resposta")).toBe(true)
  expect([await reached("1#P1 --por respondida"), await reached("1 --por resposta")]).toEqual([false, false])

  const reminder = /^aviso: loja\/1#P1 respondida .*\naviso: loja\/1#P2 aberta .*pend resolver 'loja\/1#P2'`\n$/
  expect(await orq.run("us status 1 done")).toMatchObject({ exit: 0, stderr: expect.stringMatching(reminder) })
  expect(await orq.run("us status 1 done")).toMatchObject({ stderr: "" })
  expect(await orq.run("onda encerrar 1")).toMatchObject({ exit: 0, stderr: expect.stringMatching(reminder) })
  for (const ref of ["1#P1", "1#P2"]) await orq.json("pend resolver", ref)
  expect(await ids("--respondidas --resolvidas")).toEqual([2, 1])
})

test("a message goes to an open wave, and takes one reply", async () => {
  const orq = await asked()
  for (const text of [" ", "a".repeat(8193)])
    expect(await orq.fails("msg enviar 1", [text])).toMatchObject({ code: "uso" })
  expect(await orq.json("msg enviar 1 pare")).toMatchObject({ id: 1, coordenador: "loja", enviada_por: "local" })
  await orq.json("msg enviar 1 siga")
  const snapshot = await orq.json("snapshot")
  expect(snapshot.coordenadores[0].ondas[0].mensagens).toMatchObject([{ texto: "siga" }, { texto: "pare" }])
  expect(violations("snapshot", snapshot)).toEqual([])
  await orq.json("onda encerrar 1")
  expect(await orq.fails("msg enviar 1 oi")).toMatchObject({ code: "onda_encerrada" })

  const latin1 = file(orq, Buffer.from("ação", "latin1"), "latin1.md")
  for (const [words, exit, code] of [
    ["1", 2, "uso"],
    ["1 a --arquivo b", 2, "uso"],
    [`1 --arquivo ${latin1}`, 2, "uso"],
    ["1 --arquivo nenhum", 2, "leitura"],
    ["1 --arquivo .", 1, "leitura"],
    ["9 a", 5, "nao_encontrado"],
  ]) {
    expect(await orq.fails(`msg responder ${words}`), words).toMatchObject({ exit, code })
  }
  await orq.with({}, { stdin: "\uFEFF# ok\r\nparei\r\n" }).json("msg responder #1 --arquivo -")
  expect(await orq.json("msg ver 1")).toMatchObject({ resposta: "# ok\nparei", respondida_por: "loja" })
  expect(await orq.fails("msg responder 1 outra")).toMatchObject({ exit: 4, code: "mensagem_respondida" })
  expect(await orq.json("msg list --abertas --onda 1")).toMatchObject([{ id: 2 }])
})
