import * as Either from "effect/Either"
import { isSameMergeRequest } from "../deliveries/merge-request-url.ts"
import {
  type BindMount,
  type CleanupContext,
  isInside,
  type OpenRequest,
  type OpenRequests,
  type PaneFacts,
  type Seen,
} from "./facts.ts"
import { type ItemResult, keep, leaveShared, unchecked, waitFor } from "./planned-item.ts"
import type { Checkout } from "./resources.ts"

// Each rule here says who else still needs a thing, or gives undefined if nobody does.

/** Those who may be using a folder at this moment. */
export interface Users {
  readonly panes: ReadonlyArray<PaneFacts>
  /** Of the containers that stay. */
  readonly mounts: ReadonlyArray<BindMount>
}

/** An agent also looks idle between two steps of its work. A person who runs the command can tell; the daemon cannot. */
export const justWorked = ({ trigger }: CleanupContext, { id, recentlyActive }: PaneFacts): ItemResult | undefined =>
  trigger === "daemon" && recentlyActive
    ? waitFor(`o agente do pane ${id} trabalhou há pouco`, "espere alguns minutos")
    : undefined

const recordedBy = (key: string, what: string): ItemResult =>
  waitFor(
    `${key}, que não terminou, também gravou ${what}`,
    `espere ${key}, ou tire isso do recursos.json de uma delas`,
  )

export const agentInUse = ({ otherStories }: CleanupContext, name: string): ItemResult | undefined => {
  const other = otherStories.find(({ panes }) => panes.some((each) => each.toLowerCase() === name.toLowerCase()))
  return other && recordedBy(other.key, `o agente ${name}`)
}

export const folderInUse = (
  context: CleanupContext,
  path: string,
  { panes, mounts }: Users,
): ItemResult | undefined => {
  const other = context.otherStories.find(({ checkouts }) =>
    checkouts.some(({ repo, worktree }) => isInside(worktree, path) || isInside(repo, path)),
  )
  if (other) return recordedBy(other.key, "essa pasta")
  const container = mounts.find(({ source }) => isInside(source, path))?.container.slice(0, 12)
  if (container) return keep(`o contêiner ${container} monta essa pasta, ou parte dela`, `\`docker stop ${container}\``)
  const inside = panes.filter(({ directory }) => directory !== undefined && isInside(directory, path))
  const busy = inside.find(({ status }) => status === "working" || status === "blocked")
  if (busy) return keep(`o agente do pane ${busy.id} trabalha nele`, "espere o agente terminar")
  return inside.map((pane) => justWorked(context, pane)).find(Boolean)
}

/** `clones` are the paths of one repository's checkouts. */
export const branchInUse = (
  { otherStories }: CleanupContext,
  clones: ReadonlyArray<string>,
  branch: string,
): ItemResult | undefined => {
  const other = otherStories.find(({ checkouts }) =>
    checkouts.some((each) => each.branch === branch && clones.includes(each.repo)),
  )
  return other && recordedBy(other.key, `a branch ${branch}`)
}

/** Deleting a remote branch closes the MRs at either end of it, and leaves a delivered branch with no base. */
export const remoteBranchInUse = (
  { otherDeliveries }: CleanupContext,
  { repo, branch }: Checkout,
  openRequests: Seen<OpenRequests>,
): ItemResult | undefined => {
  const delivery = otherDeliveries.find(
    ({ kind, origin, sourceBranch, targetBranch }) =>
      kind === "branch" && origin === repo && [sourceBranch, targetBranch].includes(branch),
  )
  if (delivery)
    return waitFor(
      `a entrega ${delivery.id} de ${delivery.story} depende dela`,
      "espere a entrega mudar de base ou terminar",
    )
  if (Either.isLeft(openRequests)) {
    return unchecked(
      `a forja não disse se alguma MR depende dela: ${openRequests.left}`,
      "confira o acesso com `orq plugin doctor`",
    )
  }
  if (openRequests.right === "unknown") {
    return leaveShared(
      "sem o login no gh ou no glab, não há como saber se alguma MR depende dela",
      "se nenhuma depende, apague-a no remoto",
    )
  }
  const isOfAStory = ({ url }: OpenRequest): boolean => otherDeliveries.some(({ id }) => isSameMergeRequest(id, url))
  const open = openRequests.right.find((each) => !isOfAStory(each)) ?? openRequests.right[0]
  if (open === undefined) return undefined
  const preserve = isOfAStory(open) ? waitFor : keep
  return open.side === "target"
    ? preserve(`é o destino da MR aberta ${open.url}`, "troque o destino dela")
    : preserve(`é a origem da MR aberta ${open.url}`, "mescle-a ou feche-a")
}
