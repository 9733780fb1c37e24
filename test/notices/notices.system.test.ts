import { describe, expect, test } from "vitest"
import { eventTypes } from "../declare/support.ts"
import { type Herdr, HerdrError, startHerdr, startSimulator } from "../support/herdr/index.ts"
import { violations } from "../support/json-schema.ts"
import { started, withWave } from "../support/orq.ts"

async function scene<T extends Herdr>(starting: Promise<T>, env = {}) {
  const herdr = await started(starting)
  const { paneId: lead, workspaceId } = await herdr.createWorkspace("loja")
  const worker = await herdr.createPane(workspaceId)
  // The person is looking at neither.
  await herdr.call("tab.create", { workspace_id: workspaceId, focus: true })
  const orq = await withWave("1,2", "", { ...herdr.env, ...env })
  await orq.json("coord registrar loja --pane", lead)
  const answer = async (ref: number, ...flags: string[]) => {
    const { id } = await orq.json(`pend add ${ref} --tipo duvida qual?`, ...flags)
    await orq.json("pend resolver", id, "--resposta", ["segredo; rm -rf ~"])
  }
  return {
    herdr,
    orq,
    lead,
    worker,
    answer,
    daemon: () => orq.daemon("--tick 200ms"),
    attention: async () => (await orq.json("atencao")).map(({ motivo, us, comando }) => ({ motivo, us, comando })),
    told: () => orq.sql("SELECT chave, pane_id, estado FROM ext_aviso WHERE tipo = 'resposta' ORDER BY chave"),
    waits: () => orq.sql("SELECT motivo FROM ext_condicao WHERE controlador = 'avisos'").map(({ motivo }) => motivo),
  }
}

describe("an answer", () => {
  test("reaches the agent that asked once it is idle, as an id and a command, and once only", async () => {
    const { herdr, orq, lead, worker, answer, daemon, told, waits } = await scene(startSimulator())
    await herdr.setAgent(lead, "idle")
    await herdr.setAgent(worker, "working")
    await answer(1, "--pane", worker)
    const first = await daemon()
    await expect.poll(waits).toEqual(["agente_ocupado"])
    expect(herdr.prompts).toEqual([])

    await herdr.setAgent(worker, "done")
    await expect.poll(told).toEqual([{ chave: "loja/1#P1", pane_id: worker, estado: "entregue" }])
    const text = "[orq] A pendência loja/1#P1 foi respondida. Leia a resposta com: orq pend ver 'loja/1#P1'"
    expect(herdr.prompts).toMatchObject([{ paneId: worker, text }])
    expect(eventTypes(orq).at(-1)).toBe("aviso.entregar")
    const snapshot = await orq.json("snapshot")
    expect(snapshot.avisos).toMatchObject([{ tipo: "resposta", chave: "loja/1#P1", estado: "entregue" }])
    expect(violations("snapshot", snapshot)).toEqual([])

    await first.stop("SIGKILL")
    await daemon()
    await answer(2)
    await expect.poll(() => told().map(({ estado }) => estado)).toEqual(["entregue", "entregue"])
    expect(herdr.prompts.map(({ paneId }) => paneId)).toEqual([worker, lead])
  })

  test("is never typed into a shell, even one that Herdr still takes for an agent", async () => {
    const { herdr, lead, worker, answer, daemon, told, waits } = await scene(startHerdr())
    await herdr.call("pane.report_agent", { pane_id: worker, source: "test", agent: "claude", state: "idle" })
    await answer(1, "--pane", worker)
    await daemon()
    await expect.poll(waits).toEqual(["sem_destinatario"])
    await herdr.setAgent(lead, "idle")
    await expect.poll(told).toEqual([{ chave: "loja/1#P1", pane_id: lead, estado: "entregue" }])
    expect(await herdr.screen(lead)).toContain("[orq]")
    expect(await herdr.screen(worker)).not.toContain("[orq]")
  })

  test.each([
    ["a half-written message", ["half a messa"]],
    ["a dialog", ["/menu", "Enter"]],
  ])("waits out %s, for as long as it takes, and then shows in atencao", async (_, [text, ...keys]) => {
    const { herdr, orq, lead, answer, daemon, attention, told, waits } = await scene(startHerdr())
    await herdr.setAgent(lead, "idle")
    await herdr.type(lead, text, ...keys)
    await expect.poll(() => herdr.screen(lead)).toMatch(/half a messa|Theme/)
    const before = await herdr.screen(lead)
    await answer(1)
    await daemon()
    await expect.poll(waits).toEqual(["pane_em_uso"])
    expect([await herdr.screen(lead), told(), await attention()]).toEqual([before, [], []])

    orq.sql("UPDATE ext_condicao SET desde = '2020-01-01T00:00:00Z'")
    orq.sql("UPDATE pendencia SET resolvida_em = '2020-01-01T00:00:00Z'")
    expect(await attention()).toEqual([{ motivo: "pane_em_uso", us: "loja/1", comando: expect.stringContaining(lead) }])

    await herdr.type(lead, "", "esc")
    await expect.poll(told).toMatchObject([{ estado: "entregue" }])
    expect(await herdr.screen(lead)).toMatch(/^❯ \[orq\]/m)
    await expect.poll(attention).toEqual([])
  })

  test("is sent again when the agent's screen swallowed it", async () => {
    const { herdr, lead, answer, daemon, told } = await scene(startHerdr())
    await herdr.setAgent(lead, "idle")
    await herdr.type(lead, "/deaf", "Enter")
    await answer(1)
    await daemon()
    await expect.poll(told).toMatchObject([{ estado: "entregue" }])
    expect((await herdr.screen(lead)).match(/\[orq\]/g)).toHaveLength(1)
  })

  test("that is swallowed again and again shows in atencao, and is sent after the agent's next turn", async () => {
    const { herdr, lead, answer, daemon, attention, told } = await scene(startSimulator())
    await herdr.setAgent(lead, "idle")
    const unhook = herdr.onRequest(async ({ method, phase }) => {
      if (method === "agent.prompt" && phase === "before") await herdr.type(lead, "/deaf", "Enter")
    })
    await answer(1)
    await daemon()
    await expect.poll(attention).toMatchObject([{ motivo: "aviso_nao_entregue", us: "loja/1" }])
    expect([herdr.prompts.length, told()[0].estado]).toEqual([3, "incerto"])
    unhook()
    await herdr.setAgent(lead, "working")
    await herdr.setAgent(lead, "done")
    await expect.poll(told).toMatchObject([{ estado: "entregue" }])
  })

  test.each([
    ["a crash", "before"],
    ["a crash", "after"],
    ["a lost connection", "before"],
    ["a lost connection", "after"],
  ])("reaches the agent exactly once despite %s %s it is typed", async (fault, when) => {
    const { herdr, orq, lead, answer, daemon, told } = await scene(startSimulator())
    await herdr.setAgent(lead, "idle")
    const first = await daemon()
    const unhook = herdr.onRequest(async ({ method, phase }) => {
      if (method !== "agent.prompt" || phase !== when) return
      unhook()
      if (fault === "a crash") await first.stop("SIGKILL")
      return "drop"
    })
    await answer(1)
    if (fault === "a crash") await first.ended.then(daemon)
    await expect.poll(told).toMatchObject([{ estado: "entregue" }])
    expect([herdr.prompts.length, eventTypes(orq).filter((type) => type === "aviso.entregar").length]).toEqual([1, 1])
  })

  test("waits for the ones before it, and for the agent to finish with them", async () => {
    const { herdr, lead, answer, daemon, told, waits } = await scene(startSimulator())
    await herdr.setAgent(lead, "idle")
    await answer(1)
    await answer(2)
    await daemon()
    await expect.poll(told).toMatchObject([{ chave: "loja/1#P1", estado: "entregue" }])
    await expect.poll(waits).toEqual(["agente_ocupado"])
    await herdr.setAgent(lead, "done")
    await expect.poll(told).toMatchObject([{ estado: "entregue" }, { estado: "entregue" }])
  })

  test("is sent again after Herdr refused it, and not at all when it is old", async () => {
    const { herdr, orq, lead, answer, daemon, told } = await scene(startSimulator())
    await herdr.setAgent(lead, "idle")
    await answer(1)
    orq.sql("UPDATE pendencia SET resolvida_em = '2020-01-01T00:00:00Z'")
    await answer(2)
    const unhook = herdr.onRequest(({ method }) => {
      if (method !== "agent.prompt") return
      unhook()
      throw new HerdrError("agent_blocked", "agent is blocked")
    })
    await daemon()
    await expect.poll(told).toMatchObject([{ chave: "loja/2#P1", estado: "entregue" }])
    expect(herdr.prompts).toHaveLength(1)
  })
})

