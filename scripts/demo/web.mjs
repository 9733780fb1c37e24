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

const whenUp = (daemon) =>
  new Promise((resolve, reject) => {
    let log = ""
    daemon.stderr.on("data", (chunk) => {
      log = (log + chunk).slice(-2000)
      if (log.includes(" no ar ")) resolve()
    })
    daemon.once("exit", () => reject(new Error(`o daemon não subiu:\n${log}`)))
  })

/** `start` runs a command in the background, until the demo ends. */
export async function playOnTheWeb(start) {
  env.ORQ_GLAB_BIN = beside("web/glab.mjs")
  await declareTheNight()
  start(["motor", "run"])
  await declareASpec()
  await whenUp(start(["daemon", "--web", "127.0.0.1:0"], ["ignore", "ignore", "pipe"]))
  const { url } = JSON.parse(await orq("web"))
  console.log(`A Central da demonstração está no ar. Ctrl+C a encerra, e apaga tudo.\n\n${url}`)
  await new Promise(() => {})
}
