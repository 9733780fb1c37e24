import * as Effect from "effect/Effect"
import * as fc from "effect/FastCheck"
import * as ManagedRuntime from "effect/ManagedRuntime"
import { expect, onTestFinished, test } from "vitest"
import { central } from "../../src/controllers/central/central.ts"
import { convergeCentral } from "../../src/controllers/central/converge.ts"
import { controllersFor } from "../../src/controllers/daemon.ts"
import { creationOrder, occupantOf } from "../../src/domain/herdr/central.ts"
import { type Layout, planResizes } from "../../src/domain/herdr/grid.ts"
import { Settings, settingsFrom } from "../../src/system/settings.ts"
import { HerdrError, startSimulator } from "../support/herdr/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { started } from "../support/orq.ts"
import {
  actions,
  centralPanes,
  closeWave,
  expectGrid,
  isWrite,
  openWave,
  paneOf,
  processIn,
  withCoordinators,
} from "./support.ts"

const NAMES = [..."abcdefghij"]

async function setUp(names: string[] = []) {
  const herdr = await started(startSimulator())
  const home = await herdr.createWorkspace("trabalho")
  const orq = await withCoordinators(herdr, names)
  const runtime = ManagedRuntime.make(servicesFor(orq.env))
  onTestFinished(() => runtime.dispose())
  const pass = (unattended = false) => convergeCentral({ name: "Central", focus: false, unattended })
  const converge = (unattended = false) => runtime.runPromise(pass(unattended))
  const attempt = () => runtime.runPromise(Effect.either(pass()))

  /** The grid is right, nothing else is left in the workspace, and another pass has nothing to write. */
  async function expectSettled(order: string[]) {
    await expectGrid(herdr, order)
    expect(await centralPanes(herdr)).toHaveLength(order.length)
    const { workspaces, focused_pane_id } = await herdr.snapshot()
    expect([workspaces.length, focused_pane_id]).toEqual([order.length > 0 ? 2 : 1, home.paneId])
    const mark = herdr.requests.length
    await converge()
    expect(herdr.requests.slice(mark).filter(isWrite)).toEqual([])
  }

  async function reset(order: string[]) {
    for (const name of NAMES) closeWave(orq, name)
    await converge()
    for (const name of order) openWave(orq, name)
    await converge()
  }
  return { herdr, orq, converge, attempt, expectSettled, reset }
}

test("1 to 10 coordinators make a grid, at once or one by one", async () => {
  const { orq, converge, expectSettled, reset } = await setUp()
  for (const [index, name] of NAMES.entries()) {
    openWave(orq, name)
    await converge()
    await expectSettled(NAMES.slice(0, index + 1))
  }
  for (let count = 1; count <= NAMES.length; count++) {
    await reset(NAMES.slice(0, count))
    await expectSettled(NAMES.slice(0, count))
  }
})

test("any sequence of waves and of rearrangements by hand converges, and restarts nothing", async () => {
  const { herdr, orq, converge, expectSettled } = await setUp()
  const name = fc.constantFrom(...NAMES)
  const step = fc.record({
    toggled: fc.uniqueArray(name, { maxLength: 4 }),
    dragged: fc.array(fc.tuple(fc.nat(), fc.nat(), fc.constantFrom("right", "down", "away")), { maxLength: 3 }),
  })
  let order: string[] = []
  const pids = new Map<string, number>()
  for (const { toggled, dragged } of fc.sample(step, { seed: 4, numRuns: 40 })) {
    const panes = await centralPanes(herdr)
    for (const [from, to, split] of panes.length > 1 ? dragged : []) {
      const pane_id = panes[from % panes.length]?.pane_id
      const { pane: target } = await herdr.call("pane.get", { pane_id: panes[to % panes.length]?.pane_id })
      if (target.pane_id === pane_id) continue
      await herdr.call("pane.move", { pane_id, destination: { type: "new_tab" } })
      const destination = { type: "tab", tab_id: target.tab_id, target_pane_id: target.pane_id, split, ratio: 0.3 }
      if (split !== "away") await herdr.call("pane.move", { pane_id, destination })
    }
    const opened = toggled.filter((each) => !order.includes(each)).sort()
    for (const each of toggled) (opened.includes(each) ? openWave : closeWave)(orq, each)
    order = [...order.filter((each) => !toggled.includes(each)), ...opened]
    await converge()
    await expectSettled(order)
    for (const each of order) {
      const { pid } = await processIn(herdr, await paneOf(herdr, each))
      if (opened.includes(each)) pids.set(each, pid)
      expect(pid).toBe(pids.get(each))
    }
  }
})

