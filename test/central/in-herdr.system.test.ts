// The simulator runs no programs, so only a real Herdr can show what a pane of the Central displays.
import { expect, test } from "vitest"
import { startHerdr } from "../support/herdr/index.ts"
import { started, withWave } from "../support/orq.ts"
import { actions, paneOf } from "./support.ts"

test.skipIf(!process.env.ORQ_TEST_HERDR_BIN)(
  "a pane shows its wave live, focuses a story, and comes back after a restart (needs Herdr)",
  async () => {
    const herdr = await started(startHerdr())
    const { paneId } = await herdr.createWorkspace("trabalho")
    const orq = await withWave("215,216", "", herdr.env)
    await orq.json("central abrir")
    const pane_id = await paneOf(herdr, "loja")
    const screen = async () => (await herdr.call("pane.read", { pane_id, source: "visible" })).read.text

    await orq.json(`us status 215 exec --pane ${paneId}`)
    await expect.poll(screen).toMatch(/#215.*Exec ↗/)
    await herdr.call("pane.send_input", { pane_id, keys: ["down", "Enter"] })
    await expect.poll(async () => (await herdr.snapshot()).focused_pane_id).toBe(paneId)

    await herdr.restart()
    expect(actions(await orq.json("central abrir"))).toEqual({ loja: "relancado" })
    await expect.poll(screen).toMatch(/#215.*Exec ↗/)
  },
)
