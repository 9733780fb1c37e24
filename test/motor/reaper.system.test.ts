import { existsSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeLinearWorld, makeWorld, type World, works } from "./world.ts"

const crashes = `${works}; kill -9 $PPID`

function passTime({ sql }: World, minutes: number) {
  const earlier = (column: string) => `${column} = strftime('%Y-%m-%dT%H:%M:%SZ', ${column}, '-${minutes} minutes')`
  sql(`UPDATE ext_reivindicacao SET ${earlier("sinal_em")}, ${earlier("avisada_em")}`)
  sql(`UPDATE us SET ${earlier("atualizado_em")}`)
}

const untouched = { avisadas: [], liberadas: [] }

test("a silent claim is warned about after 2 h, and released only 2 h after that, with its work kept", async () => {
  const world = await makeLinearWorld({ agent: crashes })
  world.linear.put("DEV-1")
  await world.run("motor run --issues DEV-1")
  passTime(world, 110)
  expect(await world.json("motor vigia")).toMatchObject(untouched)

  passTime(world, 3000)
  expect(await world.json("motor vigia --dry-run")).toMatchObject({ dry_run: true, avisadas: ["dev/1"] })
  expect([world.events("vigia.aviso"), world.linear.get("DEV-1").comments.length]).toEqual([[], 1])
  expect(await world.json("motor vigia")).toMatchObject({ avisadas: ["dev/1"], liberadas: [] })
  expect(world.linear.get("DEV-1").comments[1]).toContain("sem sinal de vida")
  expect(world.conditions("dev/1")).toMatchObject([{ motivo: "sem_sinal" }])
  passTime(world, 110)
  expect(await world.json("motor vigia")).toMatchObject(untouched)

  passTime(world, 10)
  await world.daemon()
  await expect.poll(world.claims).toEqual([])
  expect(world.linear.get("DEV-1")).toMatchObject({ assignee: null, state: "Todo", comments: { length: 3 } })
  expect([world.statuses(), world.conditions("dev/1"), world.events("vigia.liberar").length]).toEqual([["wait"], [], 1])
  expect(existsSync(join(world.worktree(1).path, "us-1.txt"))).toBe(true)
})

test("it never takes a live process's claim, an open MR's or a person's", async () => {
  const world = await makeLinearWorld({ agent: crashes })
  for (const ref of [1, 2, 3, 4]) world.linear.put(`DEV-${ref}`)
  for (const ref of [1, 2, 3]) await world.run(`motor run --issues ${ref}`)
  await world.json("mr add dev/1 https://github.com/acme/app/pull/1")
  await world.json("us status dev/2 exec --pane w1:p1")
  world.linear.put("DEV-3", { assignee: "ana" })
  // This agent outlives its motor, until the test's folder is removed.
  world.setAgent('kill -9 $PPID; while [ -e "$HOME/agent.sh" ]; do sleep 0.2; done')
  await world.run("motor run --issues 4")
  passTime(world, 3000)

  const report = await world.json("motor vigia")
  expect(report).toMatchObject(untouched)
  expect(report.mantidas.map(({ motivo }) => motivo)).toEqual([
    "tem uma entrega aberta",
    "está com uma pessoa",
    "está com uma pessoa no tracker",
    "o processo está vivo",
  ])
})

test("it releases at most five in a pass, and a sign of life voids a warning", async () => {
  const world = makeWorld({ agent: crashes })
  await world.wave("1,2,3,4,5,6,7")
  await world.run("motor run --issues 1")
  world.sql(`INSERT INTO ext_reivindicacao (projeto, ref, dono, processo, passo, desde, sinal_em)
    SELECT us.projeto, us.ref, dono, processo, passo, desde, sinal_em FROM us, ext_reivindicacao WHERE us.ref > 1`)
  passTime(world, 121)
  expect((await world.json("motor vigia")).avisadas).toHaveLength(7)
  passTime(world, 5)
  await world.json("us status loja/1 exec --rodada 2")
  passTime(world, 121)
  expect(await world.json("motor vigia")).toMatchObject({ avisadas: ["loja/1"], liberadas: { length: 5 } })
  expect((await world.json("motor vigia")).liberadas).toHaveLength(1)
})

test("an outage ends the pass, and a warning that was not given does not count", async () => {
  const world = await makeLinearWorld({ agent: crashes })
  for (const ref of [1, 2]) {
    world.linear.put(`DEV-${ref}`)
    await world.run(`motor run --issues ${ref}`)
  }
  passTime(world, 121)
  world.linear.fail("down")
  world.linear.requests.length = 0
  expect(await world.fails("motor vigia")).toMatchObject({ exit: 3, cause: expect.stringContaining("HTTP 502") })
  expect(world.linear.requests).toHaveLength(1)
  expect(world.claims()).toMatchObject([{ avisada_em: null }, { avisada_em: null }])
})
