import * as Schema from "effect/Schema"
import { type Delivery, deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import { key, NullableString } from "../schema.ts"
import { type StoryRef, shortId } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"

/** The last thing achieved that is not worth repeating: the agent's turn, its commit, the MR or branch, all of it. */
const Stage = Schema.Literal("inicio", "agente", "commit", "entrega", "fim")
type Stage = typeof Stage.Type

export const Work = Schema.Struct({
  round: key("rodada", Schema.Int),
  stage: key("etapa", Stage),
  /** The worktree as `preparar` first left it, so that its leavings do not pass for the agent's work. */
  preparedTree: key("arvore_preparada", NullableString),
  head: NullableString,
})
export type Work = typeof Work.Type

export const hasReached = ({ stage }: Work, wanted: Stage): boolean =>
  Stage.literals.indexOf(stage) >= Stage.literals.indexOf(wanted)

const suffix = (round: number): string => (round > 1 ? `-r${round}` : "")

/** Made of the key alone: a restarted motor finds it again, and no story's text gets into a ref. */
export const branchName = ({ project, ref }: StoryRef, round: number): string => `orq/${project}-${ref}${suffix(round)}`

export const worktreeName = (story: StoryRef, round: number): string => `${shortId(story)}${suffix(round)}`

/** What a story that was sent back still has in review. */
export const openDeliveryOn = (story: Story, branch: string): Delivery | undefined =>
  deliveriesOf(story).find((delivery) => delivery.sourceBranch === branch && !isFinished(delivery))

/** Goes on from where the last cycle stopped. A story sent back after its delivery ended gets a new branch. */
export const workToResume = (story: Story, stored: Work | undefined): Work => {
  if (stored && stored.stage !== "inicio" && stored.stage !== "fim") return stored
  const spent = deliveriesOf(story)
    .filter(isFinished)
    .map(({ sourceBranch }) => sourceBranch)
  let round = stored?.round ?? 1
  while (spent.includes(branchName(story, round))) round += 1
  return { round, stage: "inicio", preparedTree: round === stored?.round ? stored.preparedTree : null, head: null }
}
