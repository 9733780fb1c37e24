import { expect, test } from "vitest"
import { historyOf } from "../simulation/history.ts"
import { checkSeed, simulate } from "../simulation/simulate.ts"

const first = Number(process.env.ORQ_SEED ?? 1)
const count = Number(process.env.ORQ_SEEDS ?? 200)
const stride = Number(process.env.ORQ_SEED_STEP ?? 1)

test.runIf(count === 1)(`no rule breaks in the history of seed ${first}`, async () => {
  console.table(await checkSeed(first))
})

// Shrinking costs dozens of histories, so a range only names the seeds that fail.
test.runIf(count > 1)(`no rule breaks in ${count} histories from seed ${first}`, async () => {
  const totals: Record<string, number> = {}
  const failed: number[] = []
  for (let played = 0, seed = first; played < count; played++, seed += stride) {
    const history = historyOf(seed)
    const { failure, counts } = await simulate(history)
    console.log(`${seed} ${history.kind}: ${failure ?? "ok"}`)
    if (failure !== undefined) failed.push(seed)
    for (const [name, times] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + times
  }

  console.table(Object.fromEntries(Object.entries(totals).sort()))
  expect(failed, "shrink one with ORQ_SEED=<seed> ORQ_SEEDS=1").toEqual([])
})
