import { setTimeout as sleep } from "node:timers/promises"
import { test } from "vitest"
import { startSimulator } from "../support/herdr/index.ts"
import { makeOrq, type Orq, started } from "../support/orq.ts"
import { command, statusChange } from "./commands.ts"
import { interleaved, report, usageOf } from "./measure.ts"
import { seed } from "./seed.ts"

/** Open and closed stories. The last has the first one's open stories and nearly the largest one's history. */
const sizes = { "200": [20, 180], "2,000": [200, 1800], "20,000": [2000, 18_000], "18,020 (20 open)": [20, 18_000] }

/** The daemon's CPU time per tick, each of which reads Herdr, stores it and wakes every controller. */
async function passMillis(orq: Orq) {
  const herdr = await started(startSimulator())
  const { paneId } = await herdr.createWorkspace("loja")
  await orq.json(`coord registrar loja --pane ${paneId}`)
  // Nothing remote comes due meanwhile.
  orq.sql("UPDATE cache SET consultado_em = strftime('%Y-%m-%dT%H:%M:%SZ')")
  const daemon = await orq.with(herdr.env).daemon("--tick 500ms")
  const reading = () => [
    usageOf(daemon.child.pid).cpuSeconds,
    herdr.requests.filter(({ method }) => method === "session.snapshot").length,
  ]
  await sleep(15_000)
  const [cpuBefore, ticksBefore] = reading()
  await sleep(25_000)
  const [cpuAfter, ticksAfter] = reading()
  await daemon.stop()
  return (1000 * (cpuAfter - cpuBefore)) / (ticksAfter - ticksBefore)
}

test("200 to 20,000 stories, nine tenths closed, 100 events each", async () => {
  const centrals = Object.entries(sizes).map(([name, [open, closed]]) => ({
    name,
    open,
    closed,
    orq: makeOrq({ ORQ_COORD: "loja" }),
  }))
  for (const { orq, open, closed } of centrals) await seed(orq, { open, closed, perWave: 20, eventsEach: 100 })

  const compare = (what: string, times: Record<string, number>, limit: (open: number) => number) => {
    report(`${what}, 200 stories`, times["200"], " ms")
    for (const { name, open } of centrals.slice(1)) report(`  at ${name}`, times[name] / times["200"], "×", limit(open))
  }
  const flat = () => 1.2
  const linear = (open: number) => (1.2 * open) / 20
  const commands = [
    ["us status", statusChange, flat],
    ["onda proxima", () => "onda proxima 1", flat],
    ["diario", () => "diario", flat],
    ["diario --us", () => "diario --us 2", flat],
    ["snapshot", () => "snapshot", linear],
  ] as const
  for (const [what, line, limit] of commands) {
    const actions = centrals.map(({ name, orq }) => [name, (round: number) => command(orq, line(round))])
    compare(what, await interleaved(Object.fromEntries(actions), 30), limit)
  }

  const passes: Record<string, number> = {}
  for (const { name, orq } of centrals) passes[name] = await passMillis(orq)
  compare("a daemon pass's CPU", passes, linear)
})
