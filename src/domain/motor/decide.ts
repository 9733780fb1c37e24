import type { Condition } from "../attention/condition.ts"
import type { Argv, DeclaredProject } from "../projects/projects.ts"
import { answerCommand } from "../questions/answer.ts"
import { isHandedOver } from "../waves/story.ts"
import { budgetLeft, isEstimated } from "./budget.ts"
import type { Facts, StoredFacts } from "./facts.ts"
import { maxAttempts } from "./failures.ts"
import { formatUsd } from "./spending.ts"
import { isBehind, type Parent, upstreamVersion } from "./stack.ts"
import { isOpenCause, isOverLimit, isReviewed, type NextTurn, nextTurn, undelivered } from "./turn.ts"
import type { Usage } from "./usage.ts"
import { hasEnded, isDelivered, isProposed, isStillMotors, type Work } from "./work.ts"

export type Decision =
  | { readonly action: "wait" | "release"; readonly condition: Condition }
  | { readonly action: "hearAnswer" | "claim" | "askAboutBudget" }
  | { readonly action: "openWorkspace" | "collect" | "takeIn" | "review" }
  | { readonly action: "prepare"; readonly argv: Argv }
  | { readonly action: "askAboutParent"; readonly parent: Parent }
  | { readonly action: "runAgent" | "askAboutRounds"; readonly turn: NextTurn }
  | { readonly action: "verify"; readonly argv: Argv; readonly tree: string }
  | { readonly action: "commit"; readonly tree: string }
  | { readonly action: "push" | "propose" | "announce"; readonly head: string }

/** What the motor does next for one story. */
export const decide = (facts: Facts): Decision => {
  const { story, project, work, claimed, attempts } = facts
  const standBy = (condition: Condition): Decision => ({ action: claimed ? "release" : "wait", condition })
  const withdrawal = whyWithdrawn(facts)
  const parent = droppedParent(facts)
  const turn = nextTurn(facts.causes)
  const delay = project && (claimed ? whyNoTurn(facts, project) : whyNotClaim(facts, project))

  if (withdrawal) return standBy(withdrawal)
  if (project === undefined) return standBy(unknownProject(story.project))
  if (attempts?.answered) return { action: "hearAnswer" }
  if (parent) return { action: "askAboutParent", parent }
  if (!claimed && !hasWorkToDo(facts, project)) return standBy(inReview)
  if (!claimed && delay) return standBy(delay)
  if (!claimed || work === undefined) return { action: "claim" }
  if (!work.opened) return { action: "openWorkspace" }
  if (work.tree === null) return { action: "collect" }
  if (needsTakeIn(facts, project, work)) return { action: "takeIn" }
  if (turn && mustAsk(facts, project, turn)) return { action: "askAboutRounds", turn }
  if (needsAgent(facts, project, work) && isStoryBudgetSpent(facts, project)) return { action: "askAboutBudget" }
  if (needsAgent(facts, project, work) && delay) return standBy(delay)
  if (project.prepare && needsPrepare(facts, project, work)) return { action: "prepare", argv: project.prepare }
  if (turn) return { action: "runAgent", turn }
  if (project.verify && isUnverified(project, work)) return { action: "verify", argv: project.verify, tree: work.tree }
  if (work.head === null) return { action: "commit", tree: work.tree }
  if (needsReview(facts, project, work)) return { action: "review" }
  if (work.head !== work.pushedHead) return { action: "push", head: work.head }
  if (!isProposed(work)) return { action: "propose", head: work.head }
  return { action: "announce", head: work.head }
}

type Test = (facts: Facts, project: DeclaredProject, work: Work) => boolean

const isUnverified = ({ verify }: DeclaredProject, { tree, verifiedTree }: Work): boolean =>
  verify !== undefined && verifiedTree !== tree

/** Nothing can be merged over an unresolved conflict, and `preparar` may well choke on its markers. */
const isConflicted = ({ causes }: Facts): boolean => nextTurn(causes)?.kind === "conflito"

const needsTakeIn: Test = (facts, project, work) =>
  work.head !== null && !isConflicted(facts) && isBehindUpstream(facts, project, work)

const needsReview: Test = ({ turns }, project, work) =>
  project.reviewer !== undefined && work.head !== null && !isUnverified(project, work) && !isReviewed(turns)

const needsAgent: Test = (facts, project, work) =>
  nextTurn(facts.causes) !== undefined || needsReview(facts, project, work)

/** The agent, `verificar` and git's hooks may all need what `preparar` installs. */
const needsPrepare: Test = (facts, project, work) => {
  const isPushed = work.head !== null && work.head === work.pushedHead
  const runsTools = needsAgent(facts, project, work) || isUnverified(project, work) || !isPushed
  return runsTools && !work.prepared && !isConflicted(facts)
}

const whyNoTurn = (facts: Facts, project: DeclaredProject): Condition | undefined =>
  facts.paused ?? dayBudgetSpent(facts, project)

const inReview: Condition = { reason: "em_revisao", message: "já foi entregue" }

const unknownProject = (slug: string): Condition => ({
  reason: "projeto_nao_configurado",
  message: `o projeto ${slug} não está em projetos.yaml`,
  recovery: `rode \`orq iniciar --projeto ${slug}\` no clone dele`,
})

