import type { Browser, BrowserContextOptions } from "playwright-core"
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest"
import { withWave } from "../support/orq.ts"
import { desk, faultsOf, launch, phone, sees } from "./browser.ts"
import { makeScene } from "./scene.ts"

let browser: Browser
beforeAll(async () => {
  browser = await launch()
})
afterAll(() => browser.close())

async function open(link: string, options: BrowserContextOptions) {
  const context = await browser.newContext({ ...options, baseURL: new URL(link).origin, reducedMotion: "reduce" })
  onTestFinished(() => context.close())
  const page = await context.newPage()
  await page.goto(link)
  return page
}

const button = (name: string) => ["button", { name, exact: true }] as const

test.each([
  ["a phone, in the dark", { ...phone, colorScheme: "dark" }],
  ["a desk", desk],
] as const)("a night, from %s", { timeout: 240_000 }, async (_, options) => {
  const night = await makeScene()
  const page = await open(night.url, options)
  const errors: string[] = []
  page.on("pageerror", ({ message }) => errors.push(message))
  page.on("console", (line) => line.text().includes("Content Security Policy") && errors.push(line.text()))
  const visit = async (path: string) => {
    await page.goto(path)
    expect.soft(await faultsOf(page), path).toEqual([])
    expect(await page.content()).not.toContain(night.paneId)
  }

  await visit("/#pend-loja-3-1")
  const card = page.locator("#pend-loja-3-1")
  await card.getByLabel("Somar os dois").check()
  await card.getByRole(...button("Responder")).dblclick()
  await sees(page, "Resposta registrada")
  await page
    .locator("#us-loja-3")
    .getByText(/^!\d+ pronta/)
    .waitFor({ state: "attached", timeout: 60_000 })
  expect(night.text("brief-3")).toContain("Somar os dois")
  expect((await night.json("pend ver loja/3#P1")).historico).toHaveLength(1)

  await page.goto("/#onda-2")
  await page.getByLabel("Mensagem para portal").fill("A 216 fica para amanhã?")
  await page
    .locator("#onda-2")
    .getByRole(...button("Enviar"))
    .click()
  await sees(page, "na fila")
  await night.json("--coord portal msg responder 1", ["Fica, **sem** problema."])
  await page.locator("#msg-1 strong", { hasText: "sem" }).waitFor()

  await visit("/p/portal/215/1")
  await page.getByRole("link", { name: "plano", exact: true }).click()
  await sees(page, "A consulta")
  await page.getByLabel("Aprovar").check()
  await page.getByRole(...button("Responder")).click()
  await sees(page, "Respondida por local")
  expect((await night.json("onda ver 2")).us[0].spec.estado).toBe("aprovada")

  await visit("/p/loja/1")
  await page.getByLabel("O que o agente deve mudar").fill("Arredonde para cima")
  await page.getByRole(...button("Refazer")).click()
  await expect.poll(night.turns).toContain("1 pedido")
  await visit("/motor")
  await sees(page, "12 passaram")
  await page.getByRole(...button("Desligar o motor")).click()
  await sees(page, "O motor está desligado")
  for (const path of ["/relatorio", "/onda/1", "/pendencias", "/p/portal/215/spec"]) await visit(path)

  const link = await night.json(`spec link gerar portal/215 --para cliente --url-publica ${night.publicBase}`)
  await visit(link.url)
  await sees(page, "Critérios de aceite")
  await night.json(`spec link revogar portal/215 ${link.id}`)
  const [revoked, unknown] = [await fetch(link.url), await fetch(`${night.publicBase}/s/${"a".repeat(43)}`)]
  expect([revoked.status, await revoked.text()]).toEqual([404, await unknown.text()])
  expect(errors).toEqual([])
})

async function asked() {
  const orq = await withWave("1,2")
  await orq.json("pend add 1 --tipo duvida Qual?")
  const daemon = await orq.daemon()
  return { orq, daemon, url: (await orq.json("web")).url }
}

test("both forms work without JavaScript", async () => {
  const { orq, url } = await asked()
  const page = await open(url, { ...phone, javaScriptEnabled: false })
  await page.getByLabel("Mensagem para loja").fill("Bom dia")
  await page.getByRole(...button("Enviar")).click()
  await page.locator("#msg-1").getByText("Bom dia").waitFor()
  await page.locator("#atencao").getByLabel("Sua resposta").fill("A primeira")
  await page.getByRole(...button("Responder")).click()
  await sees(page, "Resposta registrada")
  expect(await orq.json("pend ver loja/1#P1")).toMatchObject({ resposta: "A primeira" })
})

test("a page tells the ages by itself as time passes", async () => {
  const { url } = await asked()
  const page = await open(url, phone)
  await page.clock.install()
  await page.reload()
  await page.clock.fastForward("03:00:00")
  await page.locator("#pend-loja-1-1").getByText("há 3 h").waitFor()
})

test("the rows that an update leaves out stay whole when their waves change places", async () => {
  const { orq, url } = await asked()
  const page = await open(url, desk)
  const waves = () => page.locator(".wave").evaluateAll((cards) => cards.map(({ id }) => id.slice(-1)).join(""))
  for (const [command, order] of [
    ["onda criar Dois --us 3,4", "12"],
    ["onda criar Três --us 5,6", "123"],
    ["pend add 5 --tipo duvida Qual?", "132"],
    ["pend resolver loja/1#P1", "312"],
    ["pend resolver loja/5#P1", "123"],
    ["onda encerrar 1", "23"],
  ] as const) {
    await orq.json(command)
    await expect.poll(waves).toBe(order)
    expect(await page.locator(".story:not(:has(.title)), [data-unchanged]").count(), command).toBe(0)
  }
})

test("what is typed or unfolded outlives an update, a restart, a reload and the question itself", async () => {
  const { orq, daemon, url } = await asked()
  const page = await open(url, phone)
  const box = page.locator("#pend-loja-1-1").getByLabel("Sua resposta")
  const state = async () => [await box.inputValue(), await page.locator("#us-loja-1").getAttribute("open")]
  await page.locator("#us-loja-1 > summary").click()
  await box.fill("Ainda pensando")
  await orq.json("us status 1 exec --modelo opus")
  await sees(page, "opus")
  // The update left this row out.
  expect(await page.locator("#us-loja-2").textContent()).toContain("TG-2")
  await page.keyboard.type("…")
  expect(await state()).toEqual(["Ainda pensando…", ""])

  await daemon.stop()
  await sees(page, "Sem conexão com a Central")
  await orq.daemon()
  await sees(page, "ao vivo")
  await page.reload()
  expect(await state()).toEqual(["Ainda pensando…", ""])

  // More tabs than a browser allows connections to one host.
  const tabs = await Promise.all(Array.from({ length: 6 }, () => page.context().newPage()))
  for (const tab of tabs) await tab.goto("/pendencias")
  await orq.json("pend resolver loja/1#P1")
  for (const tab of [page, ...tabs]) await tab.locator(".outdated").first().waitFor({ state: "attached" })
  expect(await box.inputValue()).toBe("Ainda pensando…")
  await page
    .locator("#pend-loja-1-1")
    .getByRole(...button("Responder"))
    .click()
  await sees(page, "já foi resolvida")
  expect(await box.inputValue()).toBe("Ainda pensando…")
  await page
    .locator("#pend-loja-1-1")
    .getByRole(...button("Dispensar"))
    .click()
  await box.waitFor({ state: "detached" })
})
