// A night: several stories at once, stacked on each other, under a budget, with reviewers and pipelines answering.
import type { Action } from "./actions.ts"
import type { Dice } from "./dice.ts"
import type { Mood } from "./world/agents.ts"
import { type Habit, nightStories } from "./world/world.ts"

const [first, second, third] = nightStories as [string, string, string]

/** What each story depends on. */
const shapes: Array<Record<string, string[]>> = [
  { [first]: [], [second]: [] },
  { [first]: [], [second]: [first] },
  { [first]: [], [second]: [first] },
  { [first]: [], [second]: [first], [third]: [] },
  { [first]: [], [second]: [first], [third]: [second] },
  { [first]: [], [second]: [], [third]: [first, second] },
]

const moods: Mood[] = ["careless", "clashing", "leaky", "talkative", "asking", "slow", "failing", "cut-off"]

/** The mistakes that only a project with that habit catches. */
const caughtBy: Record<Habit, Mood[]> = { preparar: [], revisor: ["sloppy", "sloppy"], hook: ["untidy", "untidy"] }

/** The motor has acted and not yet written so. A count of crash points would seldom fall on one of these. */
export const unrecordedActs = ["the start of an agent", "the end of remote push", "the end of forge create"]

const laterActs = ["the start of preparar", "the start of verificar", "the end of git commit", "the end of git merge"]
const forgeActs = ["the end of forge update", "the end of forge reply"]

/** Long enough for the motor to look at the MRs again, and to take a turn. */
const aWhile: Action[] = [
  ["suspendMachine", 2],
  ["wait", 3],
]

/** What happens to one story's MR. A step that comes before there is one does nothing. */
function reviewPlot({ chance, pick }: Dice, story: string): Action[] {
  const sometimes = (share: number, ...actions: Action[]) => (chance(share) ? [...actions, ...aWhile] : [])
  return [
    ["wait", 3],
    ...sometimes(0.4, ["feedback", story, pick(["ci", "revisao"])]),
    ...sometimes(0.15, ["pushToPull", story], ["feedback", story, "revisao"]),
    ...sometimes(0.1, ["redo", story]),
    ...sometimes(0.3, [pick(["answer", "reply"]), story]),
    ...sometimes(0.55, chance(0.88) ? ["merge", story, pick(["merge", "squash"])] : ["review", story, "fechada"]),
  ]
}

export function nightOf(dice: Dice) {
  const { chance, pick, between } = dice
  const shape = pick(shapes)
  const stories = Object.keys(shape)
  const owner = pick(["motor", "ana"])
  const budget: Action[] = chance(0.4) ? [["budget", between(1, 3), between(2, 5)]] : []
  const habits = (Object.keys(caughtBy) as Habit[]).filter(() => chance(0.3))
  const possible = [...moods, ...habits.flatMap((habit) => caughtBy[habit])]
  // Chance alone would seldom have two sides change the same file.
  const quarrel: Mood[] = chance(0.25) ? ["clashing"] : []
  const script = (story: string): Action => [
    "script",
    story,
    [...quarrel, ...Array.from({ length: between(0, 2) }, () => pick(possible))],
  ]
  const colleague: Action[] = quarrel.length > 0 && chance(0.5) ? [["wait", 3], ["pushToBase"], ...aWhile] : []
  const death = (): Action[] => [
    chance(0.4)
      ? ["kill", "motor", between(1, 250)]
      : ["killAt", "motor", pick([...unrecordedActs, ...unrecordedActs, ...laterActs, ...forgeActs])],
    ["wait", between(1, 4)],
    ["start", "motor"],
  ]
  const opening: Action[] = [
    ["applyWave", owner, shape, chance(0.15) ? "merge" : "mr-pronta"],
    ["wait", 1],
    ["run", "motor ligar"],
    ["adopt", habits],
    ...budget,
    ...stories.map(script),
  ]
  const motor: Action[] = [...(chance(0.5) ? [...death(), ...death()] : []), ["wait", 3], ["start", "motor"]]
  return { stories, opening, threads: [motor, colleague, ...stories.map((story) => reviewPlot(dice, story))] }
}
