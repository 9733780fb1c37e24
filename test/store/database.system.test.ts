import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { it } from "@effect/vitest"
import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import { expect, onTestFinished, test } from "vitest"
import { Database } from "../../src/store/db/database.ts"
import { execute, executeScript } from "../../src/store/db/query.ts"
import { registerCoordinator } from "../../src/store/waves/coordinators.ts"
import { readJournal } from "../../src/store/waves/journal.ts"
import { servicesFor } from "../support/in-process.ts"
import { makeOrq, withWave } from "../support/orq.ts"
import { runWriters } from "../support/writers.ts"

test("the state directory follows ORQ_STATE_DIR, then XDG_STATE_HOME, then HOME", async () => {
  const orq = makeOrq({ ORQ_STATE_DIR: undefined })
  await orq.with({ XDG_STATE_HOME: join(orq.home, "xdg") }).json("coord list")
  await orq.with({ XDG_STATE_HOME: "relative" }).json("coord list")
  expect(existsSync(join(orq.home, "xdg/orq/central.db"))).toBe(true)
  expect(statSync(join(orq.home, ".local/state/orq")).mode & 0o777).toBe(0o700)
  expect(orq.sql("PRAGMA journal_mode")).toEqual([{ journal_mode: "wal" }])
})

test("32 processes making 20 writes each on a fresh database lose none and are refused none", async () => {
  const orq = makeOrq()
  const exits = await runWriters(orq, 32, 20)
  expect(exits.flat()).toEqual(Array(32 * 20).fill(0))
  expect(orq.sql("SELECT count(*) AS n FROM coordenador")).toEqual([{ n: 640 }])
  expect(orq.sql("SELECT count(*) AS n FROM evento WHERE tipo = 'coord.registrar'")).toEqual([{ n: 640 }])
  expect(orq.sql("SELECT count(DISTINCT indice) AS n, max(indice) AS last FROM projeto_tom")).toEqual([
    { n: 32, last: 31 },
  ])
})

const openFilesOf = (pid: number) => readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`))

test("opening waits for whoever holds the init lock with flock(2)", async () => {
  const orq = makeOrq()
  mkdirSync(orq.stateDir)
  const holder = spawn("flock", [join(orq.stateDir, "central.db.init.lock"), "-c", "echo held; read line"])
  onTestFinished(() => void holder.stdin.end())
  await once(holder.stdout, "data")

  const waiting = orq.start("coord registrar a")
  await expect.poll(() => openFilesOf(waiting.child.pid)).toContain(join(orq.stateDir, "central.db.init.lock"))
  await orq.json("version")
  expect(existsSync(join(orq.stateDir, "central.db"))).toBe(false)
  holder.stdin.end()
  expect((await waiting.ended).exit).toBe(0)
})

it.effect("a writer waits 15 s for its turn, while reads go on", () => {
  const orq = makeOrq()
  return Effect.gen(function* () {
    const database = yield* Database
    const rival = new Sqlite(database.path).exec("BEGIN IMMEDIATE")
    const refused = yield* Effect.fork(Effect.flip(database.write(registerCoordinator({ name: "a" }))))
    yield* TestClock.adjust("14 seconds")
    expect(yield* refused.poll).toMatchObject({ _tag: "None" })
    expect(yield* database.read(readJournal({ limit: 0 }))).toEqual([])

    const patient = yield* Effect.fork(database.write(registerCoordinator({ name: "b" })))
    yield* TestClock.adjust("2 seconds")
    expect(yield* Fiber.join(refused)).toMatchObject({ code: "banco_ocupado", exit: 4 })
    rival.close()
    yield* TestClock.adjust("1 second")
    expect(yield* Fiber.join(patient)).toMatchObject({ name: "b" })
  }).pipe(Effect.provide(servicesFor(orq.env)))
})

test("a write and its event are stored together or not at all", async () => {
  const orq = await withWave()
  orq.sql("CREATE TRIGGER no_events BEFORE INSERT ON evento BEGIN SELECT RAISE(ABORT, 'no'); END")
  await orq.fails("us status 215 exec")
  expect(orq.sql("SELECT status FROM us WHERE ref = 215")).toEqual([{ status: "wait" }])
})

it.live("a full disk is named, and the database stays usable", () =>
  Effect.gen(function* () {
    const database = yield* Database
    yield* database.read(executeScript("PRAGMA max_page_count = 1"))
    const big = execute`INSERT INTO banco_meta VALUES ('x', zeroblob(1000000))`
    expect(yield* Effect.flip(database.write(big))).toMatchObject({ code: "disco_cheio" })
    expect(yield* database.write(registerCoordinator({ name: "a" }))).toMatchObject({ name: "a" })
  }).pipe(Effect.provide(servicesFor(makeOrq().env))),
)

test.each([
  ["is not a database", (bytes: Buffer) => Buffer.from("just some text\n".repeat(bytes.length / 15))],
  ["has damaged pages", (bytes: Buffer) => bytes.fill(0xff, 4096)],
  ["was emptied", () => Buffer.alloc(0)],
  ["was cut short", (bytes: Buffer) => bytes.subarray(0, 6000)],
])("a file that %s is reported and left as it was", async (_, damage) => {
  const orq = await withWave()
  const file = join(orq.stateDir, "central.db")
  const damaged = damage(readFileSync(file))
  writeFileSync(file, damaged)
  expect(await orq.fails("us status 215 exec")).toMatchObject({
    exit: 1,
    code: "banco_corrompido",
    cause: expect.stringContaining(file),
  })
  expect(readFileSync(file).equals(damaged)).toBe(true)
})

test("a state directory that cannot be used is named", async () => {
  const orq = makeOrq()
  writeFileSync(join(orq.home, "file"), "")
  mkdirSync(join(orq.home, "odd/central.db"), { recursive: true })
  for (const dir of ["file/state", "odd", "/proc/orq/state"]) {
    const error = await orq.with({ ORQ_STATE_DIR: resolve(orq.home, dir) }).fails("coord list")
    expect(error).toMatchObject({ exit: 1, code: "estado_indisponivel", cause: expect.stringContaining(dir) })
  }
  expect(await orq.with({ ORQ_STATE_DIR: undefined, HOME: undefined }).fails("coord list")).toMatchObject({
    code: "estado_indisponivel",
  })
})
