import { expect, test } from "vitest"
import { report } from "../bench/measure.ts"
import { killUnderLoad } from "./kills.ts"

const times = Number(process.env.ORQ_KILLS ?? 200)

test(`${times} SIGKILLs under load lose no acknowledged write`, async () => {
  const { kills, acknowledged } = await killUnderLoad(times, Number(process.env.ORQ_SEED ?? 1))

  report("writers killed", kills.writers, "")
  report("daemons killed", kills.daemon, "")
  report("acknowledged writes, all present", acknowledged, "")
  expect(acknowledged).toBeGreaterThan(times)
})
