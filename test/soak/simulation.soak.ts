import { test } from "vitest"
import { checkSeeds } from "../simulation/simulate.ts"

const first = Number(process.env.ORQ_SEED ?? 1)
const count = Number(process.env.ORQ_SEEDS ?? 2000)

test(`no rule breaks in ${count} histories from seed ${first}`, async () => {
  const totals = await checkSeeds(first, count)

  console.table(Object.fromEntries(Object.entries(totals).sort()))
})
