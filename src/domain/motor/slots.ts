import type { Condition } from "../attention/condition.ts"
import { isAboutDependency, type QueueCondition } from "../waves/next-story.ts"
import { isInProgress, type Story } from "../waves/story.ts"
import { affordableStories } from "./budget.ts"
import { type Decision, decide, mayNeedTurn } from "./decide.ts"
import type { Facts } from "./facts.ts"
import { maxAttempts } from "./failures.ts"
import { undelivered } from "./turn.ts"
import { isDelivered } from "./work.ts"

export interface Probe {
  /** It met the outage, and so goes first. */
  readonly story: string | undefined
  readonly underWay: boolean
  /** These go last, since the outage may well be theirs alone. */
  readonly isSuspect?: (story: Story) => boolean
}

export interface Capacity {
  /** Stories at once in all; without it, each project's `paralelo` applies. */
  readonly stories: number | undefined
  /** After an outage, one story tries before the rest. Those that were already running do not stand in its way. */
  readonly probe: Probe | undefined
  /** A wave is worked as a whole, so stories that people have in it count against its cap. */
  readonly countsPeople: boolean
}

export interface Decided {
  readonly facts: Facts
  readonly decision: Decision
}

const noSlot: Condition = { reason: "sem_vaga", message: "não foi tentada" }

/** The wave's rule, as one condition. A list is its own order, so only dependencies hold its stories. */
export const queueCondition = (conditions: ReadonlyArray<QueueCondition>, ownOrder: boolean): Condition | undefined => {
  const unmet = conditions.filter(isAboutDependency)
  const others = unmet.flatMap(({ behind }) => behind)
  if (unmet[0] === undefined) return ownOrder ? undefined : conditions[0]
  const keys = others.map(({ key }) => key).join(", ")
  const delivered = others.every(({ status }) => status === "rev" || status === "done")
  return { ...unmet[0], reason: "dependencia", message: `aguarda ${delivered ? "o merge" : "a entrega"} de ${keys}` }
}

/** Interrupted work and open deliveries come before new stories, and those that have failed go to the back. */
const rank = ({ story, work, turns, hasClaim, attempts, isManualRun }: Facts, { probe }: Capacity): number => {
  if (probe?.isSuspect?.(story)) return maxAttempts + (story.key === probe.story ? 1 : 2)
  if (story.key === probe?.story) return -3
  if (hasClaim || (!attempts && undelivered(turns).length > 0)) return -2
  if (attempts && !isManualRun) return attempts.failures
  return isDelivered(story, work) ? -1 : 0
}

/** Decides for every story, in order, and lets only as many be claimed as there are slots for. */
export const decideAll = (all: ReadonlyArray<Facts>, capacity: Capacity): ReadonlyArray<Decided> => {
  const decided = all.map((facts) => ({ facts, decision: decide(facts) }))
  const candidates = decided
    .filter(({ decision }) => decision.action === "claim")
    .map(({ facts }) => facts)
    .sort((a, b) => rank(a, capacity) - rank(b, capacity))
  const running = all.filter(({ claimed }) => claimed)
  const withPeople = decided.flatMap(({ facts, decision }) =>
    capacity.countsPeople &&
    decision.action === "wait" &&
    decision.condition.reason === "com_outro" &&
    isInProgress(facts.story)
      ? [facts]
      : [],
  )
  const inAll = capacity.stories ?? Math.max(1, ...all.map(({ project }) => project?.parallel ?? 1))

  const fits = (facts: Facts): boolean => {
    const { story, wave, project, dayUse } = facts
    if (running.length >= inAll) return false
    const inProject = running.filter((other) => other.story.project === story.project)
    const inWave = [...running, ...withPeople].filter((other) => other.wave.id === wave.id)
    if (inProject.length >= (capacity.stories ?? project?.parallel ?? 1)) return false
    if (project && mayNeedTurn(facts, project) && inProject.length >= affordableStories(project.budget, dayUse))
      return false
    if (wave.order === "estrita" && inWave.some((other) => running.includes(other))) return false
    return inWave.length < (wave.maxParallel ?? Infinity)
  }
  const mayStart = capacity.probe ? Number(!capacity.probe.underWay) : Infinity
  const starting = new Set<Facts>()
  for (const facts of candidates) {
    if (starting.size >= mayStart || !fits(facts)) continue
    starting.add(facts)
    running.push(facts)
  }

  return decided.map(({ facts, decision }) =>
    decision.action === "claim" && !starting.has(facts)
      ? { facts, decision: { action: "wait", condition: noSlot } }
      : { facts, decision },
  )
}
