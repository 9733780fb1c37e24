import { mkdirSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { expect, test } from "vitest"
import { accessOf } from "../../src/domain/plugin/upgrade.ts"
import { root } from "../support/orq.ts"
import { machine, writeScript } from "./machine.ts"

const reporting = (path: string, version: object) => writeScript(path, `echo '${JSON.stringify(version)}'`)

test.each(["coord list", "onda proxima"])("%s names the copies that its migration shuts out, once", async (words) => {
  const orq = machine()
  mkdirSync(orq.stateDir)
  const database = new Sqlite(join(orq.stateDir, "central.db"))
  const migrations = join(root, "migrations/central")
  for (const name of readdirSync(migrations).slice(0, 3)) database.exec(readFileSync(join(migrations, name), "utf8"))
  database.pragma("user_version = 3")
  database.close()
  const old = reporting(join(orq.home, "go/bin/orq"), { versao: "0.2.0", schema: 3 })
  reporting(join(orq.bin, "orq"), { versao: "0.9.0", schema: 13 })
  writeScript(join(orq.home, ".local/bin/orq"), "exit 1")

  const warnings = async () => (await orq.run(words)).stderr.split("\n").filter((line) => line.startsWith("aviso: "))
  expect(await warnings()).toEqual([expect.stringContaining(`0.2.0 de go install (${old}) deixa de abrir o banco`)])
  expect(await warnings()).toEqual([])
})

test("a migration of our own tables concerns our older versions, and not the Go orq", () => {
  const ext = { version: 7, minReader: 5, minWriter: 6 }
  const access = (extSchema?: number) => accessOf({ labels: [], path: "", schema: 4, extSchema }, { ext })
  expect([4, 5, 6, undefined].map(access)).toEqual(["none", "read", "write", "write"])
})
