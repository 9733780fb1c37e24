import { type Delivery, deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import type { StoryKey } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"
import { deliveryOf, isMergedIntoParent, isStacked, type Work } from "./work.ts"

/** A dependency, direct or not, that has delivered code to the story's own repository. */
export interface Parent {
  readonly key: StoryKey
  readonly state: "open" | "merged" | "dropped"
  readonly delivery: Delivery
  /** An open parent depends on it, and will pass on whatever happens to it. */
  readonly hasOpenChild: boolean
}

/** The delivery that says how far the story is: an open one, else a merged one, else the last. */
export const mainDelivery = (story: Story): Delivery | undefined => {
  const deliveries = deliveriesOf(story)
  const open = deliveries.findLast((delivery) => !isFinished(delivery))
  return open ?? deliveries.findLast(({ state }) => state === "mesclada") ?? deliveries.at(-1)
}

const stateOf = (story: Story): Pick<Parent, "state" | "delivery"> | undefined => {
  const delivery = mainDelivery(story)
  if (delivery === undefined) return undefined
  if (delivery.state === "mesclada") return { delivery, state: "merged" }
  return { delivery, state: isFinished(delivery) || story.cancelled ? "dropped" : "open" }
}

/** `known` holds at least everything that the story depends on, however indirectly. */
export const parentsOf = (story: Story, known: ReadonlyMap<string, Story>): ReadonlyArray<Parent> => {
  const ancestorsOf = (roots: ReadonlyArray<Story>): ReadonlySet<Story> => {
    const dependencies = ({ dependsOn }: Story): ReadonlyArray<Story> =>
      dependsOn.flatMap((key) => known.get(key) ?? [])
    const found = new Set(roots.flatMap(dependencies))
    for (const ancestor of found) for (const older of dependencies(ancestor)) found.add(older)
    return found
  }
  const ancestors = [...ancestorsOf([story])].filter(({ project }) => project === story.project)
  const hasOpenChild = ancestorsOf(ancestors.filter((ancestor) => stateOf(ancestor)?.state === "open"))
  return ancestors.flatMap((ancestor) => {
    const found = stateOf(ancestor)
    return found ? { ...found, key: ancestor.key, hasOpenChild: hasOpenChild.has(ancestor) } : []
  })
}

/**
 * The parents whose changes the branch must keep up with. Once pushed, it is stacked on no new one, unless it has lost
 * a parent and is left with what that one was stacked on.
 */
export const followedParents = (parents: ReadonlyArray<Parent>, work: Work): ReadonlyArray<Parent> => {
  const takesNew =
    work.pushedHead === null || parents.some(({ key, state }) => state === "dropped" && key in work.parents)
  return parents.filter(
    ({ key, state, hasOpenChild }) => !hasOpenChild && (key in work.parents || (state === "open" && takesNew)),
  )
}

/** The delivered head cannot be merged into the base. Until its parents are merged, that is theirs to solve. */
export const isInConflict = (story: Story, work: Work): boolean => {
  const delivery = deliveryOf(story, work)
  if (delivery === undefined || isFinished(delivery) || delivery.head === null || isStacked(work)) return false
  return delivery.conflict === true || work.conflictingHead === delivery.head
}

/** Changes whenever there is something new for the branch to take in. */
export const upstreamVersion = (
  story: Story,
  work: Work,
  parents: ReadonlyArray<Parent>,
  solvesConflicts: boolean,
): string => {
  const conflicting = solvesConflicts && isInConflict(story, work) ? deliveryOf(story, work) : undefined
  return [
    ...followedParents(parents, work)
      .filter(({ state }) => state !== "open" || !isMergedIntoParent(story, work))
      .map(({ key, state, delivery }) => `${key}@${state === "open" ? delivery.head : state}`),
    // A forge may tell of a conflict that a push has just solved, and later of a real one at the same head.
    ...(conflicting ? [`conflito@${conflicting.head}@${conflicting.since}`] : []),
  ].join(" ")
}

/** Whether this `upstreamVersion` names anything that the branch was not brought up to. */
export const isBehind = ({ syncedWith }: Work, version: string): boolean =>
  syncedWith === null || version.split(" ").some((part) => part !== "" && !syncedWith.split(" ").includes(part))

/**
 * On one open parent, the MR targets that branch and shows its own change alone. On several, it targets the base, as
 * a draft until they are merged. `branches` are the open parents' branches, undefined for one that cannot be a target.
 */
export const placeInStack = (
  branches: ReadonlyArray<string | undefined>,
  work: Work,
): Pick<Work, "target" | "draft"> => {
  const [only] = branches.length === 1 && !work.proposed?.draft ? branches : []
  return { target: only ?? null, draft: only === undefined && branches.length > 0 }
}
