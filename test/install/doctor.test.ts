import { appendFileSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { type Orq, root } from "../support/orq.ts"
import { machine, writeFile, writeScript } from "./machine.ts"
import { goDaemon } from "./processes.ts"

async function doctor(orq: Orq) {
  const { ok, itens } = await orq.json("plugin doctor")
  for (const item of itens) expect(Boolean(item.correcao), item.nome).toBe(item.estado !== "ok")
  return { ok, items: Object.fromEntries(itens.map((item) => [item.nome, item])) }
}

async function useGitLab(orq: Orq) {
  await orq.json("coord registrar loja --projeto loja")
  await orq.json("onda criar Noite --us 1 --coord loja")
  await orq.json("mr add loja/1 https://gitlab.test/loja/api/-/merge_requests/1")
}

test("a complete installation has every item, in order, and no error", async () => {
  const orq = machine()
  orq.herdr("plugin", "link", join(root, "plugin"))
  await orq.json("plugin configurar")
  const { ok, items } = await doctor(orq)
  expect(Object.keys(items)).toEqual([
    "orq.env",
    ...["herdr", "glab", "gh", "taiga", "git", "docker", "node", "npm"].map((tool) => `binario ${tool}`),
    ...["versao herdr", "versao git", "versao node", "daemon", "daemon e shell"],
    ...["STATE_DIR", "TRABALHO_DIR", "TMP_DIR", "LIMPEZA_AUTOMATICA"].map((name) => `raiz ORQ_${name}`),
    ...["plugin", "sidebar agentes", "sidebar espaços", "tecla popup-todos", "tecla abrir-central"],
    ...["toasts", "skill", "central automática"],
    ...["banco", "fonte herdr", "fonte mr", "fonte taiga"],
  ])
  expect(ok).toBe(true)
  expect(items).toMatchObject({
    "binario herdr": { estado: "ok", detalhe: orq.env.ORQ_HERDR_BIN, origem: "variavel" },
    "binario gh": { estado: "ok", detalhe: expect.stringContaining("ausente") },
    "versao node": { estado: "ok", detalhe: process.versions.node },
    daemon: { estado: "ok" },
    "daemon e shell": { estado: "ok" },
    plugin: { estado: "ok" },
    toasts: { estado: "aviso" },
    skill: { estado: "ok", detalhe: expect.stringContaining("--skill") },
    "fonte taiga": { estado: "ok" },
  })

  appendFileSync(orq.config, '[ui.sidebar.agents.rows_by_agent]\nclaude = [["agent"]]\ncodex = [["$orq"]]\n')
  appendFileSync(orq.config, '[ui.toast]\ndelivery = "herdr"\n')
  await useGitLab(orq)
  orq.herdr("plugin", "link", join(root, "plugin"), "--disabled")
  expect((await doctor(orq)).items).toMatchObject({
    toasts: { estado: "ok" },
    "binario gh": { estado: "ok" },
    "binario glab": { estado: "aviso" },
    "daemon e shell": { estado: "aviso", detalhe: "nenhum dos dois acha glab" },
    sidebar: { estado: "aviso", detalhe: expect.stringContaining("claude") },
    plugin: { estado: "erro", correcao: expect.stringContaining("enable") },
  })
})

test("an installation that does without Herdr has no error, until a pane is declared", async () => {
  const orq = machine().with({ ORQ_HERDR_BIN: undefined })
  rmSync(join(orq.env.PATH, "herdr"))
  await orq.json("daemon --detach")
  const { items } = await doctor(orq)
  expect(Object.values(items).filter(({ estado }) => estado !== "ok")).toEqual([])

  await orq.json("coord registrar loja --pane w1:p1")
  expect((await doctor(orq)).items).toMatchObject({ "binario herdr": { estado: "erro" }, plugin: { estado: "erro" } })
})

test("a broken installation is described, with exit 0", async () => {
  const base = machine()
  writeFile(join(base.stateDir, "central.db"), "this is no database, however long it may be")
  const { ok, items } = await doctor(
    base.with({ ORQ_GIT_BIN: writeScript(join(base.home, "git"), "echo git version 2.9.5") }),
  )
  expect(ok).toBe(false)
  expect(items).toMatchObject({
    "versao git": { estado: "aviso" },
    daemon: { estado: "erro" },
    "daemon e shell": { estado: "aviso", detalhe: expect.stringContaining("simulação") },
    plugin: { estado: "erro" },
    config: { estado: "erro" },
    banco: { estado: "erro" },
  })
  expect(items).not.toHaveProperty(["fonte mr"])
  expect(items).not.toHaveProperty(["sidebar agentes"])
})

test("compares the running daemon's settings with the shell's", async () => {
  const orq = machine({ ORQ_GH_BIN: undefined })
  const gh = writeScript(join(orq.home, "tools #1/gh"), "")
  writeFile(orq.envFile, `\uFEFFexport ORQ_GH_BIN = "${gh}"\r\n`)
  await useGitLab(orq)
  await orq.with({ ORQ_LIMPEZA_AUTOMATICA: "não", ORQ_GLAB_BIN: gh }).json("daemon --detach")
  utimesSync(orq.envFile, new Date(), new Date(Date.now() + 60_000))
  expect((await doctor(orq)).items).toMatchObject({
    "binario gh": { detalhe: gh, origem: "orq.env" },
    "daemon e shell": { detalhe: expect.stringContaining(`glab: ${gh} no daemon, ausente no shell`) },
    "raiz ORQ_STATE_DIR": { estado: "ok" },
    "raiz ORQ_LIMPEZA_AUTOMATICA": { estado: "aviso", detalhe: "daemon: desligada (processo); shell: ligada (padrão)" },
    raízes: { estado: "aviso" },
    "orq.env e daemon": { estado: "aviso" },
  })
})

test("a tool reached through a link is the same tool", async () => {
  const orq = machine()
  const link = join(orq.home, "herdr")
  symlinkSync(join(orq.bin, "herdr"), link)
  await orq.json("daemon --detach")
  const { items } = await doctor(orq.with({ ORQ_HERDR_BIN: link }))
  expect(items["daemon e shell"].estado).toBe("ok")
})

test("warns of a database that it can only read", async () => {
  const orq = machine()
  await useGitLab(orq)
  orq.sql("PRAGMA user_version = 14")
  orq.sql("UPDATE banco_meta SET valor = 14 WHERE chave = 'escritor_minimo'")
  expect((await doctor(orq)).items).toMatchObject({
    banco: { estado: "aviso", detalhe: expect.stringContaining("só pode lê-lo") },
    "fonte mr": { estado: "aviso" },
  })
})

test("recognises a Go daemon", async () => {
  const orq = machine()
  await goDaemon(orq)
  const { items } = await doctor(orq)
  expect(items.daemon).toMatchObject({ estado: "aviso", detalhe: expect.stringContaining("orq em Go") })
  expect(items["daemon e shell"].detalhe).not.toContain("simulação")
})
