import { appendFileSync, mkdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { environmentOf } from "../../src/system/procfs.ts"
import { makeOrq } from "../support/orq.ts"
import { background, goDaemon, goVersion, isAlive, lockingScript, reapDaemons } from "./processes.ts"

function installation(env = {}) {
  const orq = makeOrq(env)
  reapDaemons(orq.home)
  mkdirSync(orq.stateDir)
  return { ...orq, log: join(orq.stateDir, "daemon.log") }
}

const overfull = "x".repeat(5 * 1024 * 1024 + 1)

describe("daemon --detach", () => {
  test("starts a daemon that status describes and parar ends", async () => {
    const orq = installation({ HERDR_PANE_ID: "w1:p1" })
    expect(await orq.json("daemon status")).toMatchObject({ estado: "parado", pid: null })

    const { pid, ...started } = await orq.json("daemon --detach --tick 1h30m")
    expect(started).toEqual({ estado: "iniciado", log: orq.log })
    expect(readFileSync(orq.log, "utf8")).toContain(`no ar (pid ${pid}, tick 1h30m`)
    expect(statSync(orq.log).mode & 0o777).toBe(0o600)
    expect(readlinkSync(`/proc/${pid}/cwd`)).toBe("/")
    expect(environmentOf(Number(pid))).not.toHaveProperty("HERDR_PANE_ID")
    expect(await orq.json("daemon --detach")).toEqual({ estado: "ja_ativo", pid, log: orq.log })

    const { versao, commit = null } = await orq.json("version")
    const status = await orq.json("daemon status")
    expect(status).toMatchObject({ estado: "ativo", pid, programa: "node", versao, commit, tick: "1h30m" })
    expect(Math.abs(Date.parse(status.desde) - statSync(orq.log).birthtimeMs)).toBeLessThan(60_000)

    expect(await orq.json("daemon parar")).toEqual({ estado: "parado", pid })
    expect(readFileSync(orq.log, "utf8")).toContain("orq daemon encerrado")
    expect(await orq.json("daemon parar")).toEqual({ estado: "ja_parado", pid: null })
  })

  test("of several started at once, one wins and the others name it", async () => {
    const orq = installation()
    const results = await Promise.all([1, 2, 3].map(() => orq.json("daemon --detach")))
    expect(results.map(({ estado }) => estado).sort()).toEqual(["iniciado", "ja_ativo", "ja_ativo"])
    expect(new Set(results.map(({ pid }) => pid)).size).toBe(1)
  })

  test("a daemon that cannot open the database is reported in its own words", async () => {
    const orq = installation()
    writeFileSync(orq.log, "an earlier run\n")
    writeFileSync(join(orq.stateDir, "central.db"), "this is no database, however long it may be")
    const error = await orq.fails("daemon --detach")
    expect(error).toMatchObject({ exit: 4, code: "daemon_nao_subiu" })
    expect(error.cause).toContain("banco_corrompido")
    expect(error.cause).not.toContain("an earlier run")
  })

  test("a full log is rotated at the start, and again while the daemon runs", async () => {
    const orq = installation()
    writeFileSync(orq.log, overfull)
    await orq.json("daemon --detach")
    expect(statSync(`${orq.log}.1`).size).toBe(overfull.length)

    appendFileSync(orq.log, overfull)
    await orq.json("daemon parar")
    expect(readFileSync(`${orq.log}.1`, "utf8").slice(0, 200)).toContain(" no ar ")
    expect(statSync(orq.log).size).toBeLessThan(10_000)
    expect(readFileSync(orq.log, "utf8")).toMatch(/^\d{4}-.*orq daemon encerrado\n$/s)
  })
})

describe("daemon parar", () => {
  test("finds a foreground daemon wherever its flags are", async () => {
    const orq = installation()
    const running = orq.start("--output text daemon --intervalo-remoto=2m")
    await expect.poll(() => running.output.stderr).toContain(" no ar ")
    expect(await orq.json("daemon status")).toMatchObject({ tick: "5s", intervalo_remoto: "2m" })
    await orq.json("daemon parar")
    expect((await running.ended).exit).toBe(0)
  })

  test("recognises and ends a Go daemon", async () => {
    const orq = installation()
    const go = await goDaemon(orq, "--tick", "1m0s")
    expect(await orq.json("daemon status")).toMatchObject({
      estado: "ativo",
      programa: "go",
      versao: goVersion.versao,
      commit: "0123456789ab",
      tick: "1m0s",
    })
    expect(await orq.json("daemon parar")).toEqual({ estado: "parado", pid: String(go.pid) })
    await expect.poll(() => go.signalCode).toBe("SIGTERM")
  })

  test("a pid left by a crash means nothing", async () => {
    const orq = installation()
    const bystander = await background("/bin/sh", ["-c", "echo; read line"])
    writeFileSync(join(orq.stateDir, "daemon.lock"), `${bystander.pid}\n`)
    expect(await orq.json("daemon parar")).toMatchObject({ estado: "ja_parado" })
    expect(isAlive(bystander.pid)).toBe(true)
  })

  test("signals no other program, even one that holds the lock", async () => {
    const orq = installation()
    const holder = await background(process.execPath, ["-e", lockingScript(orq.stateDir), "daemon"])
    expect(await orq.fails("daemon parar")).toMatchObject({ exit: 4, code: "daemon_alheio" })
    expect(await orq.json("daemon status")).toMatchObject({ estado: "alheio", pid: String(holder.pid) })
    expect(isAlive(holder.pid)).toBe(true)
  })

  test("signals no daemon of another state directory that the lock names", async () => {
    const [orq, other] = [installation(), installation()]
    const { pid } = await other.json("daemon --detach")
    await background(process.execPath, ["-e", lockingScript(orq.stateDir, pid)])
    expect((await orq.fails("daemon parar")).cause).toContain("não é o dono da trava")
    expect(await other.json("daemon status")).toMatchObject({ estado: "ativo", pid })
  })

  test("leaves alive a daemon that does not let go", async () => {
    const orq = installation()
    const script = join(orq.home, "orq.cjs")
    writeFileSync(script, `process.on("SIGTERM", () => {})\n${lockingScript(orq.stateDir)}`)
    const stubborn = await background(process.execPath, [script, "daemon"])
    expect(await orq.fails("daemon parar --prazo 200ms")).toMatchObject({ exit: 4, code: "daemon_nao_parou" })
    expect(isAlive(stubborn.pid)).toBe(true)
  })
})
