import "./system-calls.ts"
import { cpSync, existsSync, rmSync } from "node:fs"
import { join } from "node:path"
import { setImmediate } from "node:timers/promises"
import { vi } from "vitest"
import { actionsIn } from "./actions.ts"
import { Checker } from "./checker.ts"
import { converge } from "./convergence.ts"
import { Dice } from "./dice.ts"
import { describeStep, type History, historyOf } from "./history.ts"
import { startCommand } from "./programs.ts"
import { scratch } from "./scratch.ts"
import { coordinatorPane } from "./world/herdr.ts"
import { makeTemplate } from "./world/repository.ts"
import { World } from "./world/world.ts"

const template = join(scratch, "template")
const home = join(scratch, "home")

/** A migrated database with its coordinators, and a repository. */
async function prepareTemplate() {
  const world = new World(template)
  makeTemplate(template)
  for (const words of [`ana --projeto loja --pane ${coordinatorPane}`, "motor --projeto lib", "motor --projeto api"]) {
    startCommand(world, `coord registrar ${words}`)
    await world.kernel.run(1000)
  }
}

/** Plays one history to its end, or to the first rule that it breaks. */
export async function simulate({ seed, kind, steps }: History) {
  // The test runner's own messages wait for the event loop, which a history seldom gives back.
  await setImmediate()
  // The timers that orq sets outside Effect's clock only repeat hints, and would do so at unseeded moments.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] })
  if (!existsSync(template)) await prepareTemplate()
  cpSync(join(template, "state"), join(home, "state"), { recursive: true })
  const world = new World(home, kind === "desk" ? undefined : template)
  const checker = new Checker(world)
  const actions = actionsIn(world, checker)
  const { kernel } = world
  try {
    for (const step of steps) {
      if (kernel.failure) break
      const [name, ...args] = step.action
      kernel.dice = new Dice(seed, step.id + 1)
      kernel.log(`> ${describeStep(step)}`)
      await actions[name](...args)
      if (step.pause > 0) await kernel.run(step.pause)
      checker.afterStep()
    }
    if (!kernel.failure) await converge(world, checker, actions, kind === "night")
    return { failure: kernel.failure, counts: kernel.counts, trace: kernel.trace.join("\n").replaceAll(home, "~") }
  } finally {
    kernel.shutDown()
    checker.database.close()
    vi.useRealTimers()
    rmSync(home, { recursive: true, force: true })
  }
}

const ruleOf = (failure: string | undefined) => failure?.split(":")[0]

/** Leaves out ever shorter runs of steps, for as long as the same rule still breaks. */
async function shrink(history: History, failure: string) {
  let { steps } = history
  for (let size = Math.ceil(steps.length / 2); size > 0; size = Math.floor(size / 2)) {
    for (let end = steps.length; end > 0; end -= size) {
      const fewer = [...steps.slice(0, Math.max(0, end - size)), ...steps.slice(end)]
      if (ruleOf((await simulate({ ...history, steps: fewer })).failure) === ruleOf(failure)) steps = fewer
    }
  }
  return { ...history, steps }
}

/** Plays the seed's history, and gives what happened in it. A failure is thrown with its shrunk history. */
export async function checkSeed(seed: number) {
  const history = historyOf(seed)
  const { failure, counts } = await simulate(history)
  if (failure === undefined) return counts
  const shrunk = await shrink(history, failure)
  const replay = await simulate(shrunk)
  throw new Error(
    [
      `Seed ${seed}: ${replay.failure ?? failure}`,
      `Replay it with: ORQ_SEED=${seed} ORQ_SEEDS=1 npm run test:soak -- simulation`,
      `\nShrunk from ${history.steps.length} steps to ${shrunk.steps.length}:`,
      ...shrunk.steps.map((step) => `  ${describeStep(step)}`),
      "\nWhat happened last:",
      ...replay.trace.split("\n").slice(-80),
    ].join("\n"),
  )
}
