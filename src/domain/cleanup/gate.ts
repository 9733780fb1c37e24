import { areMerged, type Delivery, deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import type { ObservedMergeRequest } from "../deliveries/merge-request.ts"
import { isSystemic, type SourceFailure } from "../sources/source-failure.ts"
import { shellWord } from "../text.ts"
import { openQuestions, type Story } from "../waves/story.ts"
import type { CleanupCondition } from "./report.ts"
import { approvedHeadOf, type Checkout, isPastMergeRequest, type Resources } from "./resources.ts"

/** A delivery as the gate sees it. */
export interface StoryDelivery
  extends Pick<Delivery, "kind" | "id" | "state" | "head" | "sourceBranch" | "targetBranch"> {
  /** An MR's project on its forge, or a branch's repository on this machine. */
  readonly origin: string
  /** It belongs to an earlier generation, and went through the gate then. */
  readonly past: boolean
  readonly approvedHead: string | undefined
  /** The commit that was approved, if git proved that the merged head is another with the same changes. */
  readonly rewrittenFrom?: string
  /** The forge could not be asked, so the rest is only what was cached. */
  readonly failure?: SourceFailure | undefined
  /** What the forge has just said of an MR. */
  readonly observed?: ObservedMergeRequest
  /** How git has just proved that a branch, stored as open, is merged. */
  readonly proof?: string | undefined
}

export const branchMark = ({ id, head }: Pick<Delivery, "id" | "head">): string => `${id}@${head}`

/** The story's deliveries as they are stored. A branch's delivered head counts as approved. */
export const storyDeliveries = (story: Story, resources: Resources | undefined): ReadonlyArray<StoryDelivery> => {
  const paths = story.mergeRequests.filter(({ ofSpec }) => !ofSpec).map(({ path }) => path)
  const origins = [...paths, ...story.branches.map(({ repo }) => repo)]
  return deliveriesOf(story).map((delivery, index) => {
    const { kind, id, state, head, sourceBranch, targetBranch } = delivery
    const past =
      kind === "MR"
        ? resources && isPastMergeRequest(resources, id)
        : resources?.pastBranches?.includes(branchMark(delivery))
    const approvedHead = kind === "MR" ? resources && approvedHeadOf(resources, id) : (head ?? undefined)
    const origin = origins[index] ?? ""
    return { kind, id, state, head, sourceBranch, targetBranch, origin, past: past === true, approvedHead }
  })
}

export const isMerged = ({ state }: StoryDelivery): boolean => state === "mesclada"

export const currentAmong = (deliveries: ReadonlyArray<StoryDelivery>): ReadonlyArray<StoryDelivery> =>
  deliveries.filter(({ past }) => !past)

export const unanswered = (story: Story, deliveries: ReadonlyArray<StoryDelivery>): CleanupCondition | undefined => {
  const { id, failure } = currentAmong(deliveries).find(({ failure }) => failure) ?? {}
  return (
    failure && {
      reason: isSystemic(failure.class) ? "mr_nao_conferida" : "limpeza_recusada",
      message: `não foi possível conferir a MR ${id} na forja: ${failure.message}`,
      recovery: isSystemic(failure.class)
        ? "confira o acesso à forja com `orq plugin doctor`"
        : `confira a URL e o acesso, ou desligue-a com \`orq mr rm ${story.key} ${shellWord(id ?? "")}\``,
    }
  )
}

export const unfinished = (deliveries: ReadonlyArray<StoryDelivery>): CleanupCondition | undefined => {
  const open = currentAmong(deliveries).find((delivery) => !isFinished(delivery))
  return (
    open && {
      reason: "aguardando_merge",
      message: `a ${open.kind} ${open.id} não está mesclada (${open.state ?? "sem estado"})`,
      recovery: "espere o merge ou feche-a",
    }
  )
}

const isApproved = ({ head, approvedHead }: StoryDelivery): boolean =>
  approvedHead !== undefined && head?.startsWith(approvedHead) === true

export const lacksApproval = (delivery: StoryDelivery): boolean =>
  !delivery.past && isMerged(delivery) && !isApproved(delivery)

/** Merged content does not show that anyone approved the head that brought it. */
export const unapproved = (story: Story, deliveries: ReadonlyArray<StoryDelivery>): CleanupCondition | undefined => {
  const merged = deliveries.find(lacksApproval)
  return (
    merged && {
      reason: "limpeza_recusada",
      message:
        merged.approvedHead === undefined
          ? `a MR ${merged.id} não tem head aprovado no recursos.json`
          : `a MR ${merged.id} foi mesclada em ${merged.head ?? "um head desconhecido"}, e o aprovado é ${merged.approvedHead}`,
      recovery: `revise o que foi mesclado e rode \`orq mr aprovar ${story.key} ${shellWord(merged.id)}\``,
    }
  )
}

/** What the rules need to know of a story's wave. */
export interface StoryInWave extends Story {
  readonly waveIsOpen: boolean
}

/** A closed wave takes no cancellation, and has given its unfinished stories up by closing. */
export const isGivenUp = ({ cancelled, waveIsOpen }: StoryInWave): boolean => cancelled || !waveIsOpen

const giveUp = (story: StoryInWave): string =>
  `para desistir dela, ${isGivenUp(story) ? "" : `\`orq us cancelar ${story.key}\` e `}\`orq limpar --descartar ${story.key}\``

