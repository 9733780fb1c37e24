import { setTimeout as sleep } from "node:timers/promises"
import { expect, test } from "vitest"
import { realClients, startForge } from "../support/forge/index.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { makeOrq, orqScript, started } from "../support/orq.ts"
import { startTaiga } from "../support/taiga/index.ts"
import { runWriters } from "../support/writers.ts"
import { command, node, peakMebibytes, statusChange } from "./commands.ts"
import { idleCost, interleaved, median, percentile, report, timed } from "./measure.ts"
import { mergeRequestUrl, seed } from "./seed.ts"

const refs = Array.from({ length: 200 }, (_, index) => index + 1)

async function liveCentral() {
  const herdr = await started(startHerdr())
  const forge = await started(startForge({ clients: realClients ? "real" : "stand-in" }))
  const taiga = await started(startTaiga())
  const orq = makeOrq({ ORQ_COORD: "loja", ...herdr.env, ...forge.env, ...taiga.env })
  await seed(orq, { open: 200 })
  for (const ref of refs) {
    forge.put(mergeRequestUrl(ref))
    taiga.put("loja", ref)
  }
  const { workspaceId, paneId: lead } = await herdr.createWorkspace("loja")
  const worker = await herdr.createPane(workspaceId)
  await herdr.setAgent(worker, "working")
  await orq.json(`coord registrar loja --pane ${lead}`)
  await orq.json(`us status 2 exec --pane ${worker}`)
  return { herdr, forge, orq, worker, token: async () => (await herdr.tokens(lead)).orq }
}

test("short commands, 200 stories", async () => {
  const orq = makeOrq({ ORQ_COORD: "loja" })
  await seed(orq, { open: 200 })
  const time = await interleaved(
    {
      node: () => node(orq, "-e", "0"),
      status: (round) => command(orq, statusChange(round)),
      next: () => command(orq, "onda proxima"),
    },
    100,
  )
  report("node -e 0", time.node, " ms")
  report("us status, to node -e 0", time.status / time.node, "×", 3.5)
  report("onda proxima, to node -e 0", time.next / time.node, "×", 3.5)

  const peak = (args: (round: number) => string[]) =>
    median(refs.slice(0, 9).map((round) => peakMebibytes(orq, ...args(round))))
  const bare = peak(() => ["-e", "0"])
  report(
    "us status, peak memory to node -e 0",
    peak((round) => [orqScript, ...statusChange(round).split(" ")]) / bare,
    "×",
    1.7,
  )
  report("onda proxima, peak memory to node -e 0", peak(() => [orqScript, "onda", "proxima"]) / bare, "×", 1.7)
})

test("one pass over 200 open MRs in 4 projects", async () => {
  const { orq, forge } = await liveCentral()
  expect((await orq.json("atualizar --fonte mr --forcar")).fontes.mr).toMatchObject({ consultadas: 200, erros: [] })
  report("forge processes for 200 MRs", forge.calls().length, "", 10)
})

test("from a change to its token, with --tick 1h", async () => {
  const { herdr, orq, worker, token } = await liveCentral()
  await orq.daemon("--tick 1h --intervalo-remoto 1h")
  await expect.poll(token).toBeDefined()

  const latencies = async (change: (round: number) => unknown) => {
    const samples: number[] = []
    for (let round = 0; round < 100; round++) {
      await sleep(150 + ((round * 37) % 100))
      const before = await token()
      await change(round)
      samples.push(
        await timed(async () => {
          while ((await token()) === before) await sleep(2)
        }),
      )
    }
    return percentile(samples, 0.95)
  }
  // Written from here rather than by a command, so that the clock starts at the commit.
  const write = (round: number) => orq.sql("UPDATE us SET status = ? WHERE ref = 2", round % 2 ? "exec" : "rev")
  const event = (round: number) =>
    herdr.call("pane.report_agent", {
      pane_id: worker,
      source: "test",
      agent: "claude",
      state: round % 2 ? "working" : "blocked",
    })
  report("another process's commit to its token, p95", await latencies(write), " ms", 50)
  report("a pane's change to its token, Herdr's delivery included, p95", await latencies(event), " ms", 200)
})

test.each([
  ["no open MR", "mesclada"],
  ["polling 200 open MRs", "aberta"],
])("an idle daemon, 200 stories, %s", async (what, state) => {
  const { orq, token } = await liveCentral()
  orq.sql("UPDATE mr SET estado = ?", state)
  const { child } = await orq.daemon()
  await expect.poll(token).toBeDefined()
  await sleep(70_000)
  const { percentOfCore, mebibytes } = await idleCost(child.pid, 120)
  report(`idle daemon, ${what}: CPU`, percentOfCore, "%", 1)
  report(`idle daemon, ${what}: memory`, mebibytes, " MiB", 90)
})

test("an idle daemon spawns nothing for Herdr", async () => {
  const { orq, token } = await liveCentral()
  orq.sql("DELETE FROM mr")
  const { child } = await orq.daemon("--tick 200ms")
  await expect.poll(token).toBeDefined()
  report(
    "processes spawned in 50 ticks with Herdr alone to read",
    Number((await idleCost(child.pid, 10)).spawned),
    "",
    0,
  )
})

test("32 processes × 20 writes on a fresh database", async () => {
  const orq = makeOrq()
  const exits = (await runWriters(orq, 32, 20)).flat()
  report("writes refused, of 640", exits.filter((exit) => exit !== 0).length, "", 0)
  report("writes lost, of 640", 640 - orq.sql("SELECT * FROM coordenador").length, "", 0)
})
