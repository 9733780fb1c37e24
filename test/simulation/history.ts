import type { Action, Resident } from "./actions.ts"
import { Dice } from "./dice.ts"
import { nightOf, unrecordedActs } from "./night.ts"
import { manualStories, motorStories } from "./world/world.ts"

export interface Step {
  /** With the seed, it decides the latencies and the order of processes, whichever other steps are left out. */
  readonly id: number
  readonly action: Action
  /** Milliseconds until the next step. At zero the two start together. */
  readonly pause: number
}

export interface History {
  readonly seed: number
  readonly kind: Kind
  readonly steps: readonly Step[]
}

/** `desk` has no repository, and so costs the least. `solo` has one story for a person or for the motor. */
export type Kind = "desk" | "solo" | "night"

const kinds = ["night", "desk", "solo", "desk"] as const

const limits = ["mr-pronta", "merge"]
const statuses = ["wait", "plan", "exec", "rev", "done"]

/** Pure chance would rarely take a story as far as its cleanup, so each follows a plot, with parts left out. */
function manualPlot({ chance, pick, between }: Dice, story: string, git: boolean): Action[] {
  const sometimes = (share: number, ...actions: Action[]) => (chance(share) ? actions : [])
  const lateWork = (): Action => ["work", story, pick(["file", "commit", "push"])]
  return [
    ["prepare", story],
    ...sometimes(0.6, ["openPane", story]),
    ...sometimes(0.1, ["recordStranger", story]),
    ["work", story, "push"],
    ["openPull", story],
    ...sometimes(0.5, ["review", story, "pronta"]),
    ...sometimes(0.1, lateWork()),
    ...sometimes(0.9, ["approve", story]),
    chance(0.85) ? ["merge", story, pick(["merge", "squash"])] : ["review", story, "fechada"],
    ...sometimes(0.3, lateWork()),
    ...sometimes(0.15, ["openPull", story]),
    ...sometimes(0.8, ["status", story, "done"]),
    // The daemon learns of the merge only after a while, and then has the most to lose by dying.
    ...sometimes(0.5, ["kill", "daemon", between(1, git ? 160 : 60)]),
    ...sometimes(0.8, ["suspendMachine", 2], ["start", "daemon"]),
  ]
}

function motorPlot({ chance, pick, between }: Dice, story: string): Action[] {
  const ending = (): Action =>
    chance(0.8) ? ["merge", story, pick(["merge", "squash"])] : ["review", story, "fechada"]
  const death = (): Action =>
    chance(0.5) ? ["kill", "motor", between(1, 130)] : ["killAt", "motor", pick(unrecordedActs)]
  const contested: Action[] = [
    ["applyWave", "motor", { [story]: [] }, pick(limits)],
    ["dispatchTogether", story],
  ]
  return [
    ...(chance(0.15) ? contested : []),
    ["run", "motor ligar"],
    ["agents", pick(["quick", "quick", "slow"])],
    ["start", "motor"],
    ...(chance(0.6) ? [death()] : []),
    story.startsWith("api/") && chance(0.25) ? ["offer", story] : ["createWave", "motor", [story], pick(limits)],
    ["wait", 3],
    ...(chance(0.4) ? [ending()] : []),
    ["start", "motor"],
    ["wait", 3],
    ending(),
    ["suspendMachine", 2],
  ]
}

type Incident = () => Action[]

/** Short runs of actions that may fall anywhere in any history. */
function incidents({ chance, pick, between }: Dice, stories: string[], residents: Resident[]): Incident[] {
  const crash: Incident = (name = pick(residents)) => [
    ["kill", name, pick([0, between(1, 10), between(1, 40), between(1, 120)])],
    ["start", name],
  ]
  const outage: Incident = () => {
    const source = pick(["herdr", "forge", "forge", "tracker", "remote"])
    const refusals = source === "forge" || source === "tracker" ? (["unauthorized", "rate-limit"] as const) : []
    return [
      ["outage", source, pick(["down", "hang", "lost-answer", ...refusals, ...refusals])],
      ["suspendMachine", pick([0, 2, 6])],
      ["outage", source, null],
    ]
  }
  const question: Incident = (about = pick(stories)) => [
    [pick(["ask", "askInFile"]), about],
    [pick(["answer", "reply"]), about],
  ]
  const restart: Incident = (name = pick(residents)) => [
    ["terminate", name],
    ["start", name],
  ]
  return [
    ...[crash, crash, crash, outage, outage, outage, question, question, restart],
    () => [["askInFile", pick(stories)]],
    () => [["kill", "next command", between(1, 5)]],
    () => [["run", pick([`limpar ${pick(stories)}`, `limpar ${pick(stories)}`, "atualizar", "motor vigia"])]],
    () => [["paneStatus", pick(["coordinator", pick(stories)]), pick(["working", "blocked", "idle"])]],
    () => [[pick(["restartHerdr", "overflowEvents"])]],
    () => [["dropEvents", chance(0.7)]],
    () => [["suspendMachine", pick([2, 10, 45, 150])]],
    () => [["setClock", pick([-60, -5, -1, 5, 180])]],
  ]
}

