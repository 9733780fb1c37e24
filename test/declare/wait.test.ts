import { readdirSync, readlinkSync } from "node:fs"
import * as Either from "effect/Either"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { parseMoment } from "../../src/domain/parsing/time-argument.ts"
import { type Orq, withWave } from "../support/orq.ts"
import { pull, storeOf } from "./support.ts"

/** Starts `esperar`, and resolves once it is watching the database. */
async function waiting(orq: Orq, words: string) {
  const running = orq.start("esperar", words)
  const fds = `/proc/${running.child.pid}/fd`
  await expect.poll(() => readdirSync(fds).map((fd) => readlinkSync(`${fds}/${fd}`))).toContain("anon_inode:inotify")
  return running
}

const result = async ({ ended }) => {
  const { exit, stdout, stderr } = await ended
  expect(exit, stderr).toBe(0)
  return JSON.parse(stdout)
}

describe("esperar", () => {
  test("returns when another process makes the condition hold", async () => {
    const orq = await withWave("1,2", "--depende 2:1")
    await orq.json("us status 1 exec")
    await orq.json("pend add 1 --tipo duvida qual?")
    const status = await waiting(orq, "1 --por status=done")
    const next = await waiting(orq, "--onda 1 --por proxima")
    const answer = await waiting(orq, "TG-1#P1 --por respondida")

    await orq.json("pend resolver 1#P1 --resposta esta")
    const { pendencia } = await result(answer)
    expect(pendencia).toMatchObject({ aberta: false, resposta: "esta" })
    expect(await orq.json("pend ver 1#P1")).toMatchObject(pendencia)
    expect([status.child.exitCode, next.child.exitCode]).toEqual([null, null])
    await orq.json("us status 1 done")
    expect((await result(status)).us).toMatchObject({ ref: 1, status: "done" })
    expect((await result(next)).us).toMatchObject({ ref: 2 })
  })

  test("waits for all of a story's MRs, and then for the wave to be ready", async () => {
    const orq = await withWave("1")
    const store = storeOf(orq)
    const lacks = async (words: string) => (await orq.fails("esperar --limite 0", words)).cause
    expect(await lacks("1 --por mr=mesclada")).toContain("nenhuma MR ligada")
    for (const number of [1, 2]) await orq.json("mr add 1", pull(number))
    await store.observe(pull(1), { state: "mesclada" })
    expect(await lacks("1 --por mr=mesclada")).toContain("api#2 sem estado")
    await orq.json("us status 1 done")
    const merged = await waiting(orq, "1 --por mr=mesclada")
    const ready = await waiting(orq, "--por pronta")
    await store.observe(pull(2), { state: "fechada" })
    await Promise.all([result(merged), result(ready)])
  })

  test("ends with tempo_esgotado at the limit, and at once when waiting is pointless", async () => {
    const orq = await withWave("1,2")
    expect(await orq.fails("esperar 1 --por status=done --limite 50ms")).toMatchObject({
      exit: 4,
      code: "tempo_esgotado",
      cause: "status=done não veio em 50ms: loja/1 está em wait",
    })
    expect(await orq.fails("esperar 1 --por status=dome")).toMatchObject({ recovery: "você quis dizer status=done?" })
    expect((await orq.fails("esperar 1#P9 --por respondida")).code).toBe("nao_encontrado")

    const story = await waiting(orq, "2 --por status=done")
    const wave = await waiting(orq, "--por status=done")
    await orq.json("pend add 2 --tipo duvida qual?")
    await orq.json("us cancelar 2")
    expect(await story.ended).toMatchObject({ exit: 4, stderr: expect.stringContaining("us_cancelada") })
    expect((await orq.fails("esperar 2#P1 --por respondida")).code).toBe("us_cancelada")
    await orq.json("onda encerrar 1")
    expect(await wave.ended).toMatchObject({ exit: 4, stderr: expect.stringContaining("onda_encerrada") })
  })
})

describe("diario", () => {
  test("--seguir prints the newest events, then each new one once, until a signal", async () => {
    const orq = await withWave("1,2")
    for (const status of ["plan", "exec"]) await orq.json("us status 1", status)
    const { output, stop } = orq.start("diario --seguir --us 1 --limite 1")
    const statuses = () =>
      output.stdout
        .split("\n")
        .slice(0, -1)
        .map((line) => JSON.parse(line).detalhe.status)
    await expect.poll(statuses).toEqual(["exec"])
    for (const words of ["1 rev", "2 exec", "1 done"]) await orq.json("us status", words)
    await expect.poll(statuses).toEqual(["exec", "rev", "done"])
    expect((await stop("SIGINT")).exit).toBe(0)
  })

  test("--desde keeps every event from then on", async () => {
    const orq = await withWave("1")
    orq.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 60)
      INSERT INTO evento (ts, tipo, detalhe) SELECT '2020-03-01T12:00:00Z', 'antigo', '{}' FROM n`)
    const old = async (since: string) =>
      (await orq.json("diario --desde", since)).filter(({ tipo }) => tipo === "antigo").length
    expect([await old("2d"), await old("2020-03-01T09:00-03:00"), await old("2020-03-01T12:00:01Z")]).toEqual([
      0, 60, 0,
    ])
  })

  test("--desde reads local times, and refuses what is no time", () => {
    vi.stubEnv("TZ", "America/Sao_Paulo")
    onTestFinished(() => void vi.unstubAllEnvs())
    const now = Date.parse("2026-03-10T12:00:00Z")
    const read = (text: string) => Either.getOrNull(Either.map(parseMoment(text), (at) => new Date(at(now)).toJSON()))
    expect(["1d2h", "8:30", "22:00", "2026-03-01", "2026-03-01 09:30"].map(read)).toEqual([
      "2026-03-09T10:00:00.000Z",
      "2026-03-10T11:30:00.000Z",
      "2026-03-10T01:00:00.000Z",
      "2026-03-01T03:00:00.000Z",
      "2026-03-01T12:30:00.000Z",
    ])
    expect(["ontem", "2026-02-30", "01/02/2026", "25:00", "15"].map(read)).toEqual(Array(5).fill(null))
  })
})
