import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeOrq, root, scratchDir } from "../support/orq.ts"
import { contentsOf } from "./go-database.ts"

/** Kills the process as it is about to run its nth statement that changes the schema, copies or commits. */
const killer = `
const dlopen = process.dlopen
let left = Number(process.env.KILL_AT)
process.dlopen = (addon, ...rest) => {
  dlopen(addon, ...rest)
  const statement = addon.exports.Statement?.prototype
  if (!statement) return
  const run = statement.run
  statement.run = function (...values) {
    const counts = /^(CREATE TABLE|DROP|VACUUM|COMMIT|PRAGMA user_version|ALTER TABLE pendencia_nova)/.test(this.source)
    if (counts && --left === 0) process.kill(process.pid, "SIGKILL")
    return run.apply(this, values)
  }
}`

test("a kill at any step of a migration leaves the old database or the new, and only whole copies", async () => {
  const preload = join(scratchDir(), "killer.cjs")
  writeFileSync(preload, killer)
  const versions = []
  for (let step = 1; ; step++) {
    const orq = makeOrq()
    const file = join(orq.stateDir, "central.db")
    cpSync(join(root, "test/fixtures/released/1.0.0/state"), orq.stateDir, { recursive: true })
    mkdirSync(join(orq.stateDir, "copias"))
    const before = contentsOf(file)
    const { signal } = await orq.with({ NODE_OPTIONS: `--require ${preload}`, KILL_AT: String(step) }).run("coord list")
    if (signal !== "SIGKILL") break

    const [{ user_version: version }] = orq.sql("PRAGMA user_version")
    versions.push(version)
    const { banco_meta: _, sqlite_sequence: __, ext_trabalho: work, ...data } = before
    const progress = work.map(({ projeto, ref }) => ({ projeto, ref }))
    if (version === 4) expect(contentsOf(file)).toEqual(before)
    else expect(contentsOf(file)).toMatchObject({ ...data, spec_link: [], ext_progresso: progress })
    for (const { arquivo } of await orq.json("banco listar")) expect(contentsOf(arquivo)).toEqual(before)

    await orq.json("coord registrar depois")
    expect(readdirSync(join(orq.stateDir, "copias")).filter((name) => name.includes("tmp"))).toEqual([])
  }
  expect(versions.length).toBeGreaterThan(10)
  expect([...new Set(versions)]).toEqual([4, 13])
})
