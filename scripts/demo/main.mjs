// The whole product on scratch state: live in the TUI on a terminal, and as frames anywhere else.
import { once } from "node:events"
import { rmSync } from "node:fs"
import { setTimeout as sleep } from "node:timers/promises"
import { beside, git, home, orq, repo, setUpProject, startOrq } from "./stage.mjs"

const live = process.stdout.isTTY && process.stdin.isTTY
const running = new Set()
const transcript = []
let stopping = false

function start(args, stdio = "ignore") {
  const child = startOrq(args, stdio)
  running.add(child)
  return child.once("exit", () => running.delete(child))
}

async function stopAll() {
  stopping = true
  await Promise.all(Array.from(running, (child) => child.kill() && once(child, "exit")))
}

async function leave(code) {
  await stopAll()
  rmSync(home, { recursive: true, force: true })
  process.exit(code)
}

const frame = () => orq("tui", "--once", "--todos", "--largura", String(Math.min(process.stdout.columns || 100, 120)))

/** On a terminal the TUI is showing it already, so the caption waits for the end. */
async function scene(caption) {
  transcript.push(`▸ ${caption}`)
  if (live) await sleep(2000)
  else console.log(`\n▸ ${caption}\n\n${await frame()}`)
}

const wave = async () => JSON.parse(await orq("onda", "ver", "1"))

async function until(what, holds) {
  for (const deadline = Date.now() + 120_000; !holds(await wave()); await sleep(200)) {
    if (Date.now() > deadline) throw new Error(`${what} não aconteceu:\n${await orq("explicar", "--onda", "1")}`)
  }
}

/** What a person does after reviewing: a merge on the remote, of which orq is not told. */
async function mergeDeliveries() {
  const ready = (await wave()).us.flatMap(({ entregas }) => entregas).filter(({ estado }) => estado !== "mesclada")
  for (const { branch } of ready) await git("-C", repo, "merge", "--no-ff", "--no-edit", branch)
  await git("-C", repo, "push", "origin", "HEAD:main")
  await until("o merge ser visto", ({ us }) =>
    us.every(({ entregas }) => entregas.every(({ estado }) => estado === "mesclada")),
  )
}

/** A coordinator that works by hand, with a Herdr, a Taiga and a GitLab that this demo does not have. */
async function declareByHand() {
  const as = (...args) => orq(...args, "--coord", "colaboradados")
  await orq("coord", "registrar", "colaboradados", "--projeto", "colaboradados")
  await as(
    "onda",
    "criar",
    "Melhorias da noite",
    "--us",
    "215,216,217,218",
    "--ordem",
    "estrita",
    "--depende",
    "216:215",
  )
  await as("us", "status", "TG-215", "exec", "--pane", "wB:p3", "--papel", "implementacao", "--rodada", "1")
  await as("pend", "add", "TG-215", "--tipo", "autorizacao", "aplicar a migration no banco de homologação")
  await as("mr", "add", "TG-215", "https://gitlab.example.com/colaboradados/api/-/merge_requests/41")
}

async function play() {
  await setUpProject()
  await orq("aplicar", "-f", beside("ondas.yaml"))
  start(["daemon", "--intervalo-remoto", "1s"])
  if (live) start(["tui", "--todos"], "inherit").once("exit", () => stopping || leave(0))
  await scene("orq aplicar -f ondas.yaml: três US, e a terceira depende da primeira")

  await orq("motor", "run", "--onda", "1")
  await scene("orq motor run --onda 1: duas branches entregues; a terceira US espera o merge")
  await mergeDeliveries()
  await scene("uma pessoa mescla as branches; o daemon vê o merge e limpa worktrees e branches")
  await orq("motor", "run", "--onda", "1")
  await scene("orq motor run --onda 1 de novo: só a US que faltava")

  await declareByHand()
  await scene("outro coordenador declara uma onda à mão; Herdr, GitLab e Taiga aparecem como ausentes")
  await mergeDeliveries()
  await until("o encerramento da onda", ({ encerrada_em }) => encerrada_em !== null)
  await scene("último merge: o daemon limpa a US e encerra a onda da loja")

  const last = live && (await frame())
  await stopAll()
  if (live) console.log(`${transcript.join("\n")}\n\n${last}`)
  console.log(`O repositório, no fim:\n\n${await git("-C", repo, "log", "--oneline", "--decorate", "--graph")}`)
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => leave(1))
await play().then(
  () => leave(0),
  async (error) => {
    await stopAll()
    console.error(error.message)
    await leave(1)
  },
)