/** What a coordinator may do to stories at any moment, after which there is no telling where they should end. */
function meddling({ chance, pick }: Dice, stories: string[]): Incident[] {
  const story = () => pick(stories)
  const automatic = stories.filter((key) => motorStories.includes(key))
  const ofMotor: Incident[] = [
    () => [["agents", pick(["slow", "failing", "idle", "cut-off"])]],
    () => [["run", `us despachar ${pick(automatic)}`]],
  ]
  return [
    () => [["status", story(), pick(statuses), chance(0.5)]],
    () => [["status", story(), pick(statuses), chance(0.5)]],
    () => [[pick(["ask", "answer", "unlink", "approve", "closePane", "closeWave"]), story()]],
    () => [["cancel", story(), chance(0.3)]],
    () => [["createWave", "ana", [pick(manualStories)], pick([...limits, "plano"])]],
    () => [["review", story(), pick(["draft", "pronta", "fechada"])]],
    () => [["foreignToken", pick(["orq", "orq", "orq_mrs", "ci"]), chance(0.8)]],
    ...(automatic.length > 0 ? ofMotor : []),
  ]
}

interface Plan {
  readonly opening: Action[]
  /** Each keeps its own order among the others. */
  readonly threads: Action[][]
  readonly possible: Incident[]
}

const withMotor: Resident[] = ["daemon", "motor", "motor"]

function dayPlan(dice: Dice, git: boolean): Plan {
  const { chance, pick } = dice
  const automatic = git && chance(0.55) ? [pick(motorStories)] : []
  const manual = manualStories.slice(0, git ? 1 - automatic.length + Number(chance(0.2)) : pick([1, 1, 2, 3]))
  const stories = [...manual, ...automatic]
  const wave: Action[] = manual.length > 0 ? [["createWave", "ana", manual, pick(limits)]] : []
  return {
    opening: [["start", "daemon"], ...wave],
    threads: [
      ...manual.map((story) => manualPlot(dice, story, git)),
      ...automatic.map((story) => motorPlot(dice, story)),
    ],
    possible: [...incidents(dice, stories, automatic.length > 0 ? withMotor : ["daemon"]), ...meddling(dice, stories)],
  }
}

function nightPlan(dice: Dice): Plan {
  const { stories, opening, threads } = nightOf(dice)
  const secondThoughts: Incident = (story = dice.pick(stories)) => [
    ["cancel", story, false],
    ["cancel", story, dice.chance(0.7)],
  ]
  // The motor needs no daemon, whose passes are half of what a night costs.
  const daemon: Action[] = dice.chance(0.3) ? [["start", "daemon"]] : []
  return {
    opening: [...daemon, ...opening, ["start", "motor"]],
    threads,
    possible: [...incidents(dice, stories, withMotor), secondThoughts],
  }
}

export function historyOf(seed: number): History {
  const dice = new Dice(seed)
  const { pick, between } = dice
  const kind = kinds[seed % kinds.length] as Kind
  const { opening, threads, possible } = kind === "night" ? nightPlan(dice) : dayPlan(dice, kind === "solo")
  for (let left = between(2, 4); left > 0; left--) {
    threads.push(Array.from({ length: between(1, 4) }, () => pick(possible)()).flat())
  }

  const actions: Action[] = [...opening]
  // A longer thread is likelier to go next, so that all of them span the whole history.
  for (let left = threads.flat().length; left > 0; left--) {
    actions.push(pick(threads.flatMap((thread) => thread.map(() => thread))).shift() as Action)
  }
  const pause = (id: number) =>
    kind === "night" && id < opening.length
      ? 0
      : pick([0, between(1, 60), between(60, 400), 1000, 1000, 2500, 2500, 6000])
  return { seed, kind, steps: actions.map((action, id) => ({ id, action, pause: pause(id) })) }
}

export const describeStep = ({ action: [name, ...args], pause }: Step) =>
  `${name}(${JSON.stringify(args).slice(1, -1)}), then ${pause} ms`
