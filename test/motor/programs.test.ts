import { spawn } from "node:child_process"
import { existsSync, mkdirSync, readFileSync, truncateSync, utimesSync, writeFileSync } from "node:fs"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import { describe, expect, onTestFinished, test, vi } from "vitest"
import { identify, Liveness } from "../../src/system/liveness.ts"
import { olderPart, storyLogFile } from "../../src/system/story-log.ts"
import { makeTurnWorld, story } from "./turn-world.ts"
import { isRunning, makeWorld } from "./world.ts"

const soon = (assertion: () => unknown) => vi.waitFor(assertion, { timeout: 30_000, interval: 50 })

/** Starts six children, each out of reach in another way, and waits until all have written their pids. */
const escapes = `
  child='echo $$ >> '"$HOME"'/pids; exec sleep 600'
  : > "$HOME/pids"
  setsid sh -c "$child" &
  nohup sh -c "$child" >/dev/null 2>&1 &
  bash -c 'set -m; sh -c "$0" &' "$child"
  (cd /; env -i setsid -f /bin/sh -c "$child" </dev/null >/dev/null 2>&1)
  (ulimit -S -m unlimited; setsid -f /bin/sh -c "$child" </dev/null >/dev/null 2>&1)
  env -i setsid sh -c "ulimit -S -m unlimited; $child" &
  until [ "$(wc -l < "$HOME/pids")" -ge 6 ]; do sleep 0.02; done`

const pidsIn = (text: string) => text.split("\n").filter(Boolean)

function startBystander(cwd: string, env = {}) {
  const child = spawn("/bin/sleep", ["600"], { cwd, env, detached: true, stdio: "ignore" })
  onTestFinished(() => void child.kill())
  return Number(child.pid)
}

describe("no process outlives its program", () => {
  // A child that removed both marks is the program's only for as long as its parent lives.
  const marked = escapes.replace('"ulimit -S -m unlimited; ', '"')

  test("at its exit, while a later process in the same folder is left alone", async () => {
    const world = makeTurnWorld()
    const running = world.command(`${marked}; until [ -e ~/go ]; do sleep 0.02; done`, { env: { ORQ_US: "loja/1" } })
    await soon(() => expect(pidsIn(world.text("pids"))).toHaveLength(6))
    const bystander = startBystander(world.worktree, { ORQ_US: "loja/1" })
    writeFileSync(world.file("go"), "")
    expect((await running).ok).toBe(true)
    expect(pidsIn(world.text("pids")).filter(isRunning)).toEqual([])
    expect(isRunning(String(bystander))).toBe(true)
  })

  test("at its limit", async () => {
    const world = makeTurnWorld()
    const run = await world.command(`${escapes}; sleep 600`, { limit: Duration.seconds(3) })
    expect(run).toMatchObject({ ok: false, timedOut: true })
    expect(pidsIn(world.text("pids")).map(isRunning)).toEqual(Array(6).fill(false))
  })

  test("at its limit, after the motor was killed", async () => {
    const world = makeWorld({ project: { agente: { tipo: "comando", argv: ["~/agent.sh"], limite: "3s" } } })
    world.setAgent(`${marked}; echo $$ >> "$HOME/pids"; kill -9 $PPID; exec sleep 600`)
    await world.wave("1")
    await world.run("motor run --onda 1")
    expect(pidsIn(world.text("pids"))).toHaveLength(7)
    await soon(() => expect(pidsIn(world.text("pids")).filter(isRunning)).toEqual([]))
  })

  test("a record without a mark, as 1.0.0 stored it, ends its own process and none that reuses the pid", async () => {
    const { isGroupAlive, endGroup } = Effect.runSync(Liveness)
    const leader = identify(startBystander("/"))
    const earlier = { ...leader, start: leader.start?.replace(/:\d+$/, ":1") ?? null }
    await Effect.runPromise(endGroup(earlier))
    expect([earlier, leader].map((id) => Effect.runSync(isGroupAlive(id)))).toEqual([false, true])
    await Effect.runPromise(endGroup(leader))
    expect(isRunning(String(leader.pid))).toBe(false)
  })
})

