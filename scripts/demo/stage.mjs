// A scratch installation of orq with a git project, cut off from the person's own state, accounts and servers.
import { execFile, spawn } from "node:child_process"
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { delimiter, dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { promisify } from "node:util"

export const beside = (name) => fileURLToPath(new URL(name, import.meta.url))

export const home = realpathSync(mkdtempSync(join(tmpdir(), "orq-demo-")))
export const repo = join(home, "loja")

const absent = ["HERDR", "GH", "GLAB", "TAIGA", "DOCKER"].map((tool) => [`ORQ_${tool}_BIN`, join(home, "ausente")])
const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
  [`GIT_${role}_NAME`, "orq demo"],
  [`GIT_${role}_EMAIL`, "demo@example.com"],
])
const { PATH, TERM, COLORTERM, NO_COLOR, LANG, ORQ_GIT_BIN } = process.env
export const env = {
  ...{ TERM, COLORTERM, NO_COLOR, LANG, ORQ_GIT_BIN },
  ...Object.fromEntries([...absent, ...identity]),
  // A stand-in is a Node script, and the plugin's launcher does not need Node on PATH.
  PATH: [PATH, dirname(process.execPath)].join(delimiter),
  HOME: home,
  ORQ_TMP_DIR: join(home, "temporarios"),
  ORQ_PROJETOS: join(home, "projetos.yaml"),
}

const run = async (program, args) => (await promisify(execFile)(program, args, { env, cwd: home })).stdout
const script = beside("../../dist/orq.cjs")

export const git = (...args) => run("git", args)
export const orq = (...args) => run(process.execPath, [script, ...args])
export const startOrq = (args, stdio) => spawn(process.execPath, [script, ...args], { env, cwd: home, stdio })

export async function setUpProject(agent = beside("agent.sh")) {
  await git("init", "--bare", "--initial-branch=main", "origem.git")
  await git("clone", "origem.git", repo)
  await git("-C", repo, "commit", "--allow-empty", "--message", "Começa a loja")
  await git("-C", repo, "push", "origin", "HEAD:main")
  const loja = {
    repo,
    tracker: "nenhum",
    entrega: "branch",
    paralelo: 3,
    verificar: ["/bin/sh", "-c", "! grep TODO *.txt"],
    agente: { tipo: "comando", argv: [agent] },
  }
  writeFileSync(env.ORQ_PROJETOS, JSON.stringify({ versao: 1, projetos: { loja } }))
}
