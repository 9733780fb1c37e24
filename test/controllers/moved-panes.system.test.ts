import { expect, test } from "vitest"
import { type Herdr, startHerdr, startSimulator } from "../support/herdr/index.ts"
import { violations } from "../support/json-schema.ts"
import { started, withWave } from "../support/orq.ts"

async function scene<H extends Herdr>(starting: Promise<H>, env = {}) {
  const herdr = await started(starting)
  const { workspaceId } = await herdr.createWorkspace("loja")
  const [lead, worker] = [await herdr.createPane(workspaceId), await herdr.createPane(workspaceId)]
  await herdr.setAgent(worker, "working")
  const orq = await withWave("1,2", "", { ...herdr.env, ...env })
  await orq.json(`coord registrar loja --pane ${lead}`)
  await orq.json(`us status 1 exec --pane ${worker}`)
  return {
    herdr,
    orq,
    lead,
    worker,
    refresh: () => orq.json("atualizar --fonte herdr --forcar"),
    story: async () => (await orq.json("onda ver")).us[0],
  }
}

test("the daemon follows a story's pane from workspace to workspace, until it closes", async () => {
  const { herdr, orq, lead, worker, story } = await scene(startHerdr())
  const token = async () => (await herdr.tokens(lead)).orq
  await orq.daemon("--tick 1h")
  await expect.poll(token).toBe("1 Wait·1 Exec")

  const first = await herdr.moveToNewWorkspace(worker)
  await expect.poll(story).toMatchObject({ pane_id: worker, herdr: { status: "working", movido_para: first } })
  await herdr.setAgent(first, "blocked")
  await expect.poll(token).toBe("⚠ 1 Wait·1 Exec")
  expect(violations("snapshot", await orq.json("snapshot"))).toEqual([])

  const second = await herdr.moveToNewWorkspace(first)
  await expect.poll(story).toMatchObject({ herdr: { status: "blocked", movido_para: second } })
  await orq.json(`focar ${worker}`)
  expect((await herdr.snapshot()).focused_pane_id).toBe(second)

  await herdr.call("pane.close", { pane_id: second })
  await expect.poll(story).toMatchObject({ herdr: { status: "ausente", movido_para: null } })
})

test("a move does not restart the time in a status", async () => {
  const { herdr, orq, worker, refresh, story } = await scene(startHerdr())
  const since = "2026-01-01T00:00:00Z"
  await refresh()
  orq.sql("UPDATE cache SET valor = json_set(valor, ?, ?) WHERE fonte = 'herdr'", `$.panes."${worker}".desde`, since)
  await herdr.moveToNewWorkspace(worker)
  await refresh()
  expect((await story()).herdr).toMatchObject({ status: "working", desde: since })
})

test("a coordinator's token is still ours on its moved pane", async () => {
  const { herdr, orq, lead, refresh } = await scene(startHerdr())
  await refresh()
  const moved = await herdr.moveToNewWorkspace(lead)
  await orq.json("us status 1 rev")
  expect((await refresh()).tokens.avisos).toEqual([])
  expect(await herdr.tokens(moved)).toEqual({ orq: "1 Wait·1 Rev" })

  await orq.with({ ORQ_COORD: undefined, HERDR_PANE_ID: lead }).json("onda encerrar 1")
  await refresh()
  expect([await herdr.tokens(moved), orq.sql("SELECT * FROM token_publicado")]).toEqual([{}, []])
})

test("a daemon that has yet to hear of the move still clears its token on exit", async () => {
  const { herdr, orq, lead } = await scene(startSimulator())
  const daemon = await orq.daemon("--tick 1h")
  await expect.poll(() => herdr.tokens(lead)).toEqual({ orq: "1 Wait·1 Exec" })
  herdr.muteEvents(true)
  const moved = await herdr.moveToNewWorkspace(lead)
  await daemon.stop()
  expect(await herdr.tokens(moved)).toEqual({})
})

test("a moved pane has one coordinator, under either id", async () => {
  const { herdr, orq, lead, refresh } = await scene(startHerdr())
  await refresh()
  const moved = await herdr.moveToNewWorkspace(lead)
  await refresh()
  const inPane = (id: string) => orq.with({ ORQ_COORD: undefined, HERDR_PANE_ID: id })
  expect((await inPane(moved).json("onda ver")).coordenador).toBe("loja")
  await orq.json(`coord registrar loja --pane ${moved}`)
  expect((await inPane(lead).json("onda ver")).coordenador).toBe("loja")

  await inPane(lead).json("coord registrar outra")
  expect((await orq.json("coord list")).map(({ pane_id }) => pane_id)).toEqual([null, lead])
})

test("another producer's token stays theirs on a moved pane", async () => {
  const { herdr, lead, refresh } = await scene(startHerdr())
  await refresh()
  await herdr.call("pane.report_metadata", { pane_id: lead, source: "other", tokens: { orq: "meu" } })
  const moved = await herdr.moveToNewWorkspace(lead)
  expect((await refresh()).tokens.avisos).toEqual([expect.stringContaining("outro produtor")])
  expect(await herdr.tokens(moved)).toEqual({ orq: "meu" })
})

test("an answer reaches the agent that asked, in its moved pane", async () => {
  const { herdr, orq, worker, refresh } = await scene(startHerdr(), { ORQ_AVISOS: "1" })
  const { id } = await orq.json(`pend add 1 --tipo duvida qual? --pane ${worker}`)
  await refresh()
  const moved = await herdr.moveToNewWorkspace(worker)
  await herdr.setAgent(moved, "idle")
  await orq.json("pend resolver", id, "--resposta esta")
  await orq.daemon()
  await expect
    .poll(() => orq.sql("SELECT pane_id, estado FROM ext_aviso WHERE tipo = 'resposta'"))
    .toEqual([{ pane_id: moved, estado: "entregue" }])
})

test("a restart of Herdr ends a move, as it ends the old id", async () => {
  const { herdr, worker, refresh, story } = await scene(startHerdr())
  await refresh()
  const moved = await herdr.moveToNewWorkspace(worker)
  await refresh()
  expect((await story()).herdr.movido_para).toBe(moved)
  await herdr.restart()
  await refresh()
  expect((await story()).herdr).toMatchObject({ status: "ausente", movido_para: null })
})
