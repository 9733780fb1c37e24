import { spawn } from "node:child_process"
import { existsSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, onTestFinished, test } from "vitest"
import { startForge } from "../support/forge/index.ts"
import { started } from "../support/orq.ts"
import { hostAt, isRunning, makeLinearWorld, makeWorld, sh, type World, works } from "./world.ts"

/** Shell that SIGKILLs the motor the first time that it passes the point named in `~/kill-at`. */
const point = (name: string) =>
  `if [ "$(cat "$HOME/kill-at" 2>/dev/null)" = "${name}" ]; then rm "$HOME/kill-at"; kill -9 "$(cat "$HOME/state/motor.lock")"; fi`

const around = (name: string, script: string) =>
  `${point(`before ${name}`)}\n${script}\nstatus=$?\n${point(`after ${name}`)}\nexit $status`

/** Each turn leaves an uncommitted line, and notes any earlier agent that is still running. */
const editing = `
for pid in $(cat "$HOME/pids" 2>/dev/null); do grep -qs ') [^Z] ' /proc/$pid/stat && echo $pid >> "$HOME/overlaps"; done
echo $$ >> "$HOME/pids"
echo edit >> edits.txt
grep -qs 'during agent' "$HOME/kill-at" && { trap '' PIPE; ${point("during agent")}; sleep 600; }
true`

