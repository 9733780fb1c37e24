import { describe, expect, test } from "vitest"
import { historyOf } from "./history.ts"
import { checkSeeds, simulate } from "./simulate.ts"

describe("the simulation", () => {
  test("finds no rule broken in histories that reach deliveries, cleanups, refusals and kills", async () => {
    const reached = Object.keys(await checkSeeds(1, 9))

    expect(reached).toEqual(
      expect.arrayContaining([
        "motor.entrega",
        "stories cleaned",
        "limpar.onda",
        "aviso.entregar",
        "refusals",
        "kills",
      ]),
    )
  }, 300_000)

  test("plays a seed the same way every time", async () => {
    const history = historyOf(4)

    expect(await simulate(history)).toEqual(await simulate(history))
  })
})