test("a program does not inherit the motor's pane", async () => {
  const world = makeTurnWorld({ HERDR_PANE_ID: "w1:p1", HERDR_TAB_ID: "t", HERDR_WORKSPACE_ID: "w1", ORQ_COORD: "a" })
  const { evidence } = await world.command("env | cut -d= -f1")
  expect(evidence).toContain("ORQ_VEREDITO")
  expect(evidence).not.toMatch(/HERDR_\w+_ID|ORQ_COORD/)
})

describe("the story's log", () => {
  test("the evidence is the end of the output, and no secret is in it, the cause, the action or the log", async () => {
    const secret = "s3cr3t-of-twenty-chars"
    const world = makeTurnWorld({ DEPLOY_TOKEN: secret })
    const actions: string[] = []
    const run = await world.command(
      `echo "usa $DEPLOY_TOKEN"; until [ -e ~/heard ]; do sleep 0.02; done
       seq 5000; printf 'Error: \\033[31m%s\\n' "$DEPLOY_TOKEN"; exit 1`,
      { onAction: (action) => Effect.sync(() => writeFileSync(world.file("heard"), String(actions.push(action)))) },
    )
    expect(actions[0]).toBe("usa [segredo]")
    expect(run.evidence).toMatch(/^\[…\]\n3\d{3}\n.*\n5000\nError: \[segredo\]$/s)
    expect(run.cause).toMatch(/^verificar saiu com 1: .*Error: \[segredo\]$/)
    expect(world.log()).not.toContain(secret)
  })

  test("keeps its end when it is full, and a new one removes those that expired", async () => {
    const world = makeTurnWorld()
    const file = storyLogFile(world.file("state"), story)
    const [expired, recent] = [2, 3].map((ref) => storyLogFile(world.file("state"), { ...story, ref })) as [
      string,
      string,
    ]
    mkdirSync(world.file("state/logs/loja"), { recursive: true })
    for (const path of [expired, recent]) writeFileSync(path, "x\n")
    utimesSync(expired, 0, 0)
    await world.command("echo primeiro")
    expect([expired, recent].map(existsSync)).toEqual([false, true])

    truncateSync(file, 16 * 1024 * 1024 - 200)
    await world.command("seq 100; echo o erro final")
    expect(world.log()).toMatch(/^\d.*o erro final\n/s)
    expect(readFileSync(olderPart(file), "utf8").slice(0, 200)).toContain("primeiro")
  })

  test("`motor log` reads what 1.0.0 left, then the older part, then the current one", async () => {
    const world = makeWorld()
    await world.wave("1")
    const file = storyLogFile(world.file("state"), story)
    for (const folder of ["work/loja/TG-1", "state/logs/loja"]) mkdirSync(world.file(folder), { recursive: true })
    writeFileSync(world.file("work/loja/TG-1/agente.log"), "zero\num\n")
    writeFileSync(olderPart(file), "dois\n")
    writeFileSync(file, "três\n")
    expect((await world.run("motor log loja/1 --linhas 3")).stdout).toBe("um\ndois\ntrês\n")
  })
})

test("a hook gets the user's locale", async () => {
  const world = makeWorld({ env: { LC_ALL: "C.UTF-8" } })
  mkdirSync(`${world.repo.path}/.git/hooks`, { recursive: true })
  writeFileSync(`${world.repo.path}/.git/hooks/pre-commit`, '#!/bin/sh\necho "$LC_ALL" > "$HOME/locale"\n', {
    mode: 0o755,
  })
  await world.wave("1")
  await world.motor("--onda 1")
  expect(world.text("locale")).toBe("C.UTF-8\n")
})