/** Why the story is not, or is no longer, the motor's to work on. */
export const whyWithdrawn = ({ story, wave, work, claimed, hasClaim }: Facts): Condition | undefined => {
  const { key, status } = story
  if (story.cancelled) return { reason: "cancelada", message: "foi cancelada" }
  if (work?.takenOver && status !== "wait") {
    return { reason: "assumida", message: "uma pessoa a assumiu", recovery: `orq us refazer ${key} '…'` }
  }
  const delivered = isDelivered(story, work)
  if (work && delivered && hasEnded(story, work)) return { reason: "concluida", message: "já foi entregue" }
  if (!claimed && wave.closedAt !== null) return { reason: "onda_encerrada", message: "a onda foi encerrada" }
  if (isStillMotors(story, work) && (hasClaim || delivered)) return undefined
  if (claimed) return { reason: "com_outro", message: "uma pessoa a tirou do motor" }
  if (status === "wait") return undefined
  return isHandedOver(story)
    ? { reason: "entregue_por_outro", message: "já foi entregue" }
    : { reason: "com_outro", message: `está em ${status}, fora do motor` }
}

export const droppedEvidence = ({ key, delivery }: Parent): string => `descartada ${key} ${delivery.id}`

/** A dependency whose code will never reach the base, and about which nobody has been asked yet. */
const droppedParent = ({ parents, causes, work, notYet }: Facts): Parent | undefined =>
  parents
    .filter(
      ({ key, state, hasOpenChild }) =>
        state === "dropped" && !hasOpenChild && (work?.pushedHead ? key in work.parents : !notYet),
    )
    .find((parent) => !causes.some(({ evidence }) => evidence === droppedEvidence(parent)))

export const upstreamVersionOf = ({ story, parents }: StoredFacts, project: DeclaredProject, work: Work): string =>
  upstreamVersion(story, work, parents, project.reactTo.includes("conflito"))

const isBehindUpstream = (facts: Facts, project: DeclaredProject, work: Work): boolean =>
  isBehind(work, upstreamVersionOf(facts, project, work))

const hasWorkToDo = (facts: Facts, project: DeclaredProject): boolean => {
  const { story, work, hasClaim, causes, turns } = facts
  if (work === undefined || hasClaim || !isDelivered(story, work)) return true
  const unannounced = work.head !== work.announcedHead || !isProposed(work) || undelivered(turns).length > 0
  return unannounced || nextTurn(causes) !== undefined || isBehindUpstream(facts, project, work)
}

/** The story is starting, or was sent back, and no turn has been asked for or finished since. */
export const lacksFirstCause = ({ story, work, turns, causes }: StoredFacts): boolean =>
  !isDelivered(story, work) &&
  undelivered(turns).every(({ cause }) => cause === "conflito") &&
  !causes.filter(isOpenCause).some(({ kind }) => kind === "inicial" || kind === "pedido")

export const wantsTurn = (facts: Facts): boolean => nextTurn(facts.causes) !== undefined || lacksFirstCause(facts)

export const mayNeedTurn = (facts: Facts, { reviewer }: DeclaredProject): boolean =>
  reviewer !== undefined || wantsTurn(facts)

const whyNotClaim = (facts: Facts, project: DeclaredProject): Condition | undefined => {
  const { story, attempts, failedInRun, isManualRun } = facts
  const question = story.questions.find(({ number }) => number === attempts?.question)
  if (attempts && question) {
    const recovery = answerCommand(question)
    // With no turn to pay for, each run checks once whether the person has fixed it by hand.
    if (attempts.needsAnswer && (wantsTurn(facts) || failedInRun)) {
      return { reason: "aguarda_resposta", message: `aguarda a resposta de ${question.id}`, recovery }
    }
    if (wantsTurn(facts) && isStoryBudgetSpent(facts, project)) return storyBudgetSpent(facts, project)
    if (attempts.failures >= maxAttempts && !isManualRun && !attempts.needsAnswer) {
      return { reason: "tentativas", message: `falhou ${attempts.failures} vezes`, recovery }
    }
  }
  if (failedInRun && isManualRun) return { reason: "falhou", message: "falhou nesta execução" }
  return facts.notYet ?? facts.paused ?? (mayNeedTurn(facts, project) ? dayBudgetSpent(facts, project) : undefined)
}

const mustAsk = (facts: Facts, { rounds }: DeclaredProject, turn: NextTurn): boolean =>
  facts.attempts?.needsAnswer === true || isOverLimit(turn, facts, rounds)

const isStoryBudgetSpent = ({ turns, dayUse }: Facts, { budget }: DeclaredProject): boolean =>
  budgetLeft(budget, turns, dayUse).story <= 0

const howCounted = (usages: ReadonlyArray<Usage>): string =>
  isEstimated(usages) ? " (estimado pelos tokens, pois o agente não diz o custo)" : ""

export const storyBudgetSpent = ({ turns }: StoredFacts, { budget }: DeclaredProject): Condition => ({
  reason: "orcamento_da_us",
  message: `gastou o orçamento de ${formatUsd(budget.story ?? 0)} por US${howCounted(turns)}`,
  recovery: "aumente orcamento.us em projetos.yaml",
})

/** It passes by itself, when a turn ends and gives back what it did not spend. */
const dayBudgetReserved: Condition = {
  reason: "sem_vaga",
  message: "o resto do orçamento do dia está reservado aos turnos em curso",
}

const dayBudgetSpent = ({ turns, dayUse }: Facts, { slug, budget }: DeclaredProject): Condition | undefined => {
  const { day, unreserved } = budgetLeft(budget, turns, dayUse)
  if (day > 0) return unreserved > 0 ? undefined : dayBudgetReserved
  return {
    reason: "orcamento_do_dia",
    message: `${slug} gastou o orçamento de ${formatUsd(budget.day ?? 0)} das últimas 24 horas${howCounted(dayUse.ended)}`,
    recovery: "aumente orcamento.dia em projetos.yaml, ou espere",
  }
}