describe("an attention item", () => {
  test("raises one notification, across restarts, and another if it comes back", async () => {
    const { herdr, orq, worker, daemon } = await scene(startSimulator())
    const titles = () => herdr.notifications.map(({ title }) => title)
    const raised = () => orq.sql("SELECT chave FROM ext_aviso WHERE estado = 'oculto'").length
    await orq.json("us status 1 exec --pane", worker)
    await herdr.setAgent(worker, "blocked")
    const first = await daemon()
    await expect.poll(raised).toBe(1)
    await first.stop("SIGKILL")
    await daemon()
    await orq.json("pend add 2 --tipo decisao qual?")
    await expect.poll(raised).toBe(2)
    await herdr.setAgent(worker, "working")
    await expect.poll(raised).toBe(1)
    await herdr.setAgent(worker, "blocked")
    await expect.poll(raised).toBe(2)
    expect(titles()).toEqual([
      "orq: loja/1 · pane bloqueado",
      "orq: loja/2 · pendencia",
      "orq: loja/1 · pane bloqueado",
    ])
  })

  test("waits for a Herdr that is down or showing another", async () => {
    const { herdr, orq, daemon } = await scene(startSimulator())
    const replies = [
      { shown: false, reason: "rate_limited" },
      { shown: true, reason: "shown" },
    ]
    herdr.onRequest(({ method, response }) => {
      if (method === "notification.show" && response) Object.assign(response.result, replies.shift())
    })
    await orq.json("pend add 1 --tipo decisao qual?")
    await herdr.pause()
    await daemon()
    await expect.poll(() => orq.sql("SELECT 1 FROM ext_condicao WHERE controlador = 'notificacoes'")).toHaveLength(1)
    await herdr.resume()
    await expect.poll(() => orq.sql("SELECT estado FROM ext_aviso")).toEqual([{ estado: "entregue" }])
    expect(herdr.notifications).toHaveLength(2)
  })
})

test("with ORQ_AVISOS=0, nothing is typed or shown", async () => {
  const { herdr, orq, lead, answer, daemon } = await scene(startSimulator(), { ORQ_AVISOS: "0" })
  await herdr.setAgent(lead, "idle")
  await answer(1)
  await orq.json("pend add 2 --tipo decisao qual?")
  await daemon()
  await expect.poll(() => herdr.tokens(lead)).toHaveProperty("orq")
  await orq.json("us status 1 exec")
  await expect.poll(async () => (await herdr.tokens(lead)).orq).toContain("Exec")
  expect([herdr.prompts, herdr.notifications]).toEqual([[], []])
})
