import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { defaultPace } from "../../src/controllers/pace.ts"
import { paneNames } from "../../src/controllers/pane-names.ts"
import { runOnce } from "../../src/reconcile/attempt.ts"
import { Conditions } from "../../src/store/attention/conditions.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq, started } from "../support/orq.ts"

async function coordinator() {
  const herdr = await started(startHerdr())
  const { paneId, workspaceId } = await herdr.createWorkspace("loja")
  const orq = makeOrq({ ...herdr.env, ORQ_COORD: "loja", ORQ_NOMEAR_PANE: "1" })
  await orq.json(`coord registrar loja --projeto loja --pane ${paneId}`)
  const names = async () => {
    const { panes, agents } = (await herdr.call("session.snapshot", {})).snapshot
    const own = ({ pane_id }) => pane_id === paneId
    return [panes.find(own).label, agents.find(own)?.name]
  }
  const pass = async () => {
    await orq.json("atualizar --fonte herdr --forcar")
    await Effect.all([paneNames(defaultPace), Conditions]).pipe(
      Effect.flatMap(([controller, conditions]) => runOnce(controller, conditions)),
      Effect.provide(servicesFor(orq.env)),
      Effect.runPromise,
    )
    return orq.sql("SELECT 1 FROM evento WHERE tipo = 'onda.pane_nome'").length
  }
  return { herdr, orq, paneId, workspaceId, names, pass }
}

test("when asked to, the wave commands name the owner's pane after its newest open wave", async () => {
  const { herdr, orq, paneId, names } = await coordinator()
  expect((await orq.with({ ORQ_NOMEAR_PANE: undefined }).json("onda criar A --nome frete --us 1")).pane_nome).toBeNull()
  expect(await names()).toEqual([undefined, undefined])

  expect((await orq.json("onda criar B --nome cupons --us 2")).pane_nome).toMatchObject({
    ...{ coordenador: "loja", pane: paneId, onda_id: 2, nome: "cupons" },
    ...{ rotulo: true, agente: false, notas: [expect.any(String)], erros: [] },
  })
  await herdr.setAgent(paneId, "idle")
  await orq.json("onda encerrar 2")
  expect(await names()).toEqual(["frete", "frete"])

  const withoutHerdr = orq.with({ HERDR_SOCKET_PATH: "/nowhere", ORQ_HERDR_BIN: "/nowhere" })
  expect((await withoutHerdr.json("onda adicionar 1 3")).pane_nome.erros).toHaveLength(2)
})

test("the daemon renames only what differs, and records a lasting refusal once", async () => {
  const { herdr, orq, paneId, workspaceId, names, pass } = await coordinator()
  await orq.json("onda criar A --nome frete --us 1")
  expect(await pass()).toBe(1)
  await herdr.call("pane.rename", { pane_id: paneId, label: "meu" })
  expect([await pass(), await names()]).toEqual([2, ["frete", undefined]])

  const other = await herdr.createPane(workspaceId)
  await herdr.setAgent(other, "idle", { name: "frete" })
  await herdr.setAgent(paneId, "idle")
  expect([await pass(), await pass()]).toEqual([3, 3])
  await herdr.call("agent.rename", { target: other, name: "outro" })
  expect([await pass(), await names()]).toEqual([4, ["frete", "frete"]])
})
