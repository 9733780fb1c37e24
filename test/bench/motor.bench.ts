import { execFile } from "node:child_process"
import { promisify } from "node:util"
import { expect, test } from "vitest"
import { makeWorld } from "../motor/world.ts"
import { idleCost, interleaved, report } from "./measure.ts"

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
