// The whole product on scratch state: live in the TUI on a terminal, and as frames anywhere else.
import { once } from "node:events"
import { rmSync } from "node:fs"
import { createInterface } from "node:readline"
import { setTimeout as sleep } from "node:timers/promises"
import { beside, git, home, orq, repo, setUpProject, startOrq } from "./stage.mjs"
import { playOnTheWeb } from "./web.mjs"

const live = process.stdout.isTTY && process.stdin.isTTY
const running = new Set()
const transcript = []
let stopping = false

function start(args, stdio = "ignore") {
  const child = startOrq(args, stdio)
  running.add(child)
  const forget = () => running.delete(child)
  return child.once("exit", forget).once("error", forget)
}

async function stopAll() {
  stopping = true
  // After a signal the script plays on meanwhile, and may start more.
  while (running.size > 0) await Promise.all(Array.from(running, (child) => child.kill() && once(child, "exit")))
}

async function leave(code) {
  await stopAll()
  rmSync(home, { recursive: true, force: true, maxRetries: 5 })
  process.exit(code)
}

const frame = () => orq("tui", "--once", "--todos", "--largura", String(Math.min(process.stdout.columns || 100, 120)))

/** On a terminal the TUI is showing it already, so the caption and any other output wait for the end. */
async function scene(caption, output) {
  transcript.push(output ? `▸ ${caption}\n\n${output}` : `▸ ${caption}`)
  if (live) await sleep(2000)
  else console.log(`\n▸ ${caption}\n\n${output ?? (await frame())}`)
}

const events = []

function followJournal() {
  const { stdout } = start(["diario", "--seguir", "--limite", "0"], ["ignore", "pipe", "ignore"])
  createInterface({ input: stdout }).on("line", (line) => events.push(JSON.parse(line)))
}

/** Waits until the journal has `count` events of this type for which `matches` holds. */
async function until(type, count, matches = () => true) {
  const seen = () => events.filter((event) => event.tipo === type && matches(event)).length
  for (const deadline = Date.now() + 120_000; seen() < count; await sleep(50)) {
    if (Date.now() > deadline) throw new Error(`faltou um evento ${type}:\n${await orq("explicar", "--onda", "1")}`)
  }
}

const untilTurns = (count) => until("motor.passo", count, ({ detalhe }) => detalhe.passo === "agente")

/** What a person does in the morning: squash merges on the remote, of which orq is not told. */
async function mergeInOrder() {
  const { entregues } = JSON.parse(await orq("relatorio"))
  for (const { us: key, titulo, branch, depois_de } of entregues) {
    // Once its parent is merged, the motor delivers a stacked story again, on the base.
    await until("motor.entrega", 1 + depois_de.length, ({ us }) => us === key)
    await git("-C", repo, "merge", "--squash", `origin/${branch}`)
    await git("-C", repo, "commit", "--message", titulo)
    await git("-C", repo, "push", "origin", "HEAD:main")
  }
}

/** A coordinator that works by hand, with a Herdr and a GitLab that this demo does not have. */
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
  followJournal()
  start(["daemon", "--intervalo-remoto", "1s"])
  if (live) start(["tui", "--todos"], "inherit").once("exit", () => stopping || leave(0))
  await scene("orq aplicar -f ondas.yaml: quatro US, e a terceira depende da primeira")

  start(["motor", "run", "--onda", "1", "--acompanhar"])
  await untilTurns(3)
  await scene("orq motor run --onda 1 --acompanhar: três agentes lado a lado")
  await untilTurns(5)
  await scene("a terceira US parte da branch da primeira; a segunda falhou na verificação e volta ao agente")
  await until("motor.entrega", 4)
  const report = await orq("relatorio", "--output", "text")
  await scene("de manhã, orq relatorio diz o que mesclar, em que ordem, e quanto custou", report)

  await declareByHand()
  await scene("outro coordenador declara uma onda à mão; Herdr e GitLab aparecem como ausentes")
  await mergeInOrder()
  await until("onda.encerrar", 1)
  await scene("uma pessoa mescla com squash; o motor atualiza a pilha, e o daemon limpa tudo e encerra a onda")

  const last = live && (await frame())
  const history = await git("-C", repo, "log", "--oneline", "--decorate", "--graph")
  await stopAll()
  if (live) console.log(`${transcript.join("\n")}\n\n${last}`)
  console.log(`O repositório, no fim:\n\n${history}`)
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => leave(0))
await (process.argv.includes("--web") ? playOnTheWeb(start) : play()).then(
  () => leave(0),
  async (error) => {
    // Ctrl+C also ends the command that was running.
    if (stopping) return leave(0)
    await stopAll()
    console.error(error.message)
    await leave(1)
  },
)
