import { writeFileSync } from "node:fs"
import { expect } from "vitest"
import { makeWorld, works } from "../motor/world.ts"
import { startForge } from "../support/forge/index.ts"
import { startSimulator } from "../support/herdr/index.ts"
import { started } from "../support/orq.ts"

const waves = `
versao: 1
coordenador: loja
projeto: loja
ondas:
  - { nome: tarde, us: [{ ref: 1, titulo: Calcular o frete }] }
  - nome: noite
    titulo: Melhorias da noite 🌙
    ate: merge
    max_paralelo: 3
    esperar_merge: true
    us:
      - 215
      - { ref: 216, depende: [215] }
      - { ref: 2, titulo: Aceitar cupom, descricao: "Um por pedido.\\nSem acumular." }
      - { ref: 3, titulo: Exportar pedidos }
      - infra/7
`

/** A day that leaves some of every kind of thing that users store, and the files that hold it. */
export async function storeEverything() {
  const herdr = await started(startSimulator())
  const forge = await started(startForge())
  const { workspaceId, paneId } = await herdr.createWorkspace("loja")
  const world = makeWorld({
    agent: `[ "$ORQ_US" != loja/3 ] || exit 1; ${works}`,
    env: { ...herdr.env, ...forge.env, ORQ_COORD: "loja", ORQ_AVISOS: "1", ORQ_DOCKER_BIN: "/bin/true" },
  })
  writeFileSync(world.file("ondas.yaml"), waves)
  await world.json(`coord registrar loja --projeto loja --pane ${paneId}`)
  await world.json("aplicar -f ondas.yaml")
  await world.json("us cancelar infra/7 --motivo", ["fica para depois"])
  await world.json("motor ligar")
  await world.motor("--issues 1 2 3")
  world.repo.merge("orq/loja-1", "squash")

  const url = "https://gitlab.test/loja/app/-/merge_requests/41"
  const worktree = world.repo.addWorktree("TG-215")
  const head = worktree.commit({ "frete.txt": "12,90" })
  const worker = await herdr.createPane(workspaceId)
  await herdr.setAgent(worker, "idle", { name: "tg-215" })
  forge.put(url, { head, sourceBranch: "TG-215" })
  await world.json(`us status 215 rev --pane ${worker} --rodada 2`)
  await world.json(`mr add 215 ${url}`)
  const checkout = `--repo ${world.repo.path} --worktree ${worktree.path} --branch TG-215`
  await world.json(`recursos gravar 215 ${checkout} --pane tg-215 --aprovado ${url}=${head}`)
  await world.json(`pend add 215 --tipo autorizacao --pane ${worker}`, ['aplicar a "migration"?\nem homologação'])
  await world.json("pend add 215 --tipo decisao qual?")

  const daemon = await world.daemon("--tick 100ms --intervalo-remoto 100ms")
  await world.json("pend resolver 215#P1 --resposta pode")
  await expect.poll(() => ["onda.encerrar", "aviso.entregar"].flatMap(world.events)).toHaveLength(2)
  await daemon.stop()
  world.sql("PRAGMA wal_checkpoint(TRUNCATE)")

  const files = [
    "state/central.db",
    "state/central.id",
    "work/loja/TG-215/recursos.json",
    "work/loja/TG-2/recursos.json",
  ]
  return { home: world.home, files }
}