async function fullWorld() {
  const forge = await started(startForge())
  forge.putProject("https://github.com/acme/app")
  const world = await makeLinearWorld({
    agent: around("agent", editing),
    project: { entrega: "pr", preparar: sh(around("preparar", "true")), verificar: sh(around("verificar", "true")) },
    env: forge.env,
  })
  hostAt(world, "git@github.com:acme/app.git")
  world.linear.put("DEV-1")
  const wrap = (name: string, script: string) => {
    writeFileSync(world.file(name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
    return world.file(name)
  }
  const orq = world.with({
    ORQ_GIT_BIN: wrap("git", `verb=$3; [ "$3" = -c ] && verb=$5\n${around("$verb", 'git "$@"')}`),
    ORQ_GH_BIN: wrap(
      "gh",
      `case "$*" in *POST*) verb=create;; *) verb=find;; esac\n${around("$verb", `'${forge.env.ORQ_GH_BIN}' "$@"`)}`,
    ),
  })

  async function expectOneDeliveryAfterRestart() {
    const { exit, stdout } = await orq.run("motor run --issues DEV-1")
    expect(exit, stdout).toBe(0)
    const head = world.repo.origin.tip("orq/dev-1")
    expect(world.text("overlaps")).toBe("")
    expect(world.remoteBranches()).toEqual(["main", "orq/dev-1"])
    expect(world.repo.origin.git("show", `${head}:edits.txt`).split("\n")).toHaveLength(
      world.text("pids").trim().split("\n").length,
    )
    expect(world.repo.origin.git("rev-list", "--count", `main..${head}`)).toBe("1")
    expect(forge.list()).toHaveLength(1)
    expect(JSON.parse(world.text("work/dev/TG-1/recursos.json")).aprovados).toEqual({ [forge.list()[0].url]: head })
    expect(world.linear.get("DEV-1")).toMatchObject({ state: "In Review", comments: { length: 2 } })
    expect([world.statuses(), world.claims(), world.questions()]).toEqual([["done"], [], []])
  }
  return { world, orq, expectOneDeliveryAfterRestart }
}

describe("killed, and started again", () => {
  const steps = ["fetch", "worktree", "preparar", "agent", "verificar", "commit", "push", "create"]

  // Each list has one kill inside the agent, whose turn has to run again. No other kill costs a turn.
  test.each([
    ["before each step", steps.map((step) => `before ${step}`)],
    ["after each step", steps.map((step) => `after ${step}`)],
    ["during the turn", ["during agent"]],
  ])("%s", { timeout: 240_000 }, async (_, points) => {
    const { world, orq, expectOneDeliveryAfterRestart } = await fullWorld()
    for (const name of points) {
      writeFileSync(world.file("kill-at"), name)
      expect((await orq.run("motor run --issues DEV-1")).signal, name).toBe("SIGKILL")
    }
    await expectOneDeliveryAfterRestart()
    expect(world.text("pids").trim().split("\n")).toHaveLength(2)
  })

  test.each(["assignment", "signature", "review", "last comment"].map((name, index) => [name, index + 1]))(
    "after the tracker's %s",
    async (_, count) => {
      const { world, orq, expectOneDeliveryAfterRestart } = await fullWorld()
      const { child, ended } = orq.start("motor run --issues DEV-1")
      let seen = 0
      world.linear.onMutation(() => ++seen === count && child.kill("SIGKILL"))
      expect((await ended).signal).toBe("SIGKILL")
      await expectOneDeliveryAfterRestart()
    },
  )

  test("with git itself killed in mid-checkout, the missing files are not delivered as deletions", async () => {
    const world = makeWorld()
    const { path } = world.repo.addWorktree("orq/loja-1", world.worktree(1).path)
    writeFileSync(join(world.repo.path, ".git/worktrees/TG-1/locked"), "initializing\n")
    rmSync(join(path, "README.md"))
    await world.motor("--issues 1")
    expect(world.repo.origin.git("diff", "--name-status", "main", "orq/loja-1")).toBe("A\tus-1.txt")
  })

  test("with the agent's git killed, its lock does not hold the story", async () => {
    const world = makeWorld({ agent: 'touch "$(git rev-parse --git-dir)/index.lock"; kill -9 $PPID' })
    await world.run("motor run --issues 1")
    world.setAgent(works)
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
  })

  test("a review that reached its verdict is heard, and not paid for again", async () => {
    const findings = `echo '{"estado":"bloqueado","motivo":"Falta um teste."}' > "$ORQ_VEREDITO"`
    const reviewer = `echo review >> "$HOME/turns"; [ -e revisor ] || { ${findings}; kill -9 $PPID; }`
    const world = makeWorld({
      agent: 'echo $ORQ_CAUSA >> "$HOME/turns"; touch $ORQ_CAUSA',
      project: { revisor: { tipo: "comando", argv: sh(reviewer) } },
    })
    await world.run("motor run --issues 1")
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(world.text("turns")).toBe("inicial\nreview\nrevisor\nreview\n")
  })

  test("a process that has since got the agent's pid is left alone", async () => {
    const world = makeWorld({ agent: "kill -9 $PPID" })
    await world.run("motor run --issues 1")
    const bystander = spawn("sleep", ["600"], { detached: true, stdio: "ignore" })
    onTestFinished(() => void bystander.kill())
    world.sql("UPDATE ext_reivindicacao SET grupo = json_set(grupo, '$.pid', ?)", BigInt(bystander.pid ?? 0))
    world.setAgent(works)
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(isRunning(String(bystander.pid))).toBe(true)
  })
})

describe("the agent's whole group ends", () => {
  const stubborn = `${works}; sh -c 'trap "" TERM; echo $$ > "$HOME/child"; exec sleep 600' & wait`
  const childOf = async (world: World) => {
    await expect.poll(() => isRunning(world.text("child"))).toBe(true)
    return world.text("child")
  }

  test("on `motor parar`, which leaves the story waiting and its edits in place", async () => {
    const world = makeWorld({ agent: stubborn })
    const running = world.start("motor run --issues 1 2")
    const child = await childOf(world)
    expect(await world.fails("motor run --once")).toMatchObject({ exit: 4, code: "motor_ativo" })
    expect(await world.json("motor status")).toMatchObject({
      ativo: true,
      modo: "A",
      reivindicacoes: [{ us: "loja/1", passo: "agente", viva: true }],
    })

    expect((await world.run("explicar loja/1")).stdout).toContain("o motor está no passo agente")

    expect(await world.json("motor parar")).toEqual({ parado: true, pid: running.child.pid })
    expect([isRunning(child), world.conditions("loja/1")]).toEqual([false, []])
    const { exit, stdout } = await running.ended
    expect(exit).toBe(1)
    expect(JSON.parse(stdout).motivos_das_puladas).toEqual([
      { us: "loja/1", motivo: "foi interrompida" },
      { us: "loja/2", motivo: "não foi tentada" },
    ])
    expect([world.statuses(), world.claims(), world.questions()]).toEqual([["wait", "wait"], [], []])
    expect(existsSync(join(world.worktree(1).path, "us-1.txt"))).toBe(true)
    expect(await world.json("motor parar")).toEqual({ parado: false, pid: null })
  })

  test("at the time limit", async () => {
    const world = makeWorld({
      agent: stubborn,
      project: { agente: { tipo: "comando", argv: ["~/agent.sh"], limite: "5s" } },
    })
    expect(await world.motor("--issues 1")).toMatchObject({
      exit: 1,
      falhas: [{ motivo: "agente passou do limite de 5s" }],
    })
    expect(world.text("child")).not.toBe("")
    expect(isRunning(world.text("child"))).toBe(false)
  })

  test("when the agent exits and leaves something behind", async () => {
    const world = makeWorld({ agent: `${works}; sleep 600 & echo $! > "$HOME/child"` })
    expect(await world.motor("--issues 1")).toMatchObject({ exit: 0 })
    expect(isRunning(world.text("child"))).toBe(false)
  })
})
