// The demo in a browser: a motor at work, open questions and a spec to validate. It runs until it is interrupted.
import { readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { beside, env, home, orq, setUpProject } from "./stage.mjs"

async function declareTheNight() {
  await setUpProject(beside("web/agent.sh"))
  const waves = readFileSync(beside("ondas.yaml"), "utf8").replace("coordenador: loja", "coordenador: motor")
  writeFileSync(join(home, "ondas.yaml"), waves)
  await orq("aplicar", "-f", "ondas.yaml")
  await orq("motor", "ligar")
}

async function declareASpec() {
  const us = [
    { ref: 215, titulo: "Exportar o relatório mensal" },
    { ref: 216, titulo: "Arquivar as contas encerradas" },
  ]
  const ondas = [{ nome: "contas", titulo: "Relatórios e contas", us }]
  writeFileSync(
    join(home, "portal.yaml"),
    JSON.stringify({ versao: 1, coordenador: "portal", projeto: "portal", ondas }),
  )
  await orq("aplicar", "-f", "portal.yaml")
  const mr = "https://gitlab.example.com/portal/app/-/merge_requests/7"
  await orq("spec", "registrar", "portal/215", "--mr", mr, "--caminho", "docs/215")
  await orq("us", "status", "portal/215", "plan")
  await orq("pend", "add", "portal/215", "--tipo", "validacao")
  await orq("pend", "add", "portal/216", "--tipo", "duvida", "Uma conta arquivada ainda aparece na busca?")
}

/** `start` runs a command in the background, and `until` waits for a snapshot. */
export async function playOnTheWeb({ start, until }) {
  env.ORQ_GLAB_BIN = beside("web/glab.mjs")
  await declareTheNight()
  start(["motor", "run"])
  await declareASpec()
  start(["daemon", "--web", "127.0.0.1:0"])
  await until("o daemon subir", ({ fontes }) => fontes.mr.atualizado_em !== null)
  const { url } = JSON.parse(await orq("web"))
  console.log(`A Central da demonstração está no ar. Ctrl+C a encerra, e apaga tudo.\n\n${url}`)
  await new Promise(() => {})
}
