import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeWorld, works } from "../motor/world.ts"
import { waitsFor } from "../night/world.ts"
import { onSocket } from "./http.ts"

test("a mode A night shows as under way in the report, is switched off from its page, and takes a request once", async () => {
  const world = makeWorld({ agent: `${works}; echo sim > "$HOME/working"; ${waitsFor("never")}` })
  const running = world.start("motor run --issues 1 2 --acompanhar")
  const { web } = await onSocket(world)
  await expect.poll(() => world.text("working")).not.toBe("")

  await expect.poll(async () => (await web("/relatorio")).text).toMatch(/id="em-curso".*loja\/1.*agente trabalhando/s)
  expect((await world.json("relatorio")).aguardando[0].motivo).toMatch(/^o motor está no passo agente/)

  const [, action = ""] = /<form [^>]*action="(\/motor\/\w+)"/.exec((await web("/motor")).text) ?? []
  expect(await web(action, { form: {} })).toMatchObject({ status: 303, headers: { location: "/motor" } })
  await running.ended
  expect([world.statuses(), world.claims()]).toEqual([["wait", "wait"], []])
  expect(existsSync(join(world.worktree(1).path, "us-1.txt"))).toBe(true)
  expect(await web.status(action, { form: {} })).toBe(303)

  for (const texto of ["mais", "mais", "menos"]) {
    expect(await web.status("/p/loja/1/refazer", { form: { texto } })).toBe(303)
  }
  const requests = world.sql("SELECT texto FROM ext_causa WHERE causa = 'pedido' ORDER BY id")
  expect(requests).toEqual([{ texto: "mais" }, { texto: "menos" }])
})
