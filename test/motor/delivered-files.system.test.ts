import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { makeWorld, sh, type World, works } from "./world.ts"

/** Every path that any pushed commit of the story touches. */
const pushedPaths = ({ repo }: World) =>
  [...new Set(repo.origin.git("log", "--format=", "--name-only", "main..orq/loja-1").split("\n"))].sort()

test("what preparar and verificar changed is not delivered, even if the agent committed it, and is not lost", async () => {
  const world = makeWorld({
    agent: `[ -L node_modules ] && [ -e .env.local ] && sed -i 's/^last/agent/' lock.txt; ${works}; git add -A; git commit -qm all`,
    project: {
      preparar: sh(
        "ln -sfn ~/modules node_modules; echo A=1 > .env.local; sed -i 's/^first/tool/' lock.txt; rm -f old.txt",
      ),
      verificar: sh("echo report > report.xml; echo stamped >> us-1.txt"),
    },
  })
  world.repo.advance({ "lock.txt": `first\n${"same\n".repeat(9)}last\n`, "old.txt": "old" })
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })

  expect(pushedPaths(world)).toEqual(["lock.txt", "us-1.txt"])
  expect(world.repo.origin.git("show", "orq/loja-1:lock.txt")).toMatch(/^first\n[\s\S]*\nagent$/)
  expect(world.repo.origin.git("show", "orq/loja-1:us-1.txt")).toBe("loja/1")
  expect(world.worktree(1).git("status", "--porcelain")).toBe("")
  const setAside = readdirSync(world.file("tmp"), { recursive: true }).join()
  expect(setAside).toMatch(/report\.xml/)
})

test("a report is not delivered when the agent ran verificar first, and a new file that it formats is", async () => {
  const check = "echo passed > report.xml; [ ! -e new.txt ] || sed -i s/a/a/ new.txt"
  const world = makeWorld({
    agent: `echo a > new.txt; ${check}; git add -A; git commit -qm all`,
    project: { verificar: sh(check) },
  })
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  expect(pushedPaths(world)).toEqual(["new.txt"])
})

test("a question that the agent left just before the motor died is asked, and no turn runs unanswered", async () => {
  const verdict = `echo '{"estado":"bloqueado","motivo":"qual banco?"}' > "$ORQ_VEREDITO"`
  const world = makeWorld({ agent: `${verdict}; kill -9 "$(cat "$HOME/state/motor.lock")"` })
  await world.run("motor run --issues 1")
  await expect.poll(async () => (await world.json("motor status")).reivindicacoes[0].viva).toBe(false)
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 1 })
  expect([world.agentRuns().length, world.questions(), world.statuses()]).toMatchObject([
    1,
    [{ texto: "qual banco?" }],
    ["wait"],
  ])
})

test("what a verificar that was killed had written is not taken for the agent's", async () => {
  const crash = '[ -e "$HOME/once" ] || { touch "$HOME/once" half-written; kill -9 "$(cat "$HOME/state/motor.lock")"; }'
  const world = makeWorld({ project: { verificar: sh(crash) } })
  await world.run("motor run --issues 1")
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  expect([pushedPaths(world), world.agentRuns()]).toEqual([["us-1.txt"], ["loja/1"]])
})

test("a refused path is named, and once it is taken out or let through no turn is paid and no commit has it", async () => {
  const world = makeWorld({
    agent: `${works}; echo A=1 > .env.local; echo B=1 > .env.production; echo A= > .env.example; git add -A; git commit -qm all`,
  })
  expect(await world.motor("--issues 1")).toMatchObject({
    exit: 1,
    falhas: [{ motivo: expect.stringContaining(".env.local") }],
  })
  expect(world.remoteBranches()).toEqual(["main"])

  rmSync(join(world.worktree(1).path, ".env.local"))
  world.configure({ permitir: [".env.production"] })
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0, entregues: ["loja/1"] })
  expect(pushedPaths(world)).toEqual([".env.example", ".env.production", "us-1.txt"])
  expect([world.agentRuns().length, world.questions()]).toMatchObject([1, [{ aberta: 0 }]])
})

test("an answer about a refused path goes to the agent", async () => {
  const world = makeWorld({ agent: `${works}; if grep -q apague; then rm .env.local; else echo A=1 > .env.local; fi` })
  await world.motor("--issues 1")
  await world.json("pend resolver loja/1#P1 --resposta apague")
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  expect([pushedPaths(world), existsSync(join(world.worktree(1).path, ".env.local"))]).toEqual([["us-1.txt"], false])
})

test("a turn that left its verdict just before the motor died is not paid for again", async () => {
  const verdict = `echo '{"estado":"concluido","titulo":"feat: x","custo_usd":0.5}' > "$ORQ_VEREDITO"`
  const world = makeWorld({
    agent: `${works}; ${verdict}; echo $$ > "$HOME/pid"; kill -9 "$(cat "$HOME/state/motor.lock")"`,
  })
  await world.run("motor run --issues 1")
  await expect.poll(async () => (await world.json("motor status")).reivindicacoes[0].viva).toBe(false)
  expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  expect([world.agentRuns().length, (await world.json("snapshot")).motor.us[0].custo_usd]).toEqual([1, 0.5])
})
