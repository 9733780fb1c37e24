import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { expect, test } from "vitest"
import { root } from "../support/orq.ts"
import { makeWorld, sh } from "./world.ts"

const at = "2026-01-03T00:00:00Z"
const branch = "orq/loja-1"

const released = (track: string, count: number) =>
  readdirSync(join(root, "migrations", track))
    .slice(0, count)
    .map((name) => readFileSync(join(root, "migrations", track, name), "utf8"))
    .join("\n")

/** Story 1 as release 1.0.0 leaves it after `preparar` and then `history`. That release commits what `preparar` writes. */
function leftByRelease(history: string) {
  const world = makeWorld({
    agent: "echo turn >> story.txt",
    project: { preparar: sh("echo made > prepared.txt"), verificar: sh("test -e prepared.txt") },
  })
  const { repo, sql } = world
  mkdirSync(world.stateDir, { recursive: true })
  const database = new Sqlite(join(world.stateDir, "central.db"))
  database.exec(`${released("central", 4)} ${released("ext", 5)}
    PRAGMA user_version = 4;
    INSERT INTO banco_meta VALUES ('leitor_minimo', '4'), ('escritor_minimo', '4'),
      ('ext_versao', '5'), ('ext_leitor_minimo', '5'), ('ext_escritor_minimo', '5');
    INSERT INTO coordenador VALUES ('motor', NULL, NULL, 'loja', '${at}');
    INSERT INTO onda VALUES (1, 'motor', 'Noite', 'mr-pronta', 'livre', '${at}', NULL);
    INSERT INTO us VALUES ('loja', 1, 1, 1, 'wait', NULL, 'implementacao', NULL, 1, '${at}');`)
  database.close()
  const worktree = repo.addWorktree(branch, world.worktree(1).path)
  worktree.write({ "prepared.txt": "made\n" })
  worktree.git("add", "--all")
  const prepared = worktree.git("write-tree")
  worktree.git("reset", "--quiet")
  sql("INSERT INTO ext_trabalho VALUES ('loja', 1, 1, 'inicio', ?, NULL)", prepared)

  const head = () => worktree.git("rev-parse", "HEAD")
  const reach = (stage: string, id: string | null = null) =>
    sql("UPDATE ext_trabalho SET etapa = ?, head = ?", stage, id)
  const fail = (cause: string) => {
    const text = `O motor falhou (tentativa 1): ${cause}`
    sql("INSERT INTO pendencia VALUES (1, 'loja', 1, 1, 'decisao', ?, NULL, 1, NULL, ?, NULL)", text, at)
    sql("UPDATE us SET proxima_pendencia = 2")
    sql("INSERT INTO ext_tentativa VALUES ('loja', 1, 1, 1)")
  }
  const events = {
    turn() {
      worktree.write({ "story.txt": `${world.text("work/loja/worktrees/TG-1/story.txt")}turn\n` })
      reach("agente")
    },
    commit: () => reach("commit", worktree.commit({}, "loja/1: TG-1")),
    push: () => worktree.git("push", "--quiet", repo.origin.path, `HEAD:refs/heads/${branch}`),
    deliver() {
      const columns = "1, 'loja', 1, ?, 'origin', ?, 'main', ?, 'pronta', ?, ?"
      sql(`INSERT INTO ext_entrega VALUES (${columns})`, repo.path, branch, head(), at, at)
      reach("entrega", head())
    },
    finish() {
      reach("fim", head())
      sql("UPDATE us SET status = 'done'")
    },
    edit: () => worktree.write({ "README.md": "edited by hand\n" }),
    sendBack() {
      reach("inicio")
      if (worktree.git("status", "--porcelain") === "") sql("UPDATE ext_trabalho SET arvore_preparada = NULL")
      sql("UPDATE us SET status = 'wait'")
    },
    kill() {
      const process = JSON.stringify({ pid: 2 ** 22 + 1, inicio: "e382a876-45b3-4082-ab90-a6185483d011:541571" })
      sql("UPDATE us SET status = 'exec'")
      sql(
        "INSERT INTO ext_reivindicacao VALUES ('loja', 1, 'motor', ?, NULL, 'agente', NULL, ?, ?, NULL)",
        process,
        at,
        at,
      )
    },
    crash: () => fail("o agente saiu com 1"),
    block: () => fail("o agente declarou bloqueio: Qual cor?"),
  }
  for (const name of history.split(" ")) events[name as keyof typeof events]()
  return world
}

const delivered = "turn commit push deliver finish"

test.each([
  // What 1.0.0 did, the turns still to pay for, and the turns that the delivery holds.
  ["kill", 1, 1],
  ["crash", 1, 1],
  ["turn kill", 0, 1],
  ["turn commit kill", 0, 1],
  ["turn commit push kill", 0, 1],
  ["turn commit push deliver kill", 0, 1],
  [delivered, 0, 1],
  [`${delivered} sendBack kill`, 1, 2],
  [`${delivered} edit sendBack turn kill`, 0, 2],
])("after 1.0.0's %s, the story is delivered with %i more turns", async (history, paid, turns) => {
  const world = leftByRelease(history)
  const { origin } = world.repo
  const pushed = origin.tip(branch)

  expect(await world.motor("--onda 1")).toMatchObject({ exit: 0, falhas: [] })
  expect(world.agentRuns()).toHaveLength(paid)
  expect([world.statuses(), world.claims()]).toEqual([["done"], []])
  expect(world.deliveries()).toEqual([{ branch, head: origin.tip(branch), estado: "pronta" }])
  expect(origin.git("show", `${branch}:story.txt`).split("\n")).toEqual(Array(turns).fill("turn"))
  expect(origin.git("rev-list", "--merges", branch)).toBe("")
  if (pushed) expect(origin.git("merge-base", pushed, branch)).toBe(pushed)
  else expect(origin.git("diff", "--name-only", "main", branch)).toBe("story.txt")
})

test("a story that blocked under 1.0.0 waits for its answer, and then goes on", async () => {
  const world = leftByRelease("block")
  expect(await world.motor("--onda 1")).toMatchObject({ puladas: ["loja/1"] })
  expect(world.agentRuns()).toEqual([])

  await world.json("pend resolver loja/1#P1 --resposta azul")
  expect(await world.motor("--onda 1")).toMatchObject({ entregues: ["loja/1"] })
})
