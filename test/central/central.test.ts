// These run on the simulator, or on a real Herdr when ORQ_TEST_HERDR_BIN names one.
import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { startHerdr } from "../support/herdr/index.ts"
import { violations } from "../support/json-schema.ts"
import { makeOrq, orqScript, started } from "../support/orq.ts"
import {
  actions,
  centralPanes,
  closeWave,
  expectGrid,
  openWave,
  paneOf,
  processIn,
  withCoordinators,
} from "./support.ts"

async function setUp(names: string[], env = {}) {
  const herdr = await started(startHerdr())
  const home = await herdr.createWorkspace("trabalho")
  const focused = async () => (await herdr.snapshot()).focused_pane_id
  const type = (pane_id: unknown, text: string, keys: string[] = []) =>
    herdr.call("pane.send_input", { pane_id, text, keys })
  async function quitTui(name: string) {
    const pane = await paneOf(herdr, name)
    await type(pane, "", ["ctrl+c"])
    await expect.poll(async () => (await processIn(herdr, pane)).argv).toEqual(["/bin/sh"])
    return pane
  }
  return { herdr, home, focused, type, quitTui, orq: await withCoordinators(herdr, names, env) }
}

test("without an open wave no workspace is created", async () => {
  const { herdr, orq } = await setUp([])
  expect(await orq.json("central abrir")).toMatchObject({ workspace_id: null, criado: false, focado: false, panes: [] })
  expect((await herdr.snapshot()).workspaces).toHaveLength(1)
})

test("the grid grows and closes up without restarting a TUI or taking the focus", async () => {
  const { herdr, orq, home, focused } = await setUp(["b", "c", "d"])
  const first = await orq.json("central abrir --sem-foco")
  expect(violations("central", first)).toEqual([])
  expect(first).toMatchObject({ workspace: "Central", criado: true, focado: false })
  expect(first.panes.map(({ acao, detalhe }) => [acao, detalhe])).toEqual(Array(3).fill(["criado", null]))
  await expectGrid(herdr, ["b", "c", "d"])
  const before = await processIn(herdr, await paneOf(herdr, "d"))
  expect(before.argv).toEqual([process.execPath, orqScript, "tui", "--coord", "d"])

  openWave(orq, "a")
  openWave(orq, "e")
  await orq.json("central abrir --sem-foco")
  await expectGrid(herdr, ["b", "c", "d", "a", "e"])

  closeWave(orq, "b")
  const last = await orq.json("central abrir --sem-foco")
  expect(Object.entries(actions(last))).toEqual([
    ...["a", "c", "d", "e"].map((name) => [name, "mantido"]),
    ["b", "fechado"],
  ])
  await expectGrid(herdr, ["c", "d", "a", "e"])
  expect(await processIn(herdr, await paneOf(herdr, "d"))).toEqual(before)
  expect(await focused()).toBe(home.paneId)
  expect((await herdr.snapshot()).tabs).toHaveLength(2)

  expect(await orq.json("central abrir")).toMatchObject({ criado: false, focado: true })
  expect((await herdr.snapshot()).focused_workspace_id).toBe(first.workspace_id)
})

test("a TUI that was quit is launched again, and a pane that runs something else is left alone", async () => {
  const { herdr, orq, quitTui, type } = await setUp(["a", "b"])
  await orq.json("central abrir")
  await type(await quitTui("a"), "left typed")
  const busy = await quitTui("b")
  await type(busy, "sleep 600", ["Enter"])
  await expect.poll(async () => (await processIn(herdr, busy)).argv).toEqual(["sleep", "600"])

  expect((await orq.json("central abrir")).panes).toMatchObject([
    { acao: "relancado", detalhe: null },
    { acao: "ocupado", detalhe: "sleep 600" },
  ])
  closeWave(orq, "b")
  expect(actions(await orq.json("central abrir"))).toEqual({ a: "mantido", b: "ocupado" })
  expect((await processIn(herdr, busy)).argv).toEqual(["sleep", "600"])
})

test("a coordinator's name stays one argument, whatever it holds", async () => {
  const names = ["$(touch pwned) `touch pwned`; x", "--todos", `d'água "já" \\ !! 日本`]
  const { herdr, orq } = await setUp(names)
  expect((await orq.json("central abrir")).panes.map(({ detalhe }) => detalhe)).toEqual([null, null, null])
  for (const name of names) {
    const { argv } = await processIn(herdr, await paneOf(herdr, name))
    expect(argv.slice(2)).toEqual(name.startsWith("-") ? ["tui", `--coord=${name}`] : ["tui", "--coord", name])
  }
  expect(existsSync(join(orq.home, "pwned"))).toBe(false)
  expect(Object.values(actions(await orq.json("central abrir")))).toEqual(Array(3).fill("mantido"))
})

test("someone else's panes stay where they are, and keep the workspace open", async () => {
  const { herdr, orq } = await setUp(["a"])
  const theirs = await herdr.createWorkspace("Central")
  await orq.json("central abrir")
  const { pane: beside } = await herdr.call("pane.split", {
    target_pane_id: await paneOf(herdr, "a"),
    direction: "right",
  })
  expect((await herdr.snapshot()).focused_tab_id).toBe(beside.tab_id)
  for (const name of ["b", "c"]) openWave(orq, name)
  await orq.json("central abrir")
  await expectGrid(herdr, ["a", "b", "c"])

  for (const name of ["a", "b", "c"]) closeWave(orq, name)
  expect((await orq.json("central abrir")).workspace_id).toBe(theirs.workspaceId)
  expect((await centralPanes(herdr)).map(({ pane_id, tab_id }) => [pane_id, tab_id])).toEqual([
    [theirs.paneId, theirs.tabId],
    [beside.pane_id, beside.tab_id],
  ])
})

