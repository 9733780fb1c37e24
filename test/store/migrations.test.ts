import { cpSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeOrq, type Orq, root } from "../support/orq.ts"
import { contentsOf, goDatabase, url } from "./go-database.ts"

const stored = (orq: Orq) => contentsOf(join(orq.stateDir, "central.db"))
const versionOf = (orq: Orq) => orq.sql("PRAGMA user_version")[0].user_version

test.each([4, 5, 6, 7, 8, 9, 10, 11, 12, 13])(
  "version %i is copied, keeps every value and takes writes",
  async (version) => {
    const orq = goDatabase(version)
    const before = stored(orq)
    await orq.json("snapshot")
    const { banco_meta: _, sqlite_sequence: __, ...data } = before
    expect(stored(orq)).toMatchObject(data)
    expect([versionOf(orq), orq.sql("PRAGMA foreign_key_check")]).toEqual([13, []])

    const [backup, ...others] = await orq.json("banco listar")
    expect([backup.motivo, contentsOf(backup.arquivo), others]).toEqual(["migracao", before, []])
    expect((await orq.json("pend add 1 --tipo duvida x")).id).toBe("TG-1#P2")
  },
)

test("what 1.0.0 stored keeps every row, and 1.0.0 may still read it", async () => {
  const orq = makeOrq()
  cpSync(join(root, "test/fixtures/released/1.0.0/state"), orq.stateDir, { recursive: true })
  const { banco_meta: _, sqlite_sequence: __, ext_trabalho: work, ...data } = stored(orq)
  await orq.json("coord list")
  expect(stored(orq)).toMatchObject({ ...data, ext_progresso: work.map(({ projeto, ref }) => ({ projeto, ref })) })
  expect(versionOf(orq)).toBe(13)
  const minimums = Object.fromEntries(stored(orq).banco_meta.map(Object.values))
  expect(minimums).toMatchObject({ leitor_minimo: "4", ext_leitor_minimo: "5" })
})

test("an MR's health is as old, and as doubtful, as the Go orq left it", async () => {
  const orq = goDatabase(13)
  const [earlier, later] = ["2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"]
  const error = { codigo: "tempo_esgotado", mensagem: "gh: 30s", em: later }
  const value = JSON.stringify({ estado: "pronta", pipeline: "sucesso", situacao_em: earlier, situacao_erro: error })
  const columns = "fonte, chave, valor, valor_em, consultado_em"
  orq.sql(`INSERT INTO cache (${columns}) VALUES ('mr', ?, ?, ?, ?)`, url, value, later, later)
  const { mr } = await orq.json("mr add 1", url)
  expect(mr).toMatchObject({ pipeline: "sucesso", erro: null, situacao_em: earlier, situacao_erro: error })
})

test("step 13 counts a spec's replacements, and ties its cached versions to it", async () => {
  const orq = goDatabase(12)
  await orq.json("coord list")
  expect(stored(orq)).toMatchObject({
    spec: [{ versao: 2 }],
    spec_versao: [
      { caminho: "specs/2", mr_url: `${url}0` },
      { caminho: null, mr_url: null },
    ],
  })
})

test.each([
  ["a late step fails", (orq: Orq) => orq.sql("CREATE TABLE spec_link (a)")],
  ["the copy cannot be made", (orq: Orq) => writeFileSync(join(orq.stateDir, "copias"), "")],
])("nothing is migrated if %s", async (_, hinder) => {
  const orq = goDatabase(4)
  hinder(orq)
  const before = stored(orq)
  await orq.fails("coord list")
  expect([versionOf(orq), stored(orq)]).toEqual([4, before])
})

test("a migration that keeps failing does not fill the disk with copies", async () => {
  const orq = goDatabase(4, "CREATE TABLE spec_link (a)")
  for (let attempt = 0; attempt < 7; attempt++) await orq.fails("coord list")
  expect(readdirSync(join(orq.stateDir, "copias"))).toHaveLength(5)
})

test("resolving keeps the recorded answer, and leaving `wait` clears its reason", async () => {
  const orq = goDatabase(13)
  expect((await orq.json("pend resolver 1#P1")).resposta).toBe("opção 1 (Sim)")
  await orq.json("us status 2 plan")
  expect(orq.sql("SELECT espera_motivo FROM us WHERE ref = 2")).toEqual([{ espera_motivo: null }])
  expect((await orq.json("diario")).slice(-2)).toMatchObject([
    { tipo: "us.espera", detalhe: { limpou: true, motivo_antes: "sem acesso" } },
    { tipo: "us.status" },
  ])
})

test("a wave's name is shared with the Go orq when it fits that program's pattern", async () => {
  const orq = goDatabase(13).with({ ORQ_COORD: "loja" })
  expect((await orq.json("onda ver 1")).nome).toBe("noite")
  expect((await orq.fails("onda criar B --us 3 --nome noite")).code).toBe("onda_duplicada")
  await orq.json("onda criar B --us 3 --nome dia")
  await orq.json("onda criar C --us 4 --nome Manhã")
  expect(stored(orq).onda.map(({ nome }) => nome)).toEqual(["noite", "dia", null])
})

test("two waves that the Go orq gave one name are told apart by id", async () => {
  const twin = "INSERT INTO onda VALUES (2, 'loja', 'Outra', 'merge', 'livre', '2026-01-02T00:00:00Z', NULL, 'noite')"
  const orq = goDatabase(13, twin).with({ ORQ_COORD: "loja" })
  const file = join(orq.home, "ondas.yaml")
  writeFileSync(file, "versao: 1\nondas: [{nome: noite, us: []}]")
  expect((await orq.fails("aplicar -f", [file])).cause).toContain("1, 2")

  const exported = await orq.json("exportar --output json")
  expect(exported.ondas.map(({ id, nome }) => [id, nome])).toEqual([
    [1, undefined],
    [2, undefined],
  ])
  exported.ondas[1].titulo = "Mudada"
  writeFileSync(file, JSON.stringify(exported))
  await orq.json("aplicar -f", [file])
  expect(await orq.json("onda ver 2")).toMatchObject({ titulo: "Mudada", nome: "noite" })
})

test("an MR that was linked under several spellings is linked once, and answers to any of them", async () => {
  const spellings = [
    "http://github.com/acme/loja",
    "https://github.com:443/acme/loja",
    "https://www.github.com/Acme/Loja",
  ]
  const links = [...spellings, "https://github.com/acme/api"].map(
    (project) =>
      `INSERT INTO mr VALUES (NULL, 'loja', 1, '${project}/pull/9', 'acme/loja', 9, 0, NULL, '2026-01-03T00:00:00Z')`,
  )
  const orq = goDatabase(4, links.join(";"))
  const urls = () => stored(orq).mr.map((link) => link.url)
  for (const project of spellings) await orq.json(`mr add 1 ${project}/pull/9`)
  expect(urls()).toEqual([url, "https://github.com/acme/api/pull/9"])

  await orq.json("mr add 2 https://github.com/ACME/loja/pull/9")
  await orq.json("mr rm 1 http://github.com/ACME/API/pull/9")
  expect(urls()).toEqual([url, url])
})
