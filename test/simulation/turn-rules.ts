// The rules on what is paid for. They go by the agents' own record of their turns, never by orq's.
import { costOfTurn, type Turn } from "./world/agents.ts"
import { raceMillis } from "./world/link.ts"
import { nightStories, type World } from "./world/world.ts"

const dayMillis = 24 * 3600_000

const isRepeat = (turn: Turn, earlier: Turn) =>
  earlier.story === turn.story &&
  earlier.concluded &&
  // Parents that are in conflict cost a turn before the story's first.
  (turn.cause === "inicial"
    ? earlier.cause !== "conflito"
    : turn.evidence.some((each) => earlier.evidence.includes(each)))

/** Each thing that a person asks of a story excuses one repeated turn. */
function checkEvidence({ agents, requests, kernel }: World, turn: Turn) {
  if (turn.evidence.length > 0) kernel.count("turns with evidence")
  if (!agents.turns.some((earlier) => isRepeat(turn, earlier))) return
  const request = requests.indexOf(turn.story)
  if (request === -1) throw new Error(`evidence was paid for twice: ${turn.story}, ${turn.cause} ${turn.evidence}`)
  requests.splice(request, 1)
}

function checkBudget({ agents, budget, kernel }: World, { story }: Turn) {
  if (!nightStories.includes(story)) return
  const paid = agents.turns.flatMap((turn) =>
    turn.paid && nightStories.includes(turn.story) ? { ...turn, ...turn.paid } : [],
  )
  const onStory = costOfTurn * paid.filter((turn) => turn.story === story).length
  // Another story's turn may end between the decision and the start.
  const counted = paid.filter(
    ({ at, uptime }) => at > kernel.now - dayMillis + 1000 && kernel.uptime - uptime > raceMillis,
  )
  const inDay = costOfTurn * counted.length
  if (onStory >= budget.us || inDay >= budget.dia) {
    const spent = `${onStory} on it and ${inDay} in the day`
    throw new Error(`a turn started past the budget: ${story}, with ${spent} of ${JSON.stringify(budget)}`)
  }
}

/** Throws if this turn should not have started. */
export function checkTurn(world: World, turn: Turn) {
  checkEvidence(world, turn)
  checkBudget(world, turn)
}
