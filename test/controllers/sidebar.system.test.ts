import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { type Herdr, startHerdr, startSimulator } from "../support/herdr/index.ts"
import { started, withWave } from "../support/orq.ts"

async function central<H extends Herdr>(starting: Promise<H>) {
  const herdr = await started(starting)
  const { workspaceId, paneId: lead } = await herdr.createWorkspace("loja")
  const orq = await withWave("1,2", "", herdr.env)
  await orq.json(`coord registrar loja --pane ${lead}`)
  const token = async () => (await herdr.tokens(lead)).orq
  const publishAsOther = (tokens: Record<string, string | null>) =>
    herdr.call("pane.report_metadata", { pane_id: lead, source: "other", tokens })
  return { herdr, orq, workspaceId, lead, token, publishAsOther }
}

describe("orq atualizar", () => {
  test("publishes what changed, and clears what no longer holds", async () => {
    const { orq, lead, token } = await central(startHerdr())
    const tokens = async () => (await orq.json("atualizar --fonte herdr --forcar")).tokens
    expect((await tokens()).publicados).toEqual([{ alvo: "pane", alvo_id: lead, nome: "orq", valor: "2 Wait" }])
    expect(await tokens()).toEqual({ publicados: [], limpos: [], erros: [], avisos: [], pulado: null })

    await orq.json("onda encerrar 1")
    expect((await tokens()).limpos).toEqual([{ alvo: "pane", alvo_id: lead, nome: "orq", valor: "" }])
    expect(await token()).toBeUndefined()
    expect(orq.sql("SELECT * FROM token_publicado")).toEqual([])
  })

  test("never adopts, overwrites or clears another producer's value, even the wanted one", async () => {
    const { orq, token, publishAsOther } = await central(startHerdr())
    await publishAsOther({ orq: "2 Wait" })
    expect((await orq.json("atualizar")).tokens).toMatchObject({
      publicados: [],
      avisos: [expect.stringContaining("outro produtor")],
    })
    await orq.json("us status 1 exec")
    await orq.json("atualizar --forcar")
    expect((await orq.json("snapshot")).condicoes).toContainEqual(expect.objectContaining({ motivo: "token_alheio" }))
    await orq.json("onda encerrar 1")
    await orq.json("atualizar --forcar")
    expect(await token()).toBe("2 Wait")
  })

  test("goes through the binary when there is no socket file", async () => {
    const { orq, token } = await central(startHerdr())
    await orq.with({ HERDR_SOCKET_PATH: join(orq.home, "none.sock") }).json("atualizar --fonte herdr")
    expect(await token()).toBe("2 Wait")
  })

  test("does nothing with tokens while Herdr fails, and keeps its last answer", async () => {
    const { orq, herdr } = await central(startSimulator())
    await orq.json("atualizar --fonte herdr")
    await herdr.pause()
    expect(await orq.json("atualizar --fonte herdr --forcar")).toMatchObject({
      fontes: { herdr: { erros: [{ chave: "" }] } },
      tokens: null,
    })
    const { coordenadores, fontes } = await orq.json("snapshot")
    expect(coordenadores[0].herdr).toMatchObject({ status: "unknown", erro: { codigo: "falha_comando" } })
    expect(fontes.herdr.erro.classe).toBe("indisponivel")
  })
})

