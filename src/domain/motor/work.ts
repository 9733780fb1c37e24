import * as Schema from "effect/Schema"
import { type Delivery, deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import type { Project } from "../projects/projects.ts"
import { branchFrom } from "../projects/templates.ts"
import { key, NullableString, Strings } from "../schema.ts"
import { type StoryRef, shortId } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"

/** What the project's tools changed in the worktree, as the difference between two trees. It is never delivered. */
export const ToolChanges = Schema.Struct({
  /** Null if release 1.0.0 recorded it, and then stands for the commit that the branch grew from. */
  without: key("sem", NullableString),
  with: key("com", Schema.String),
  /** Changes that no tree can hold, such as those inside a submodule. */
  outsideTrees: key("fora_das_arvores", Strings),
})
export type ToolChanges = typeof ToolChanges.Type

const Proposal = Schema.Struct({
  head: Schema.String,
  target: key("alvo", NullableString),
  draft: key("rascunho", Schema.Boolean),
})
export type Proposal = typeof Proposal.Type

const fact = <const Name extends string, A, I>(name: Name, schema: Schema.Schema<A, I>, initial: NoInfer<A>) =>
  Schema.optionalWith(schema, { default: () => initial }).pipe(Schema.fromKey(name))

/** What is known of a story's branch. Each fact names the tree or head that it is about, so a new one makes it stale. */
export const Work = Schema.Struct({
  /** Counts the story's branches: one that is sent back after its delivery ended gets a new one. */
  round: key("rodada", Schema.Int),
  branch: Schema.String,
  /** Null if release 1.0.0 started the work. */
  base: fact("base", NullableString, null),
  /** The clone and remote that it lives in; null like `base`. */
  origin: fact(
    "origem",
    Schema.NullOr(Schema.Struct({ repo: Schema.String, remote: key("remoto", Schema.String) })),
    null,
  ),
  /** The commit that the branch grew from; null until it exists. */
  start: fact("inicio", NullableString, null),
  /** The unmerged dependencies that it was stacked on, with the head of each that was last taken in. */
  parents: fact("pais", Schema.Record({ key: Schema.String, value: Schema.String }), {}),
  /** The `upstreamVersion` that the branch was last brought up to; null asks for a look at the remote. */
  syncedWith: fact("em_dia_com", NullableString, null),
  /** The branch that its MR should target; null is the base. */
  target: fact("alvo", NullableString, null),
  /** Its MR also shows the changes of unmerged dependencies, and so should be a draft. */
  draft: fact("rascunho", Schema.Boolean, false),
  /** The worktree has been found in order since the story was last claimed. */
  opened: fact("aberto", Schema.Boolean, false),
  prepared: fact("preparado", Schema.Boolean, false),
  toolChanges: fact("das_ferramentas", Schema.NullOr(ToolChanges), null),
  /** Set while a tool runs: the files to go back to if it does not finish. */
  restoreTo: fact("restaurar_para", NullableString, null),
  /** What a commit would deliver; null when the files may have changed since they were read. */
  tree: fact("arvore", NullableString, null),
  verifiedTree: fact("arvore_verificada", NullableString, null),
  /** The way to write the commit's subject that the hooks took, if they refused the usual one. */
  subject: fact("assunto", NullableString, null),
  /** The commit that holds `tree`; null while there is uncommitted work. */
  head: fact("head", NullableString, null),
  pushedHead: fact("head_enviado", NullableString, null),
  /** A head that the remote refused for lacking its commits. */
  refusedHead: fact("head_recusado", NullableString, null),
  /** What its MR or branch delivery was last made to say. */
  proposed: fact("proposta", Schema.NullOr(Proposal), null),
  /** Null until the first delivery, and again from when the story is sent back. */
  announcedHead: fact("head_anunciado", NullableString, null),
  /** A delivered branch's head that conflicts with the base. An MR's forge says that itself. */
  conflictingHead: fact("head_em_conflito", NullableString, null),
  /** The `activityVersion` of its MR when pipelines and threads were last read. */
  activity: fact("atividade", NullableString, null),
  /** A person has it, through `orq us assumir`. */
  takenOver: fact("assumida", Schema.Boolean, false),
})
export type Work = typeof Work.Type

export const worktreeName = (story: StoryRef, { round }: Work): string =>
  shortId(story) + (round > 1 ? `-r${round}` : "")

/** The story's latest MR or branch delivery from this work; an open one if there is any. */
export const deliveryOf = (story: Story, { branch }: Work): Delivery | undefined => {
  const own = deliveriesOf(story).filter(({ sourceBranch }) => sourceBranch === branch)
  return own.findLast((delivery) => !isFinished(delivery)) ?? own.at(-1)
}

export const hasEnded = (story: Story, work: Work): boolean => {
  const delivery = deliveryOf(story, work)
  return delivery !== undefined && isFinished(delivery)
}

const specRequestsFrom = ({ mergeRequests }: Story, { branch }: Work): Story["mergeRequests"] =>
  mergeRequests.filter(({ ofSpec, sourceBranch }) => ofSpec && sourceBranch === branch)

/** Work on the first branch from `round` on whose delivery has not ended, and which is not a spec's. */
const newWork = (story: Story, project: Project, round: number): Work => {
  const { base, repo, remote, branchTemplate } = project
  const work = Work.make({ round, base, origin: { repo, remote }, branch: branchFrom(branchTemplate, story, round) })
  const isTaken = hasEnded(story, work) || specRequestsFrom(story, work).length > 0
  return isTaken ? newWork(story, project, round + 1) : work
}

/** The stored work, unless the story needs a new branch: it has none yet, or was sent back after its delivery ended. */
export const workToResume = (story: Story, project: Project, stored: Work | undefined): Work => {
  if (stored === undefined) return newWork(story, project, 1)
  if (hasEnded(story, stored) && !lacksOnlyAnnouncement(stored)) return newWork(story, project, stored.round + 1)
  // Only the agent that is still writing a spec stays on its branch: code pushed there would land in the spec's MR.
  const leavesSpec = specRequestsFrom(story, stored).some((mr) => isFinished(mr) || story.status === "wait")
  if (leavesSpec && deliveryOf(story, stored) === undefined) return newWork(story, project, stored.round + 1)
  // Until the branch exists, a corrected template still applies.
  const exists = stored.start !== null || stored.base === null
  return exists ? stored : newWork(story, project, stored.round)
}

/** It holds the code of a dependency that was unmerged when it last looked. */
export const isStacked = ({ parents }: Work): boolean => Object.keys(parents).length > 0

/** A forge may move a stacked MR from its parent's branch to a grandparent's, so any but the base counts. */
export const isParentBranch = (work: Work, branch: string | null): boolean =>
  branch !== null && branch !== work.base && (isStacked(work) || branch === work.proposed?.target)

/** Its MR was merged into a parent's branch, and reaches the base only with that branch. */
export const isMergedIntoParent = (story: Story, work: Work): boolean =>
  deliveryOf(story, work)?.kind === "branch" &&
  story.mergeRequests.some(({ sourceBranch, state }) => sourceBranch === work.branch && state === "mesclada")

/** The motor delivered the story, and nobody has sent it back since. Later turns leave its status alone. */
export const isDelivered = ({ status }: Story, work: Work | undefined): boolean =>
  work !== undefined && work.announcedHead !== null && (status === "rev" || status === "done")

/** The motor sets no pane and no other status, so either means that a person has stepped in. */
export const isStillMotors = (story: Story, work: Work | undefined): boolean =>
  !story.paneId && !work?.takenOver && (story.status === "exec" || story.status === "rev" || isDelivered(story, work))

export const isProposed = ({ proposed, head, target, draft }: Work): boolean =>
  proposed?.head === head && proposed.target === target && proposed.draft === draft

export const lacksOnlyAnnouncement = (work: Work): boolean => work.announcedHead === null && isProposed(work)

/** Null if the tools changed nothing. */
export const toolChangesOf = (
  without: string,
  withThem: string,
  outsideTrees: ReadonlyArray<string> = [],
): ToolChanges | null =>
  without === withThem && outsideTrees.length === 0 ? null : { without, with: withThem, outsideTrees }
