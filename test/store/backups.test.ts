import { execFileSync } from "node:child_process"
import {
  chmodSync,
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import { it } from "@effect/vitest"
import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as TestClock from "effect/TestClock"
import { expect, onTestFinished, test } from "vitest"
import { dailyBackup } from "../../src/controllers/daily-backup.ts"
import { defaultPace } from "../../src/controllers/pace.ts"
import { listBackups, takeBackup } from "../../src/store/db/backups.ts"
import { prepareRollback } from "../../src/store/db/restore.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq, type Orq, withWave } from "../support/orq.ts"
import { contentsOf, goDatabase } from "./go-database.ts"

const fileOf = (orq: Orq) => join(orq.stateDir, "central.db")
const statusOf = (file: string) => contentsOf(file).us[0].status
const modeOf = (file: string) => statSync(file).mode & 0o777

/** While another connection is open, commits stay in the log. */
function keepOpen(orq: Orq) {
  const other = new Sqlite(fileOf(orq))
  other.pragma("user_version")
  onTestFinished(() => void other.close())
}

test("a copy holds what is still in the log, and restoring it can be undone", async () => {
  const orq = await withWave()
  keepOpen(orq)
  await orq.json("us status 215 exec")
  const { nome } = await orq.json("banco copiar")
  await orq.json("us status 215 rev")

  const { anterior } = await orq.json(`banco restaurar ${nome}`)
  expect(statusOf(fileOf(orq))).toBe("exec")
  await orq.json("us status 215 done")
  await orq.json(`banco restaurar ${anterior}`)
  expect(statusOf(fileOf(orq))).toBe("rev")
})

test.each([
  ["emptied", (file: string) => truncateSync(file)],
  ["overwritten", (file: string) => writeFileSync(file, "text".repeat(999))],
  ["damaged", (file: string) => writeFileSync(file, readFileSync(file).fill(0xff, 4096))],
])("a database that was %s is not copied, and is set aside by a restore", async (_, damage) => {
  const orq = await withWave()
  const { nome } = await orq.json("banco copiar")
  damage(fileOf(orq))
  const bytes = readFileSync(fileOf(orq))
  expect(await orq.fails("banco copiar")).toMatchObject({ code: "banco_corrompido" })
  expect(await orq.json("banco listar")).toMatchObject([{ nome }])

  const { anterior } = await orq.json(`banco restaurar ${nome}`)
  expect(readFileSync(anterior).equals(bytes)).toBe(true)
  expect((await orq.json("onda ver")).us).toHaveLength(3)
})

test("what is not a whole database of orq's is not restored", async () => {
  const orq = await withWave()
  const { arquivo } = await orq.json("banco copiar")
  truncateSync(arquivo, 9000)
  const [foreign, empty] = ["foreign.db", "empty.db"].map((name) => join(orq.home, name))
  new Sqlite(foreign).exec("CREATE TABLE a (b); PRAGMA user_version = 1").close()
  writeFileSync(empty, "")
  for (const file of [arquivo, foreign, empty]) {
    expect(await orq.fails(`banco restaurar ${file}`)).toMatchObject({ code: "banco_corrompido" })
  }
  expect(await orq.fails("banco restaurar ontem")).toMatchObject({ exit: 5 })
  expect((await orq.json("onda ver")).us).toHaveLength(3)
})

test("restoring the copy from before a migration is the way back", async () => {
  const orq = goDatabase(4)
  const before = contentsOf(fileOf(orq))
  await orq.json("us status 1 rev")
  const [{ nome }] = await orq.json("banco listar")
  expect(await orq.json(`banco restaurar ${nome}`)).toMatchObject({ schema: 4, sera_migrado: true })
  expect(contentsOf(fileOf(orq))).toEqual(before)
})

test.each([
  ["is rolled back", "coord list", 4],
  ["stays once someone has worked on it", "us status 1 rev", 13],
])("a migration made by an upgrade that then fails %s", async (_, line, version) => {
  const orq = goDatabase(4)
  const rollBack = await Effect.runPromise(prepareRollback(orq.stateDir))
  await orq.json(line)
  await Effect.runPromise(rollBack)
  expect(orq.sql("PRAGMA user_version")).toEqual([{ user_version: version }])
})

test("a daemon that migrates and then dies before it is up leaves the database to its predecessor", async () => {
  const orq = goDatabase(4)
  const before = contentsOf(fileOf(orq))
  const crash = join(orq.home, "crash.cjs")
  writeFileSync(
    crash,
    `const fs = require("node:fs"), { writeSync } = fs
    if (process.argv.includes("--pronto-fd")) fs.writeSync = (fd, ...rest) => (fd === 3 ? process.exit(9) : writeSync(fd, ...rest))`,
  )
  const failure = await orq.with({ NODE_OPTIONS: `--require ${crash}` }).fails("daemon --detach")
  expect([failure.code, contentsOf(fileOf(orq))]).toEqual(["daemon_nao_subiu", before])
  expect((await orq.json("banco listar")).map(({ motivo }) => motivo)).toEqual(
    expect.arrayContaining(["anterior", "migracao"]),
  )
})

test("the database, its logs and its copies are private, even if they were not", async () => {
  const orq = await withWave()
  expect(modeOf(fileOf(orq))).toBe(0o600)
  chmodSync(fileOf(orq), 0o644)
  keepOpen(orq)
  await orq.json("us status 215 exec")
  const { arquivo } = await orq.json("banco copiar")
  const files = [arquivo, ...["", "-wal", "-shm"].map((suffix) => fileOf(orq) + suffix)]
  expect(files.map(modeOf)).toEqual(Array(4).fill(0o600))
})

it.effect("the daemon takes one copy a day and keeps seven, besides those made by hand", () => {
  const orq = makeOrq()
  return Effect.gen(function* () {
    const { reconcile } = yield* dailyBackup(defaultPace)
    yield* takeBackup(orq.stateDir, "manual")
    for (let halfDays = 0; halfDays < 18; halfDays++) {
      yield* reconcile("central.db")
      yield* TestClock.adjust("12 hours")
    }
    const kept = (yield* listBackups(orq.stateDir)).map(({ reason, takenAt }) => `${reason} ${takenAt.slice(8, 13)}`)
    expect(kept).toEqual([...[9, 8, 7, 6, 5, 4, 3].map((day) => `diaria 0${day}T00`), "manual 01T00"])
  }).pipe(Effect.provide(servicesFor(orq.env)))
})

async function withDaemon() {
  const orq = await withWave()
  const daemon = await orq.daemon("--tick 1h")
  await expect.poll(() => orq.json("banco listar")).toMatchObject([{ motivo: "diaria" }])
  const [backup] = await orq.json("banco listar")
  await orq.json("us status 215 exec")
  return { orq, daemon, backup }
}

const lostIt = { exit: 4, stderr: expect.stringContaining("banco_substituido") }

test("a daemon whose database is deleted exits, and that database's last copy is kept for good", async () => {
  const { orq, daemon } = await withDaemon()
  rmSync(fileOf(orq))
  expect(await daemon.ended).toMatchObject(lostIt)
  expect(await orq.run("coord list")).toMatchObject({ exit: 0, stderr: expect.stringContaining("orq banco restaurar") })
  expect(await orq.json("coord list")).toEqual([])
  expect((await orq.run("onda list --output text")).stdout).toContain("orq banco restaurar")
  expect(readdirSync(join(orq.stateDir, "copias"))).toEqual([expect.stringMatching(/-anterior\.db$/)])
})

test.each(["mv", "cp"])("a daemon exits after a %s over its database, and leaves none of the old log", async (tool) => {
  const { orq, daemon, backup } = await withDaemon()
  copyFileSync(backup.arquivo, join(orq.home, "other.db"))
  execFileSync(tool, [join(orq.home, "other.db"), fileOf(orq)])
  expect(await daemon.ended).toMatchObject(lostIt)
  expect(contentsOf(fileOf(orq))).toEqual(contentsOf(backup.arquivo))
})

test("a daemon whose database is emptied exits, and no new Central takes its place", async () => {
  const { orq, daemon } = await withDaemon()
  truncateSync(fileOf(orq))
  expect(await daemon.ended).toMatchObject(lostIt)
  expect(await orq.fails("onda ver")).toMatchObject({ code: "banco_corrompido" })
})

test("a restore stops the daemon first", async () => {
  const { orq, daemon, backup } = await withDaemon()
  expect(await orq.json(`banco restaurar ${backup.nome}`)).toMatchObject({ daemon_parado: true })
  expect([(await daemon.ended).exit, statusOf(fileOf(orq))]).toEqual([0, "wait"])
})
