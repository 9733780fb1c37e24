import { expect, test } from "vitest"
import { realClients, startForge } from "./support/forge/index.ts"
import { startHerdr } from "./support/herdr/index.ts"
import { violations } from "./support/json-schema.ts"
import { makeOrq, started } from "./support/orq.ts"
import { startTaiga } from "./support/taiga/index.ts"

const url = "https://gitlab.test/basis/colaboradados/api/-/merge_requests/41"

test("a wave goes from registration to closing, with the sidebar true at every step", async () => {
  const herdr = await started(startHerdr())
  const forge = await started(startForge({ clients: realClients ? "real" : "stand-in" }))
  const taiga = await started(startTaiga())
  const { workspaceId, paneId: lead } = await herdr.createWorkspace("colaboradados")
  const worker = await herdr.createPane(workspaceId)
  const orq = makeOrq({ ...herdr.env, ...forge.env, ...taiga.env, HERDR_PANE_ID: lead })
  for (const ref of [215, 216, 217, 218]) taiga.put("colaboradados", ref, { subject: `Melhoria ${ref}` })

  const sidebar = async () => [(await herdr.tokens(lead)).orq, (await herdr.tokens(workspaceId)).orq_mrs]
  const story = async () => (await orq.json("onda ver 1")).us[0]
  /** The forge changes, and a minute passes as far as the cache can tell. */
  const forgeSays = (facts: Parameters<typeof forge.put>[1]) => {
    forge.put(url, facts)
    orq.sql("UPDATE cache SET consultado_em = '2000-01-01T00:00:00Z' WHERE fonte = 'mr'")
  }

  const daemon = await orq.daemon("--tick 1h --intervalo-remoto 1h")
  await orq.json("coord registrar colaboradados --projeto colaboradados")
  await orq.json("onda criar", ["Melhorias da noite"], "--us 215,216,217,218 --ordem estrita --depende 216:215")
  await expect.poll(sidebar).toEqual(["4 Wait", undefined])
  await expect
    .poll(async () => (await orq.json("onda proxima")).us)
    .toMatchObject({ id: "TG-215", titulo: "Melhoria 215" })

  await herdr.setAgent(worker, "working")
  await orq.json(`us status TG-215 exec --pane ${worker} --papel implementacao --rodada 1`)
  await expect.poll(sidebar).toEqual(["3 Wait·1 Exec", undefined])

  await orq.json("pend add TG-215 --tipo autorizacao", ["aplicar a migration no banco de homologação"])
  await herdr.setAgent(worker, "blocked")
  await expect.poll(sidebar).toEqual(["⚠ 3 Wait·1 Exec·1 pend", undefined])

  await orq.json("pend resolver TG-215#P1 --resposta pode")
  await herdr.setAgent(worker, "working")
  forge.put(url, { draft: true, pipeline: "rodando" })
  await orq.json(`mr add TG-215 ${url}`)
  await expect.poll(story).toMatchObject({ mrs: [{ estado: "draft", pipeline: "rodando" }] })
  await expect.poll(sidebar).toEqual(["3 Wait·1 Exec", undefined])

  forgeSays({ draft: false, ready: true, pipeline: "sucesso" })
  for (const ref of [215, 216, 217, 218]) await orq.json(`us status ${ref} done`)
  await expect.poll(sidebar).toEqual(["4 Done", "!41"])
  expect((await orq.json("onda proxima")).encerramento.faltam).toEqual([expect.stringContaining(`${url} pronta`)])
  expect(violations("snapshot", await orq.json("snapshot"))).toEqual([])

  // An open question keeps the daemon from closing the wave before the coordinator does.
  await orq.json("pend add TG-218 --tipo decisao encerrar?")
  forgeSays({ state: "merged" })
  await expect.poll(sidebar).toEqual(["4 Done·1 pend", undefined])
  await orq.json("onda encerrar 1")
  await expect.poll(sidebar).toEqual([undefined, undefined])

  const states = (await orq.json("diario --us 215")).filter((event) => event.tipo === "mr.estado")
  expect(states.map((event) => event.detalhe.para)).toEqual(["draft", "pronta", "mesclada"])
  expect((await daemon.stop()).exit).toBe(0)
})