const signOfLife = (story: StoryInWave): string | undefined => {
  const { status, statusSince, pane, waveIsOpen } = story
  if (openQuestions(story).length > 0) return "tem pendência aberta"
  if (pane?.error === null && (pane.status === "working" || pane.status === "blocked"))
    return `tem o agente ${pane.status}`
  // The status of a story in a closed wave never changes again.
  if (!waveIsOpen || status === "done") return undefined
  if (status === "plan" || status === "exec") return `está em ${status}`
  const merges = deliveriesOf(story).filter(({ state }) => state === "mesclada")
  return merges.length > 0 && merges.every(({ since }) => since < statusSince)
    ? `voltou para ${status} depois do merge`
    : undefined
}

/** Why the daemon leaves a story alone, merged or not; undefined if nobody seems to be at work on it. */
export const stillActive = (story: StoryInWave): CleanupCondition | undefined => {
  const sign = signOfLife(story)
  if (sign === undefined) return undefined
  const recovery = `conclua-a, ou rode \`orq limpar ${story.key}\` para limpá-la assim mesmo`
  return { reason: "us_ativa", message: `${story.key} ${sign}`, recovery }
}

/** By the cache: its present deliveries are merged, and nobody is at work on it. */
export const isMergedAndIdle = (story: StoryInWave, resources: Resources | undefined): boolean =>
  areMerged(currentAmong(storyDeliveries(story, resources))) && signOfLife(story) === undefined

/** Why the story may not be cleaned; undefined if it may. A closed MR beside a merged one holds nothing. */
export const gate = (story: StoryInWave, deliveries: ReadonlyArray<StoryDelivery>): CleanupCondition | undefined => {
  const current = currentAmong(deliveries)
  if (current.length === 0) {
    const none = story.spec ? "não tem MR além da spec" : "não tem MR"
    return {
      reason: "aguardando_merge",
      message: `${story.key} ${deliveries.length === 0 ? none : "foi reaberta e ainda não tem MR nova"}`,
      recovery: `ligue a MR com \`orq mr add ${story.key} <url>\`; ${giveUp(story)}`,
    }
  }
  const condition = unanswered(story, current) ?? unfinished(current) ?? unapproved(story, current)
  if (condition || current.some(isMerged)) return condition
  return {
    reason: "limpeza_recusada",
    message: `nenhuma MR de ${story.key} foi mesclada; fechada: ${current.map(({ id }) => id).join(", ")}`,
    recovery: giveUp(story),
  }
}

/** Those that may have come from this checkout. An MR does not say which local repository it is of. */
export const deliveriesFrom = (
  { repo, branch }: Checkout,
  deliveries: ReadonlyArray<StoryDelivery>,
): ReadonlyArray<StoryDelivery> =>
  deliveries.filter(({ kind, origin, sourceBranch }) => sourceBranch === branch && (kind === "MR" || origin === repo))

/** In a story of several repositories, the first merge may come before the next one's MR even exists. */
export const awaitedCheckout = (
  story: Story,
  { checkouts }: Resources,
  deliveries: ReadonlyArray<StoryDelivery>,
): CleanupCondition | undefined => {
  const merged = deliveries.filter(isMerged)
  // What the Go orq cached names no branch; the gate's own answers will.
  if (story.status === "done" || merged.some(({ past, sourceBranch }) => !past && sourceBranch === null))
    return undefined
  const awaited = checkouts.find(({ branch }) => {
    const repos = new Set(checkouts.filter((other) => other.branch === branch).map(({ repo }) => repo))
    const origins = new Set(merged.filter(({ sourceBranch }) => sourceBranch === branch).map(({ origin }) => origin))
    return origins.size < repos.size
  })
  return (
    awaited && {
      reason: "aguardando_merge",
      message: `nem todo repositório com a branch ${awaited.branch} tem MR mesclada, e a US não está em done`,
      recovery: `ligue a MR que falta ou rode \`orq us status ${story.key} done\``,
    }
  )
}
