import type { Action, Resident } from "./actions.ts"
import { Dice } from "./dice.ts"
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
  /** With real git, and so with worktrees and the motor. */
  readonly git: boolean
  readonly steps: readonly Step[]
}

/** Histories with git and the motor cost the most. */
const gitEvery = 4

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

/** The motor has acted and not yet written so. A count of crash points would seldom fall on one of these. */
const unrecordedActs = ["the start of an agent", "the end of remote push", "the end of forge create"]

function motorPlot({ chance, pick, between }: Dice, story: string): Action[] {
  const ending = (): Action =>
    chance(0.8) ? ["merge", story, pick(["merge", "squash"])] : ["review", story, "fechada"]
  const death = (): Action =>
    chance(0.5) ? ["kill", "motor", between(1, 130)] : ["killAt", "motor", pick(unrecordedActs)]
  const contested: Action[] = [
    ["createWave", "motor", [story], pick(limits)],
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

/** Short runs of actions that may fall anywhere. */
function incidents({ chance, pick, between }: Dice, stories: string[], residents: Resident[]): Array<() => Action[]> {
  const story = () => pick(stories)
  const crash = (): Action[] => {
    const name = pick(residents)
    return [
      ["kill", name, pick([0, between(1, 10), between(1, 40), between(1, 120)])],
      ["start", name],
    ]
  }
  const outage = (): Action[] => {
    const source = pick(["herdr", "forge", "forge", "tracker", "remote"])
    const refusals = source === "forge" || source === "tracker" ? (["unauthorized", "rate-limit"] as const) : []
    return [
      ["outage", source, pick(["down", "hang", "lost-answer", ...refusals, ...refusals])],
      ["suspendMachine", pick([0, 2, 6])],
      ["outage", source, null],
    ]
  }
  const question = (about = story()): Action[] => [
    ["ask", about],
    ["answer", about],
  ]
  const restart = (name = pick(residents)): Action[] => [
    ["terminate", name],
    ["start", name],
  ]
  return [
    ...[crash, crash, crash, outage, outage, outage, question, restart],
    () => [["kill", "next command", between(1, 5)]],
    () => [["status", story(), pick(statuses), chance(0.5)]],
    () => [["status", story(), pick(statuses), chance(0.5)]],
    () => [[pick(["ask", "answer", "unlink", "approve", "closePane", "closeWave"]), story()]],
    () => [["cancel", story(), chance(0.3)]],
    () => [["createWave", "ana", [pick(manualStories)], pick([...limits, "plano"])]],
    () => [["review", story(), pick(["draft", "pronta", "fechada"])]],
    () => [["run", pick([`limpar ${story()}`, `limpar ${story()}`, "atualizar", "motor vigia"])]],
    () => [["paneStatus", pick(["coordinator", story()]), pick(["working", "blocked", "idle"])]],
    () => [["foreignToken", pick(["orq", "orq", "orq_mrs", "ci"]), chance(0.8)]],
    () => [[pick(["restartHerdr", "overflowEvents"])]],
    () => [["dropEvents", chance(0.7)]],
    () => [["suspendMachine", pick([2, 10, 45, 150])]],
    () => [["setClock", pick([-60, -5, -1, 5, 180])]],
    ...(residents.includes("motor")
      ? [
          (): Action[] => [["agents", pick(["slow", "failing", "idle", "cut-off"])]],
          (): Action[] => [["run", `us despachar ${pick(stories.filter((key) => motorStories.includes(key)))}`]],
        ]
      : []),
  ]
}

export function historyOf(seed: number): History {
  const dice = new Dice(seed)
  const { chance, pick, between } = dice
  const git = seed % gitEvery === 0
  const automatic = git && chance(0.55) ? [pick(motorStories)] : []
  const manual = manualStories.slice(0, git ? 1 - automatic.length + Number(chance(0.2)) : pick([1, 1, 2, 3]))
  const residents: Resident[] = automatic.length > 0 ? ["daemon", "motor", "motor"] : ["daemon"]
  const possible = incidents(dice, [...manual, ...automatic], residents)
  const threads = [
    ...manual.map((story) => manualPlot(dice, story, git)),
    ...automatic.map((story) => motorPlot(dice, story)),
    ...Array.from({ length: between(2, 4) }, () =>
      Array.from({ length: between(1, 4) }, () => pick(possible)()).flat(),
    ),
  ]

  const actions: Action[] = [["start", "daemon"]]
  if (manual.length > 0) actions.push(["createWave", "ana", manual, pick(limits)])
  // A longer thread is likelier to go next, so that all of them span the whole history.
  for (let left = threads.flat().length; left > 0; left--) {
    actions.push(pick(threads.flatMap((thread) => thread.map(() => thread))).shift() as Action)
  }
  const pause = () => pick([0, between(1, 60), between(60, 400), 1000, 1000, 2500, 2500, 6000])
  return { seed, git, steps: actions.map((action, id) => ({ id, action, pause: pause() })) }
}

export const describeStep = ({ action: [name, ...args], pause }: Step) =>
  `${name}(${JSON.stringify(args).slice(1, -1)}), then ${pause} ms`