test.each([
  { from: [], to: ["a", "b", "c"] },
  { from: ["a", "b", "c", "d"], to: ["b", "c", "d", "e", "f"] },
])("a pass from $from to $to that dies after any write is finished by the next", async ({ from, to }) => {
  const { herdr, orq, converge, attempt, expectSettled, reset } = await setUp()
  let deaths = 0
  for (; ; deaths++) {
    await reset(from)
    for (const name of NAMES) closeWave(orq, name)
    for (const name of to) openWave(orq, name)
    let writes = 0
    const revive = herdr.onRequest((request) => {
      if (request.phase === "after" && isWrite(request)) writes++
      return writes > deaths ? "drop" : undefined
    })
    const result = await attempt()
    revive()
    if (result._tag === "Right") break
    await converge()
    await expectSettled(to)
  }
  expect(deaths).toBeGreaterThan(10)
})

test("a command killed while a pane is parked holds no lock, and the next one repairs the grid", async () => {
  const { herdr, orq, expectSettled } = await setUp(["a", "b"])
  await orq.json("central abrir --sem-foco")
  openWave(orq, "c")
  const running = orq.start("central abrir --sem-foco")
  const unhook = herdr.onRequest(({ method, phase }) => {
    if (method === "pane.move" && phase === "after") running.child.kill("SIGKILL")
  })
  await running.ended
  unhook()
  expect(new Set((await centralPanes(herdr)).map(({ tab_id }) => tab_id)).size).toBe(3)
  expect(actions(await orq.json("central abrir --sem-foco"))).toEqual({ a: "mantido", b: "mantido", c: "relancado" })
  await expectSettled(["a", "b", "c"])
})

test("a move that fails names the panes left in temporary tabs and the way back", async () => {
  const { herdr, orq, converge } = await setUp(["a", "b"])
  await converge()
  openWave(orq, "c")
  herdr.onRequest(({ params }) => {
    if (params.destination?.split === "right") throw new HerdrError("pane_move_failed", "no")
  })
  const { code, cause, recovery } = await orq.fails("central abrir")
  expect(code).toBe("herdr_falhou")
  expect(cause).toMatch(new RegExp(`aba temporária: ${await paneOf(herdr, "b")}$`))
  expect(recovery).toContain("orq central abrir")
})

test("commands that run at once make one Central", async () => {
  const { orq, expectSettled } = await setUp(["a", "b", "c"])
  const reports = await Promise.all([1, 2, 3].map(() => orq.json("central abrir --sem-foco")))
  expect(reports.filter(({ criado }) => criado)).toHaveLength(1)
  await expectSettled(["a", "b", "c"])
})

test("a TUI that does not appear is reported", async () => {
  const { herdr, converge } = await setUp(["a"])
  herdr.onRequest(({ method, phase, params }) => {
    if (method === "pane.send_input" && phase === "after")
      void herdr.call(method, { pane_id: params.pane_id, keys: ["ctrl+c"] })
  })
  expect((await converge()).panes).toMatchObject([{ action: "criado", detail: "o TUI não apareceu em 5s" }])
})

test("an unattended pass creates no workspace", async () => {
  const { herdr, converge } = await setUp(["a"])
  expect((await converge(true)).workspaceId).toBeNull()
  expect(herdr.requests.filter(isWrite)).toEqual([])
})

test("the daemon has no Central controller unless it is asked for", () => {
  const controllers = (env) => controllersFor(Settings.make(settingsFrom(env)))
  expect(controllers({})).not.toContain(central)
  expect(controllers({ ORQ_CENTRAL_AUTOMATICA: "1" })).toContain(central)
})

test("only a shell at its prompt counts as one", () => {
  const occupant = (isFirstProcess: boolean, ...processes: string[][]) =>
    occupantOf("a", { isFirstProcess, processes })._tag
  expect([["-zsh"], ["/usr/bin/fish"], ["bash", "-l"], ["nu"]].map((argv) => occupant(true, argv))).toEqual(
    Array(4).fill("Shell"),
  )
  expect([occupant(true, ["ssh", "host"]), occupant(true), occupant(false, ["bash", "job.sh"])]).toEqual(
    Array(3).fill("Other"),
  )
  expect(["a", "b"].map((name) => occupant(false, ["orq", "tui", "--coord", name]))).toEqual(["Tui", "Other"])
})

test("panes sort in the order in which Herdr numbers them", () => {
  const ids = ["w1:p2", "w1:p9", "w1:pA", "w1:pZ", "w1:p0", "w1:p11"]
  expect(ids.toReversed().sort(creationOrder)).toEqual(ids)
})

test("more rows than Herdr can make equal still settle", () => {
  const chain = (rows: number): Layout =>
    rows === 1
      ? "p1"
      : { direction: "down", ratio: Math.max(0.1, 1 / rows), first: `p${rows}`, second: chain(rows - 1) }
  expect(
    planResizes(
      Array.from({ length: 12 }, (_, index) => `p${index + 1}`),
      chain(12),
    ),
  ).toEqual([])
})
