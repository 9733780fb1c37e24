import { type Delivery, isFinished, linkedTo } from "../../domain/deliveries/delivery.ts"
import type { Approval, MergeState, Pipeline } from "../../domain/deliveries/merge-request.ts"
import type { Snapshot } from "../../domain/snapshot.ts"
import type { Story } from "../../domain/waves/story.ts"
import { isStale } from "../../domain/web/staleness.ts"
import { type Content, type Html, html, outsideLink } from "../html.ts"
import { badges, type Look, look, sentence } from "./basics.ts"
import { icon } from "./icons.ts"

export const staleLook = look("vencido", "attention", "clock")

const stateLooks: Record<MergeState, Look> = {
  draft: look("draft", "neutral", "mergeRequest"),
  aberta: look("aberta", "active", "mergeRequest"),
  pronta: look("pronta", "good", "mergeRequest"),
  mesclada: look("mesclada", "neutral", "merged"),
  fechada: look("fechada", "neutral", "closed"),
}

export const stateLook = (state: MergeState | null): Look =>
  state ? stateLooks[state] : look("estado desconhecido", "neutral", "mergeRequest")

export const pipelineLooks: Record<Pipeline, Look> = {
  sucesso: look("pipeline passou", "good", "check"),
  falhou: look("pipeline falhou", "bad", "failed"),
  rodando: look("pipeline rodando", "active", "working"),
  pendente: look("pipeline na fila", "neutral", "clock"),
  sem: look("sem pipeline"),
}

const approvalLooks: Record<Approval, Look> = {
  aprovada: look("aprovada", "good", "check"),
  pendente: look("falta aprovação", "neutral", "reviewing"),
  nao_exigida: look("aprovação não exigida"),
}

export const conflictLook = look("conflito", "bad", "conflict")

export const hasFailedPipeline = (delivery: Delivery): boolean =>
  !isFinished(delivery) && delivery.pipeline === "falhou"

const isOutOfDate = (delivery: Delivery, story: Story, snapshot: Snapshot): boolean =>
  !isFinished(delivery) &&
  story.mergeRequests.some(({ url, updatedAt }) => url === delivery.url && isStale("mr", updatedAt, snapshot))

/** One badge for each, and one for what is wrong with it. */
export const deliverySummary = (story: Story, snapshot: Snapshot): Content =>
  linkedTo(story).map((delivery) => {
    const state = stateLook(delivery.state)
    return badges(
      look(`${delivery.kind === "MR" ? delivery.label : "branch"} ${state.words}`, state.tone, state.icon),
      hasFailedPipeline(delivery) && pipelineLooks.falhou,
      !isFinished(delivery) && delivery.conflict && conflictLook,
      isOutOfDate(delivery, story, snapshot) && staleLook,
    )
  })

const health = ({ pipeline, approval, changesRequested, conflict }: Delivery): Content =>
  badges(
    pipeline ? pipelineLooks[pipeline] : look("pipeline desconhecida"),
    approval ? approvalLooks[approval] : look("aprovação desconhecida"),
    changesRequested && look("mudanças pedidas", "attention", "redo"),
    conflict && conflictLook,
  )

const deliveryRow = (delivery: Delivery, story: Story, snapshot: Snapshot): Html => {
  const { kind, url, label, title, state, infrastructure, ofSpec, precondition, error } = delivery
  const failure = error ?? story.mergeRequests.find((each) => each.url === url)?.healthError
  return html`<li>
    ${outsideLink(url, [icon(kind === "MR" ? "mergeRequest" : "branch"), html`<span><b>${label}</b> ${title}</span>`], "target")}
    <span class="badges">${badges(stateLook(state), infrastructure && look("IaC"), ofSpec && look("da spec"))}
      ${kind === "MR" && !isFinished(delivery) && health(delivery)}
      ${badges(isOutOfDate(delivery, story, snapshot) && staleLook)}</span>
    ${precondition && html`<p class="quiet">Antes do merge: ${precondition}</p>`}
    ${failure && html`<p class="failure">A última consulta falhou: ${sentence(failure.message)}</p>`}
  </li>`
}

export const deliveryList = (story: Story, snapshot: Snapshot): Content => {
  const deliveries = linkedTo(story)
  return (
    deliveries.length > 0 &&
    html`<ul class="deliveries">${deliveries.map((each) => deliveryRow(each, story, snapshot))}</ul>`
  )
}
