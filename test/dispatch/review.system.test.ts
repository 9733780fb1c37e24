import { readFileSync } from "node:fs"
import { expect, test } from "vitest"
import { makeWorld } from "../motor/world.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { started } from "../support/orq.ts"

async function scene() {
  const herdr = await started(startHerdr())
  await herdr.createWorkspace("loja")
  const world = makeWorld({ env: { ...herdr.env, ORQ_COORD: "ana" } })
  await world.wave("1,2", "", "ana")
  for (const ref of [1, 2]) world.describe(ref, `Story ${ref}`)
  return { herdr, world }
}

const read = (path: string) => readFileSync(path, "utf8")

test("a story goes to a reviewer and back to its worker, who is told things only when idle", async () => {
  const { herdr, world } = await scene()
  expect(await world.fails("us despachar 1 --papel revisao")).toMatchObject({ code: "us_nao_liberada" })
  const worker = await world.json("us despachar 1 --instrucoes", ["Use `Decimal`."])
  expect(read(worker.brief)).toContain("## Instruções do coordenador\n\nUse `Decimal`.")
  expect(await herdr.environmentOf(worker.pane_id)).toMatchObject({ ORQ_NTFY: "", ORQ_WEBHOOK: "" })

  const reviewer = await world.json("us despachar 1 --papel revisao --instrucoes", ["Olhe os testes."])
  expect(reviewer).toMatchObject({
    despachada: true,
    agente: "tg-1_rev_loja",
    worktree: worker.worktree,
    us: { status: "rev", papel: "revisao", rodada: 1, pane_id: reviewer.pane_id },
  })
  expect(read(reviewer.brief)).toMatch(/git diff origin\/main\.\.\.HEAD.*orq us parecer loja\/1.*Olhe os testes/s)
  expect(read(reviewer.brief)).not.toContain("Decimal")
  expect(await world.json("us despachar 1")).toMatchObject({ despachada: false, pane_id: reviewer.pane_id })
  expect(JSON.parse(world.text("work/loja/TG-1/recursos.json")).panes).toHaveLength(2)

  expect(await world.json("us despachar 1 --papel implementacao --instrucoes", ["Corrija o frete"])).toMatchObject({
    despachada: false,
    instrucao_na_fila: null,
    us: { status: "exec", papel: "implementacao", rodada: 2, pane_id: worker.pane_id },
  })
  expect(await herdr.screen(worker.pane_id)).toContain("para loja/1: Corrija o frete")

  await herdr.setAgent(worker.pane_id, "working")
  expect(await world.json("us dizer 1", ["/exit; date"])).toMatchObject({ entregue: false, motivo: "agente_ocupado" })
  await world.with({ ORQ_AVISOS: "0" }).daemon("--tick 200ms")
  await herdr.setAgent(worker.pane_id, "done")
  await expect.poll(() => world.sql("SELECT id FROM ext_instrucao WHERE entregue_em IS NULL")).toEqual([])
  const screen = await herdr.screen(worker.pane_id)
  expect([screen.includes("Leia-a com: orq us ver loja/1"), screen.includes("/exit")]).toEqual([true, false])
  expect(await herdr.screen(reviewer.pane_id)).not.toContain("[orq]")
})

test("after Herdr restarts, dead agents are listed at once, and one command starts each in its role", async () => {
  const { herdr, world } = await scene()
  await world.json("us despachar 1 --instrucoes lembre-se")
  await world.json("us despachar 2")
  await world.json("us despachar 2 --papel revisao")
  await herdr.restart()
  await world.json("atualizar --fonte herdr --forcar")
  const items = await world.json("atencao")
  const comando = "orq us despachar --retomar --onda 1"
  expect(items).toMatchObject([
    { us: "loja/1", comando },
    { us: "loja/2", comando },
  ])
  expect(await world.json("us dizer 1 depois")).toMatchObject({ entregue: false, motivo: "sem_destinatario" })

  const { despachadas } = await world.json(comando.slice("orq ".length))
  expect(despachadas).toMatchObject([
    { despachada: true, agente: "tg-1_loja", instrucao_na_fila: null, us: { status: "exec" } },
    { despachada: true, agente: "tg-2_rev_loja", us: { status: "rev", papel: "revisao" } },
  ])
  expect(read(despachadas[0].brief)).toMatch(/Outro agente começou.*lembre-se\n\ndepois/s)
  expect(await world.json("us despachar --retomar")).toEqual({ despachadas: [], puladas: [], falhas: [] })
  expect(await world.json("atencao")).toEqual([])
})
