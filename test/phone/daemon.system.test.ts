import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { expect, onTestFinished, test } from "vitest"
import { makeWorld, works } from "../motor/world.ts"
import { withWave } from "../support/orq.ts"

/** A receiver on loopback, which quotes the path in its refusals as real ones do. */
async function receiver() {
  const state = { status: 200, taken: [] }
  const server = createServer(async (request, response) => {
    const body = JSON.parse(await text(request))
    if (state.status === 200) state.taken.push({ path: request.url, ...body })
    response.writeHead(state.status).end(request.url)
  }).listen(0, "127.0.0.1")
  await once(server, "listening")
  onTestFinished(() => void server.close())
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` })
}

const ORQ_WEB_URL = "https://orq.test"

test("a burst is one message per channel, and goes out once despite a refusal, an outage and a kill", async () => {
  const [ntfy, hook] = [await receiver(), await receiver()]
  const env = { ORQ_NTFY: `${ntfy.url}/topico-x7`, ORQ_WEBHOOK: `${hook.url}/hooks/chave-x7`, ORQ_WEB_URL }
  const orq = await withWave("1,2", "", env)
  const waits = () => orq.sql("SELECT motivo FROM ext_condicao WHERE controlador = 'celular' ORDER BY chave")
  const unsent = () => orq.sql("SELECT chave FROM ext_envio WHERE enviado_em IS NULL")
  const first = await orq.daemon()
  for (const ref of [1, 2]) await orq.json(`pend add ${ref} --tipo duvida confidencial?`)
  await expect.poll(() => [ntfy.taken.length, hook.taken.length, unsent()]).toEqual([1, 1, []])

  ntfy.status = 503
  hook.status = 404
  await orq.json("pend add 1 --tipo duvida confidencial?")
  await expect.poll(waits).toEqual([{ motivo: "indisponivel" }, { motivo: "envio_recusado" }])
  expect((await orq.json("atencao")).map(({ motivo }) => motivo)).toContain("envio_recusado")
  const { stdout } = await orq.run("snapshot")
  const { stderr } = await first.stop("SIGKILL")
  expect(stdout + stderr).not.toContain("-x7")

  ntfy.status = hook.status = 200
  await orq.daemon()
  await expect.poll(() => [ntfy.taken.length, hook.taken.length, unsent(), waits()]).toEqual([2, 2, [], []])
  const title = "orq: 2 itens precisam de você"
  const message = "pendencia: loja/1#P1, loja/2#P1"
  expect(ntfy.taken[0]).toEqual({ path: "/", topic: "topico-x7", title, message, click: `${ORQ_WEB_URL}/` })
  expect(hook.taken[0]).toMatchObject({ path: "/hooks/chave-x7", text: `${title}\n${message}\n${ORQ_WEB_URL}/` })
  expect(ntfy.taken[1].message).toMatch(/^pendencia: loja\/1#P2(\nenvio_recusado)?$/)
  expect(JSON.stringify([ntfy.taken, hook.taken])).not.toContain("confidencial")
})

test("the link is to the address that `orq web` gave a daemon which was started without one", async () => {
  const ntfy = await receiver()
  const orq = await withWave("1", "", { ORQ_NTFY: `${ntfy.url}/topico-x7` })
  await orq.daemon("--web 127.0.0.1:0")
  const { origin } = new URL((await orq.json("web")).url)
  await orq.json("pend add 1 --tipo duvida qual?")
  await expect.poll(() => ntfy.taken[0]?.click).toBe(`${origin}/p/loja/1/1`)
  await orq.with({ ORQ_WEB_URL }).json("web")
  await orq.json("pend add 1 --tipo duvida outra?")
  await expect.poll(() => ntfy.taken[1]?.click).toBe(`${ORQ_WEB_URL}/p/loja/1/2`)
})

test("a following motor's night ends once, when only people are left to act, and its agent never has the URL", async () => {
  const ntfy = await receiver()
  const world = makeWorld({
    agent: `${works}; env > "$HOME/env"`,
    env: { ORQ_NTFY: `${ntfy.url}/topico-x7`, ORQ_WEB_URL },
  })
  await world.wave("1")
  world.describe(1, "Frete")
  await world.daemon()
  const motor = world.start("motor run --onda 1 --acompanhar")
  const nights = () => ntfy.taken.filter(({ message }) => message.includes("noite_terminada"))
  await expect
    .poll(nights)
    .toMatchObject([{ click: `${ORQ_WEB_URL}/relatorio`, message: expect.stringContaining("1 entregue, 0 paradas") }])
  expect([motor.child.exitCode, world.text("env").includes("ORQ_US"), world.text("env").includes("-x7")]).toEqual([
    null,
    true,
    false,
  ])

  await motor.stop()
  await world.json("pend add loja/1 --tipo duvida qual?")
  await expect.poll(() => ntfy.taken.at(-1).message).toBe("pendencia: loja/1#P1")
  expect([world.events("motor.fim").length, nights().length]).toEqual([1, 1])
})
