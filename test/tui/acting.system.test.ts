import { writeFileSync } from "node:fs"
import { join } from "node:path"
import Sqlite from "better-sqlite3"
import { describe, expect, onTestFinished, test } from "vitest"
import { storeOf } from "../declare/support.ts"
import { makeWorld, sh } from "../motor/world.ts"
import { decision, drop, events } from "../questions/support.ts"
import { startHerdr } from "../support/herdr/index.ts"
import { started, withWave } from "../support/orq.ts"
import { inTmux, skipWithoutTmux } from "./tmux.ts"

test.skipIf(skipWithoutTmux)(
  "in Herdr, a worker's question file is answered in the TUI, and its coordinator is told once",
  async () => {
    const herdr = await started(startHerdr())
    const { paneId: lead, workspaceId } = await herdr.createWorkspace("loja")
    const worker = await herdr.createPane(workspaceId)
    const orq = await withWave("1", "", herdr.env)
    await orq.json("coord registrar loja --pane", lead)
    await orq.json("us status 1 exec --pane", worker)
    await herdr.call("tab.create", { workspace_id: workspaceId, focus: true })
    await herdr.setAgent(lead, "idle")
    await herdr.setAgent(worker, "working")
    const daemon = await orq.daemon("--tick 200ms")
    const { shows, keys, type } = await inTmux(orq, ["tui", "--todos"])
    const heard = async (marker: string) => (await herdr.screen(lead)).split(`pendência P1 ${marker}`).length - 1
    const question = () => orq.json("pend ver 1#P1")

    const file = drop(orq, decision)
    await expect.poll(file.receipt).toMatchObject({ id: "TG-1#P1", chave: "loja/1#P1" })
    await expect.poll(() => heard("aberta")).toBe(1)
    await expect.poll(() => orq.sql("SELECT * FROM ext_aviso WHERE especie = 'pendencia'")).toEqual([])
    await herdr.setAgent(lead, "idle")

    await shows(/Precisa de você[\s\S]*Qual banco usar\?/)
    await keys("a")
    await shows(/O frete usa dois bancos[\s\S]*5 SQLite/)
    await keys("5", "Enter")
    await shows("comentário")
    await type("por enquanto\r")
    await shows(/nada precisa de você[\s\S]*respondida: opção 5 \(SQLite\)/)

    await expect.poll(question).toMatchObject({ avisada_em: expect.any(String) })
    expect(await question()).toMatchObject({
      resposta_opcao: 5,
      resposta: "por enquanto",
      respondida_por: "local",
      aberta: true,
    })
    await herdr.setAgent(lead, "idle")
    await daemon.stop("SIGKILL")
    await orq.daemon("--tick 200ms")
    // Notices go out in order, so a repeated one would come before this message's.
    await orq.json("msg enviar 1 obrigada")
    await expect.poll(() => herdr.screen(lead)).toContain("mensagem #1")
    expect([await heard("aberta"), await heard("respondida")]).toEqual([1, 1])
    expect(await herdr.screen(worker)).not.toContain("[orq]")

    await orq.json("pend resolver 1#P1")
    await shows(/^(?![\s\S]*Qual banco)[\s\S]*#1/)
    expect(await question()).toMatchObject({ estado: "resolvida", resposta_opcao: 5 })
  },
)

describe.skipIf(skipWithoutTmux)("acting from a real terminal (needs tmux)", () => {
  test("a dispatch takes its time while the screen goes on, and leaving waits for it", async () => {
    const herdr = await started(startHerdr())
    await herdr.createWorkspace("loja")
    const preparar = sh('until [ -e "$HOME/go" ]; do sleep 0.05; done')
    const world = makeWorld({ project: { preparar }, env: { ...herdr.env, ORQ_COORD: "" } })
    await world.wave("1,2", "", "ana")
    world.describe(1, "Frete")
    const { shows, keys } = await inTmux(world, ["tui"])
    await shows("Frete")
    await keys("j", "j", "D", "s")
    await shows("loja/2 não foi despachada")
    await keys("k", "D", "s")
    await shows("despachando loja/1")
    await keys("j", "x", "s")
    await shows(/#2.*cancelada[\s\S]*despachando loja\/1/)
    await keys("q")
    await shows("sai ao terminar")
    writeFileSync(world.file("go"), "")
    await shows("exit 0, tty restored")
    expect((await herdr.snapshot()).agents).toMatchObject([{ name: "tg-1_loja" }])
    expect([world.statuses()[0], world.claims()]).toEqual(["exec", []])
  })

  test("a motor is seen at work, asked for another turn, and seen to die", async () => {
    const world = makeWorld({ agent: "exec sleep 60" })
    await world.wave("1,2")
    for (const ref of [1, 2]) world.describe(ref, `Story ${ref}`)
    const { shows, keys, type } = await inTmux(world, ["tui", "--intervalo", "100ms"])
    const motor = world.start("motor run --onda 1")
    onTestFinished(async () => void (await world.run("motor parar")))
    await shows(/motor rodando[\s\S]*◆ │ #1 .*agente r1[\s\S]*#2 .*na fila/)
    await keys("j", "R")
    await type("cubra o frete grátis\r")
    await shows(/loja\/1 terá outra rodada\s*\n/)
    expect(events(world, "us.refazer")).toMatchObject([{ texto: "cubra o frete grátis" }])
    await motor.stop("SIGKILL")
    await shows(/motor interrompido[\s\S]*orq motor run --onda 1[\s\S]*#1 .*sem motor/)
  })

  test("an approval records the commit that was shown, once another writer lets go of the database", async () => {
    const url = "https://github.com/loja/api/pull/7"
    const head = "c0ffee1234".repeat(4)
    const orq = await withWave("1")
    await orq.json(`mr add 1 ${url}`)
    await storeOf(orq).observe(url, { state: "pronta", head })
    const { shows, keys } = await inTmux(orq, ["tui"])
    await shows("api#7")
    const writer = new Sqlite(join(orq.stateDir, "central.db")).exec("BEGIN IMMEDIATE")
    await keys("j", "A")
    await shows("no commit c0ffee12")
    await keys("s", "?")
    await shows(/Teclas[\s\S]*aprovando api#7/)
    writer.close()
    await shows("api#7 aprovada em c0ffee12")
    expect(events(orq, "mr.aprovar")).toMatchObject([{ url, sha: head }])
  })
})