test("the workspace goes with the last wave", async () => {
  const { herdr, orq } = await setUp(["a"], { ORQ_CENTRAL_NOME: "Sala de controle" })
  expect((await orq.json("central abrir")).workspace).toBe("Sala de controle")
  closeWave(orq, "a")
  expect(await orq.json("central abrir")).toMatchObject({
    workspace_id: null,
    focado: false,
    panes: [{ acao: "fechado" }],
  })
  expect((await herdr.snapshot()).workspaces).toHaveLength(1)
})

test("a zoom is undone only when the focus may be taken", async () => {
  const { herdr, orq, home, focused } = await setUp(["a", "b"])
  await orq.json("central abrir")
  await herdr.call("pane.zoom", { pane_id: await paneOf(herdr, "b"), mode: "on" })
  await herdr.call("pane.focus", { pane_id: home.paneId })
  openWave(orq, "c")
  expect((await orq.json("central abrir --sem-foco")).avisos).toEqual([expect.stringContaining("zoom")])
  expect(await focused()).toBe(home.paneId)
  expect((await orq.json("central abrir")).avisos).toEqual([])
  await expectGrid(herdr, ["a", "b", "c"])
})

test("the pane that someone is looking at keeps the focus when it moves", async () => {
  const { herdr, orq, focused } = await setUp(["a", "b"])
  await orq.json("central abrir")
  const watched = await paneOf(herdr, "b")
  await herdr.call("pane.focus", { pane_id: watched })
  openWave(orq, "c")
  await orq.json("central abrir --sem-foco")
  expect(await focused()).toBe(watched)
})

test("the daemon follows the waves in an existing Central, which outlives the last of them", async () => {
  const { herdr, orq, home, focused } = await setUp([], { ORQ_CENTRAL_AUTOMATICA: "1" })
  const becomes = (names: string[]) => expect.poll(() => expectGrid(herdr, names).then(() => true)).toBe(true)
  async function open(name: string) {
    await orq.json(`coord registrar ${name}`)
    await orq.json(`onda criar Onda --us ${name}/1 --coord ${name}`)
  }
  await open("a")
  await orq.json("central abrir --sem-foco")
  await orq.daemon()
  for (const name of ["b", "c"]) await open(name)
  await becomes(["a", "b", "c"])
  closeWave(orq, "a")
  await becomes(["b", "c"])
  for (const name of ["b", "c"]) closeWave(orq, name)
  await expect.poll(async () => (await centralPanes(herdr)).length).toBe(1)
  await open("d")
  await becomes(["d"])
  await expect.poll(async () => (await processIn(herdr, await paneOf(herdr, "d"))).argv.at(-1)).toBe("d")
  expect(await focused()).toBe(home.paneId)
})

test("the daemon brings the TUIs back after Herdr restarts", async () => {
  const { herdr, orq, quitTui } = await setUp(["a"], { ORQ_CENTRAL_AUTOMATICA: "1", ORQ_LIMPEZA_AUTOMATICA: "0" })
  const runsTui = () =>
    expect.poll(async () => (await processIn(herdr, await paneOf(herdr, "a"))).argv.at(-1)).toBe("a")
  await orq.json("central abrir --sem-foco")
  await quitTui("a")
  await orq.daemon()
  await runsTui()
  await herdr.restart()
  await runsTui()
})

test("focar takes an id, a link, or the link that was clicked", async () => {
  const { herdr, orq, home, focused } = await setUp([])
  const other = await herdr.createPane(home.workspaceId)
  const link = (id: string) => `https://orq.local/pane/${encodeURIComponent(id)}`
  const ways = [
    [other, () => orq.json("focar", other)],
    [home.paneId, () => orq.json("focar", `${link(home.paneId)}/?a=1#b`)],
    [other, () => orq.with({ HERDR_PLUGIN_CLICKED_URL: link(other) }).json("focar")],
    [
      home.paneId,
      () => orq.with({ HERDR_PLUGIN_CONTEXT_JSON: `{"clicked_url":"${link(home.paneId)}"}` }).json("focar"),
    ],
  ] as const
  for (const [pane, run] of ways) {
    expect(await run()).toEqual({ pane })
    expect(await focused()).toBe(pane)
  }
  expect(await orq.fails("focar w9:p9")).toMatchObject({ exit: 1, code: "foco_falhou" })
})

test("focar refuses what is no pane, and opens no database", async () => {
  const orq = makeOrq()
  const targets = [[], ["https://example.com/pane/w1:p1"], ["https://orq.local/pane/%zz"], ["w1 p1"], ["--", "-x"]]
  for (const target of targets) expect(await orq.fails("focar", target)).toMatchObject({ exit: 2, code: "uso" })
  expect(existsSync(orq.stateDir)).toBe(false)
})

test("without a Herdr, or with a blank name, central abrir says so", async () => {
  const orq = makeOrq()
  expect(await orq.fails("central abrir")).toMatchObject({ exit: 1, code: "herdr_falhou" })
  expect(await orq.fails("central abrir --nome", [" "])).toMatchObject({ exit: 2, code: "uso" })
})
