import { areClosed, type Delivery, deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import { noActivity } from "../deliveries/merge-request.ts"
import type { DeclaredProject } from "../projects/projects.ts"
import { whyWithdrawn } from "./decide.ts"
import type { Facts } from "./facts.ts"
import { deliveryOf, isDelivered } from "./work.ts"

/** Changes when the MR shows news, or when the project starts to heed more of it. */
export const activityVersion = ({ reactTo, bots }: DeclaredProject, { activity }: Delivery): string | null =>
  activity === noActivity || activity === null ? null : [activity, ...reactTo, ...bots].join(" ")

/** The delivered story's open MR, if its pipelines and threads have to be read again. */
export const unreadMergeRequest = (facts: Facts): Delivery | undefined => {
  const { story, project, work, hasClaim } = facts
  if (!project?.reactTo.some((kind) => kind !== "conflito") || !work || hasClaim) return undefined
  const delivery = isDelivered(story, work) && !whyWithdrawn(facts) ? deliveryOf(story, work) : undefined
  return delivery && delivery.activity !== null && activityVersion(project, delivery) !== work.activity
    ? delivery
    : undefined
}

/** Merged, closed or cancelled: a run that follows the story has nothing more to wait for. */
export const hasEnded = ({ story, wave, claimed }: Facts): boolean => {
  const deliveries = deliveriesOf(story)
  const wasClosed = story.status === "rev" && areClosed(deliveries)
  const isDone = story.status === "done" && deliveries.every(isFinished)
  return !claimed && (story.cancelled || wave.closedAt !== null || isDone || wasClosed)
}
