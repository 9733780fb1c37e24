import { existsSync } from "node:fs"
import { expect, test } from "vitest"
import { makeWorld } from "./world.ts"

const fast = "--tick 100ms --intervalo-remoto 100ms"

test("a branch is merged once its content is in the base, however it got there, and stays merged", async () => {
  const world = makeWorld({ env: { ORQ_LIMPEZA_AUTOMATICA: "0" } })
  const { repo } = world
  await world.wave("1,2,3,4,5", "--ate merge")
  await world.motor("--onda 1")
  repo.merge("orq/loja-1", "fast-forward")
  repo.merge("orq/loja-2", "merge", { deleteBranch: true })
  repo.merge("orq/loja-3", "squash", { deleteBranch: true })
  repo.merge("orq/loja-4", "squash")
  repo.advance({ "us-4.txt": "edited after the squash" })

  await world.daemon(fast)
  await expect.poll(world.statuses).toEqual(["done", "done", "done", "done", "rev"])
  repo.advance({ "us-3.txt": null })
  repo.merge("orq/loja-5", "squash")
  await expect.poll(() => world.deliveries().map(({ estado }) => estado)).toEqual(Array(5).fill("mesclada"))
  expect(world.events("entrega.estado")).toHaveLength(5)
})

test("a squash that cannot be proved raises a condition, which a person settles", async () => {
  const world = makeWorld({ env: { ORQ_LIMPEZA_AUTOMATICA: "0" } })
  await world.wave("1,2,3", "--ate merge")
  await world.motor("--onda 1")
  world.repo.advance({ "us-1.txt": "squashed with edits" })
  world.repo.origin.git("branch", "--delete", "--force", "orq/loja-2")

  await world.daemon(fast)
  for (const key of ["loja/1", "loja/2"]) {
    await expect
      .poll(() => world.conditions(key))
      .toMatchObject([
        { motivo: "merge_nao_provado", recuperacao: expect.stringContaining(`orq entrega confirmar ${key}`) },
      ])
  }
  expect([world.statuses(), world.conditions("loja/3")]).toEqual([["rev", "rev", "rev"], []])

  expect(await world.json("entrega confirmar loja/1")).toMatchObject({ alterada: true, us: { status: "done" } })
  expect(await world.json("entrega confirmar loja/1")).toMatchObject({ alterada: false })
  expect(await world.json("entrega fechar loja/2")).toMatchObject({
    us: { status: "rev", entregas: [{ estado: "fechada" }] },
  })
  expect(await world.fails("entrega fechar loja/1")).toMatchObject({ code: "transicao_invalida" })
  await expect.poll(() => world.conditions("loja/1")).toEqual([])
})

test("a person's merge leads to the cleanup, and the wave closes", async () => {
  const world = makeWorld()
  await world.motor("--issues 1")
  await world.with({ ORQ_DOCKER_BIN: "/bin/true" }).daemon(fast)
  world.repo.merge("orq/loja-1", "squash")
  await expect.poll(() => world.events("onda.encerrar")).toHaveLength(1)
  expect([existsSync(world.worktree(1).path), world.remoteBranches()]).toEqual([false, ["main"]])
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: [] })
  expect(world.sql("SELECT id FROM onda")).toHaveLength(1)
})

test("orq atualizar sees a branch's merge with no daemon", async () => {
  const world = makeWorld()
  await world.wave("1", "--ate merge")
  await world.motor("--onda 1")
  world.repo.merge("orq/loja-1", "merge")
  await world.json("atualizar --fonte mr")
  expect([world.statuses(), world.deliveries()]).toMatchObject([["done"], [{ estado: "mesclada" }]])
})
