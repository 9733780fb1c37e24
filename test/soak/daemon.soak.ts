import { existsSync, statSync } from "node:fs"
import { join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"
import { expect, onTestFinished, test } from "vitest"
import { median, report, usageOf } from "../bench/measure.ts"
import { startForge } from "../support/forge/index.ts"
import { makeRepo } from "../support/git.ts"
import { startSimulator } from "../support/herdr/simulator.ts"
import { makeOrq, started } from "../support/orq.ts"
import { startTaiga } from "../support/taiga/index.ts"

const minutes = Number(process.env.ORQ_SOAK_MINUTES ?? 10)
const mebibyte = 1024 * 1024

async function setUp() {
  const herdr = await started(startSimulator())
  const forge = await started(startForge())
  const taiga = await started(startTaiga())
  const { workspaceId, paneId } = await herdr.createWorkspace("loja")
  const orq = makeOrq({ ...herdr.env, ...forge.env, ...taiga.env, HERDR_PANE_ID: paneId, ORQ_AVISOS: "1" })
  const repo = makeRepo({ dir: orq.home })
  await orq.json("coord registrar loja --projeto loja")
  const { pid } = await orq.json("daemon --detach --tick 100ms --intervalo-remoto 100ms")
  onTestFinished(async () => void (await orq.run("daemon parar")))

  const mishaps = [
    () => herdr.loseEvents(),
    () => forge.fail("gitlab.test", "server-error", { times: 1 }),
    () => herdr.restart(),
    () => undefined,
  ]

  /** One story, from its wave's creation until the daemon has cleaned it and closed the wave. */
  async function runWave(ref: number) {
    const url = `https://gitlab.test/loja/app/-/merge_requests/${ref}`
    const branch = `TG-${ref}`
    await mishaps[ref % mishaps.length]?.()
    taiga.put("loja", ref)
    await orq.json(`onda criar Onda --us ${ref}`)
    const worktree = repo.addWorktree(branch)
    const worker = await herdr.createPane(workspaceId, { cwd: worktree.path })
    await herdr.setAgent(worker, "blocked", { name: `tg-${ref}` })
    await orq.json(`us status ${ref} exec --pane ${worker}`)
    await orq.json(`pend add ${ref} posso? --tipo duvida --pane ${worker}`)
    await expect.poll(async () => (await herdr.tokens(paneId)).orq).toBe("⚠ 1 Exec·1 pend")
    await orq.json(`pend resolver ${ref}#P1 --resposta pode`)
    await herdr.setAgent(worker, "idle")

    const head = worktree.commit({ [`${ref}.txt`]: `${ref}\n` })
    worktree.git("push", "--quiet", "origin", branch)
    repo.merge(branch, "squash")
    forge.put(url, { state: "merged", head, sourceBranch: branch })
    const checkout = `--repo ${repo.path} --worktree ${worktree.path} --branch ${branch}`
    await orq.json(`recursos gravar ${ref} ${checkout} --pane tg-${ref} --aprovado ${url}=${head}`)
    await orq.json(`us status ${ref} rev`)
    // The forge answers with its one failure here, and not to the cleanup, which would wait five minutes.
    await orq.json(`mr add ${ref} ${url}`)
    await orq.json(`us status ${ref} done`)
    await expect.poll(() => orq.sql("SELECT id FROM onda WHERE encerrada_em IS NULL"), { interval: 200 }).toEqual([])
    expect(existsSync(worktree.path)).toBe(false)
  }

  const sizeOf = (name: string) => statSync(join(orq.stateDir, name), { throwIfNoEntry: false })?.size ?? 0
  const sample = () => ({
    ...usageOf(pid),
    wal: sizeOf("central.db-wal") / mebibyte,
    log: (sizeOf("daemon.log") + sizeOf("daemon.log.1")) / 1024,
    cacheRows: orq.sql("SELECT 1 FROM cache").length,
    conditions: orq.sql("SELECT 1 FROM ext_condicao").length,
  })
  return { runWave, sample }
}

test(`a busy daemon on a 100 ms tick stays the same size for ${minutes} minutes`, async () => {
  const { runWave, sample } = await setUp()
  const samples: Array<ReturnType<typeof sample>> = []
  for (const end = Date.now() + minutes * 60_000; Date.now() < end; ) {
    await runWave(samples.length + 1)
    await sleep(2000)
    samples.push(sample())
  }

  type Measure = keyof (typeof samples)[number]
  const waves = samples.length
  const peak = (measure: Measure) => Math.max(...samples.map((each) => each[measure]))
  const inQuarter = (quarter: number, measure: Measure) =>
    median(samples.slice(((quarter - 1) * waves) / 4, (quarter * waves) / 4).map((each) => each[measure]))
  report("waves cleaned and closed", waves, "")
  const units = { mebibytes: " MiB", descriptors: "", children: "", wal: " MiB", log: " KiB", cacheRows: "" } as const
  for (const [measure, unit] of Object.entries(units) as Array<[Measure, string]>) {
    for (const quarter of [1, 2, 3, 4])
      report(`${measure}, median of quarter ${quarter}`, inQuarter(quarter, measure), unit)
    report(`${measure}, peak`, peak(measure), unit)
  }

  // The first quarter is for warming up.
  expect.soft(inQuarter(4, "mebibytes")).toBeLessThan(inQuarter(2, "mebibytes") * 1.1)
  // A request to Herdr may be in flight.
  expect.soft(inQuarter(4, "descriptors")).toBeLessThanOrEqual(inQuarter(2, "descriptors") + 1)
  expect.soft(inQuarter(4, "children")).toBe(0)
  expect.soft(inQuarter(4, "conditions")).toBe(0)
  // SQLite starts the WAL over at about 4 MiB, unless a reader never lets go.
  expect.soft(peak("wal")).toBeLessThan(8)
  // Herdr's session, and each wave's story and MR.
  expect.soft(peak("cacheRows")).toBeLessThanOrEqual(1 + 2 * waves)
  // The log grows with what happens, never with the ticks.
  expect.soft(peak("log")).toBeLessThan(2 * waves)
})
