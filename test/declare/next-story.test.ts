import { describe, expect, test } from "vitest"
import { wantedTokens } from "../../src/domain/herdr/token-text.ts"
import { readWorkloads } from "../../src/store/herdr/workloads.ts"
import { withWave } from "../support/orq.ts"
import { eventTypes, pull, storeOf } from "./support.ts"

describe("us cancelar", () => {
  test("keeps the status, goes from dependents to dependencies, and is undone the other way", async () => {
    const orq = await withWave("1,2", "--depende 2:1")
    await orq.json("us status 1 exec")
    expect(await orq.fails("us cancelar 1")).toMatchObject({ exit: 4, code: "us_com_dependentes" })
    await orq.json("us cancelar 2")
    const cancelled = await orq.json("us cancelar 1 --motivo escopo")
    expect(cancelled).toMatchObject({ alterada: true, us: { status: "exec", cancelada: true } })
    expect((await orq.json("us cancelar 1")).alterada).toBe(false)
    expect(await orq.fails("us cancelar 2 --desfazer")).toMatchObject({ exit: 4, code: "us_cancelada" })
    expect((await orq.json("us cancelar 1 --desfazer")).us).toMatchObject({ status: "exec", cancelada: false })
    expect(eventTypes(orq).slice(-3)).toEqual(["us.cancelar", "us.cancelar", "us.retomar"])
  })

  test("holds for one wave only", async () => {
    const orq = await withWave("1,2", "--depende 2:1")
    await orq.json("us cancelar 2")
    await orq.json("us cancelar 1")
    expect((await orq.json("onda criar Depois --us 1")).us).toMatchObject([{ ref: 1, cancelada: false }])
    expect((await orq.fails("us cancelar 2 --desfazer")).cause).toContain("loja/1, que não está na onda")
    await orq.json("onda encerrar 2")
    expect((await orq.fails("us cancelar 1")).code).toBe("onda_encerrada")
    expect((await orq.json("onda adicionar 1 1")).us).toContainEqual(
      expect.objectContaining({ ref: 1, cancelada: false }),
    )
  })

  test("order, the cap, tokens, progress and closing skip the story", async () => {
    const orq = await withWave("1,2", "--ordem estrita --max-paralelo 1")
    await orq.json("coord registrar loja --pane w1:p1")
    await orq.json("us status 1 exec")
    await orq.json("mr add 1", pull(1))
    await orq.json("pend add 1 --tipo duvida qual?")
    await orq.json("us cancelar 1")
    expect((await orq.json("onda proxima")).elegiveis).toEqual(["loja/2"])

    await orq.json("us status 2 done")
    expect((await orq.json("onda proxima")).encerramento).toMatchObject({ pronta: true, faltam: [] })
    expect((await orq.run("onda ver --output text")).stdout).toMatch(/1\/1 done.*loja\/1 +cancelada/s)
    const workloads = await storeOf(orq).read(readWorkloads)
    const panes = new Map([["w1:p1", { workspaceId: "w1", status: "idle", tokens: {} }]])
    expect([...wantedTokens(workloads, { panes, workspaces: new Map(), moves: new Map() }).values()]).toMatchObject([
      { value: "1 Done" },
    ])
  })
})

describe("onda proxima", () => {
  test("gives nothing while max_paralelo stories are in plan, exec or rev", async () => {
    const orq = await withWave("1,2,3", "--max-paralelo 2")
    await orq.json("us status 1 plan")
    expect((await orq.json("onda proxima")).us.ref).toBe(2)
    await orq.json("us status 2 rev")
    expect(await orq.json("onda proxima")).toMatchObject({
      us: null,
      motivo: expect.stringContaining("max_paralelo de 2"),
    })
    await orq.json("us status 2 done")
    expect((await orq.json("onda proxima")).us.ref).toBe(3)
  })

  test("with esperar_merge, a dependency counts once every MR is finished and one is merged", async () => {
    const orq = await withWave("1,2", "--depende 2:1 --esperar-merge")
    const store = storeOf(orq)
    for (const number of [1, 2]) await orq.json("mr add 1", pull(number))
    await orq.json("us status 1 done")
    await store.observe(pull(1), { state: "mesclada" })
    expect((await orq.json("onda proxima")).bloqueadas).toEqual([
      { us: "TG-2", motivo: "aguarda loja/1 (done, sem merge)" },
    ])
    await store.observe(pull(2), { state: "fechada" })
    expect(await orq.json("onda proxima")).toMatchObject({ us: { ref: 2 }, sem_merge: [] })
  })

  test("without it, an unmerged dependency is only named", async () => {
    const orq = await withWave("1,2", "--depende 2:1")
    await orq.json("mr add 1", pull(1))
    await orq.json("us status 1 done")
    expect(await orq.json("onda proxima")).toMatchObject({ us: { ref: 2 }, sem_merge: ["loja/1"] })
  })
})