describe("the daemon, with no tick to help it", () => {
  test("follows writes and pane events, and clears only its own tokens on exit", async () => {
    const { herdr, orq, workspaceId, lead, token, publishAsOther } = await central(startHerdr())
    await publishAsOther({ fase: "plano" })
    const daemon = await orq.daemon("--tick 1h")
    await expect.poll(token).toBe("2 Wait")

    const worker = await herdr.createPane(workspaceId)
    await herdr.setAgent(worker, "working", { name: "tg-1" })
    await orq.json(`us status 1 exec --pane ${worker}`)
    await expect.poll(token).toBe("1 Wait·1 Exec")
    await herdr.setAgent(worker, "blocked")
    await expect.poll(token).toBe("⚠ 1 Wait·1 Exec")
    expect((await orq.json("onda ver")).us[0].herdr).toMatchObject({
      status: "blocked",
      agente: "claude",
      nome: "tg-1",
    })

    const { tab_id } = (await herdr.snapshot()).panes.find((pane) => pane.pane_id === worker) ?? {}
    await herdr.call("tab.close", { tab_id })
    await expect.poll(token).toBe("1 Wait·1 Exec")
    expect((await orq.json("onda ver")).us[0].herdr).toMatchObject({ status: "ausente", agente: null })

    expect((await daemon.stop("SIGINT")).exit).toBe(0)
    expect(await herdr.tokens(lead)).toEqual({ fase: "plano" })
  })

  test("leaves on exit a token that someone else has taken over", async () => {
    const { orq, token, publishAsOther } = await central(startHerdr())
    const daemon = await orq.daemon("--tick 1h")
    await expect.poll(token).toBe("2 Wait")
    await publishAsOther({ orq: "meu" })
    await daemon.stop()
    expect(await token()).toBe("meu")
  })

  test("publishes again after Herdr restarts", async () => {
    const { herdr, orq, token } = await central(startHerdr())
    await orq.daemon("--tick 1h")
    await expect.poll(token).toBe("2 Wait")
    await herdr.restart()
    await expect.poll(token).toBe("2 Wait")
  })

  test("reads everything again when events were lost", async () => {
    const { herdr, orq, lead, token } = await central(startSimulator())
    await orq.json(`us status 1 exec --pane ${lead}`)
    await orq.daemon("--tick 1h")
    const subscriptions = () => herdr.requests.filter(({ method }) => method === "events.subscribe")
    await expect.poll(() => JSON.stringify(subscriptions())).toContain(lead)
    await expect.poll(token).toBe("1 Wait·1 Exec")
    herdr.muteEvents(true)
    await herdr.setAgent(lead, "blocked")
    herdr.loseEvents()
    await expect.poll(token).toBe("⚠ 1 Wait·1 Exec")
  })

  test.each(["before", "after"])("still owns its token after being killed %s Herdr applied it", async (moment) => {
    const { herdr, orq, token } = await central(startSimulator())
    await orq.json("atualizar --fonte herdr")
    for (const story of [1, 2]) {
      await orq.json(`us status ${story} exec`)
      const doomed = orq.start("daemon --tick 1h")
      const unhook = herdr.onRequest(async ({ method, phase }) => {
        if (method !== "pane.report_metadata" || phase !== moment) return undefined
        await doomed.stop("SIGKILL")
        return "drop"
      })
      await doomed.ended
      unhook()
    }
    await orq.json("us status 1 rev")
    const daemon = await orq.daemon("--tick 1h")
    await expect.poll(token).toBe("1 Exec·1 Rev")
    await daemon.stop()
    expect(await token()).toBeUndefined()
  })
})

test("with every event lost, the tick still converges", async () => {
  const { herdr, orq, token, publishAsOther } = await central(startSimulator())
  herdr.muteEvents(true)
  await orq.daemon("--tick 50ms")
  await expect.poll(token).toBe("2 Wait")
  await publishAsOther({ orq: null })
  await expect.poll(token).toBe("2 Wait")
})

test("there is one daemon per state directory, and a dead one's lock means nothing", async () => {
  const orq = await withWave()
  const first = await orq.daemon()
  expect(readFileSync(join(orq.stateDir, "daemon.lock"), "utf8")).toBe(`${first.child.pid}\n`)
  expect(await orq.fails("daemon")).toMatchObject({
    exit: 4,
    code: "daemon_ativo",
    cause: expect.stringContaining(`${first.child.pid}`),
  })
  await first.stop("SIGKILL")
  expect((await (await orq.daemon()).stop()).exit).toBe(0)
})
