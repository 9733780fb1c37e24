import { execFile } from "node:child_process"
import { setTimeout as sleep } from "node:timers/promises"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { isRunning, makeWorld, works } from "../motor/world.ts"
import { makeNight, waveOfEight } from "../night/world.ts"
import { idleCost, interleaved, report, usageOf } from "./measure.ts"

const run = promisify(execFile)
const stories = 20
const rounds = 5

/** What a person's script would run for each story, with the same agent. */
const bareCycles = `set -e
for ref in "$@"; do
  tree="$HOME/bare/$ref"
  git -C "$HOME/app" fetch -q origin main
  git -C "$HOME/app" worktree add -q --no-track -b "bare/$ref" "$tree" origin/main
  (cd "$tree" && ORQ_US="loja/$ref" "$HOME/agent.sh")
  git -C "$tree" add -A
  git -C "$tree" commit -qm "loja/$ref"
  git -C "$tree" push -q origin "HEAD:refs/heads/bare/$ref"
done`

test.each([1, 500])("a cycle against the bare git commands, in a repository of %i files", async (files) => {
  const world = makeWorld()
  world.repo.advance(
    Object.fromEntries(
      Array.from({ length: files }, (_, index) => [`src/${index % 20}/${index}.txt`, `${index}\n`.repeat(500)]),
    ),
  )
  const refs = (round: number) => Array.from({ length: stories }, (_, index) => String(round * stories + index + 1))
  const { bare, motor, startUp } = await interleaved(
    {
      bare: (round) => run("/bin/sh", ["-c", bareCycles, "sh", ...refs(round)], { env: world.env }),
      motor: async (round) => expect((await world.motor("--issues", refs(round))).entregues).toHaveLength(stories),
      startUp: () => world.motor("--once"),
    },
    rounds,
  )
  const [bareCycle, cycle] = [bare / stories, (motor - startUp) / stories]
  report(`bare git cycle, ${files} files`, bareCycle, " ms")
  report(`motor cycle, ${files} files`, cycle, " ms")
  report(`whole cycle / bare git, ${files} files`, cycle / bareCycle, "x", 2)
  report(`orq's own cost per cycle / bare git, ${files} files`, (cycle - bareCycle) / bareCycle, "x", 2)
})

test("mode B with nothing to do", async () => {
  const idle = async (enabled: boolean) => {
    const world = makeWorld()
    await world.wave("1,2,3,4,5", "--ate merge --depende 2:1")
    await world.motor("--onda 1")
    if (enabled) await world.json("motor ligar")
    const { child } = world.start("motor run")
    await expect.poll(() => world.text("state/motor.log")).toMatch(/desligado|sem US liberada/)
    const { percentOfCore } = await idleCost(child.pid)
    report(`idle mode B, ${enabled ? "on and awaiting merges" : "off"}`, percentOfCore, "% of a core", 1)
  }
  await Promise.all([idle(false), idle(true)])
})

const turnSeconds = 5

/** Seconds from the command to its exit, and the most that the motor's own process used. */
async function night(parallel: number, stories: string, flags = "") {
  const world = makeWorld({ agent: `sleep ${turnSeconds}; ${works}`, project: { paralelo: parallel } })
  await world.wave(stories, flags)
  const start = performance.now()
  const { child, ended } = world.start("motor run --onda 1")
  const used = { mebibytes: 0, cpuSeconds: 0 }
  const sampling = setInterval(() => {
    if (!isRunning(String(child.pid))) return
    const { mebibytes, cpuSeconds } = usageOf(child.pid)
    Object.assign(used, { mebibytes: Math.max(used.mebibytes, mebibytes || 0), cpuSeconds })
  }, 200)
  const { stdout } = await ended
  clearInterval(sampling)
  expect(JSON.parse(stdout).entregues).toHaveLength(stories.split(",").length)
  return { ...used, seconds: (performance.now() - start) / 1000 }
}

const numbered = (count: number) => Array.from({ length: count }, (_, index) => index + 1).join()

test("the wave of eight at paralelo 4", async () => {
  const { seconds } = await night(4, ...waveOfEight)
  report("wave of eight / its critical path of three turns", seconds / (3 * turnSeconds), "x", 1.25)
})

test("64 independent stories at paralelo 16", async () => {
  const { seconds, mebibytes, cpuSeconds } = await night(16, numbered(64))
  report("64 stories / the ideal of four turns", seconds / (4 * turnSeconds), "x", 1.5)
  report("the motor's memory, at most", mebibytes, " MiB", 200)
  report("the motor's own processor time", cpuSeconds, " s")
})

test.each(["github", "gitlab"] as const)("following 24 quiet MRs on %s, against the daemon alone", async (forge) => {
  const callsWhileQuiet = async (command: string) => {
    const world = await makeNight({ forge })
    await world.wave(numbered(24))
    await world.motor("--onda 1")
    world.start(command)
    await sleep(10_000)
    const before = world.forge.calls().length
    await sleep(150_000)
    return world.forge.calls().length - before
  }
  const [polling = 0, following = 0] = await Promise.all(
    ["daemon", "motor run --onda 1 --acompanhar"].map(callsWhileQuiet),
  )
  report(`forge calls in 150 s while following, ${forge}`, following, "", polling)
})
