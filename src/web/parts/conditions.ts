import type { AttentionItem } from "../../domain/attention/attention.ts"
import type { ShownCondition } from "../../domain/attention/shown-condition.ts"
import { attentionPath } from "../../domain/web/paths.ts"
import { type Content, type Html, html, outsideLink } from "../html.ts"
import { withoutPanes } from "../panes.ts"
import { ago, facts, type Look, look, sentence } from "./basics.ts"
import { icon } from "./icons.ts"

const looks: Readonly<Record<string, Look>> = {
  pendencia: look("Pendência", "attention", "question"),
  pane_bloqueado: look("Agente bloqueado", "bad", "blocked"),
  agente_parado: look("Agente parado", "attention", "idle"),
  pane_ausente: look("Agente sumiu", "bad", "alert"),
  pane_sem_agente: look("Agente saiu", "bad", "alert"),
  em_andamento: look("Em andamento", "active", "working"),
  mr_pronta: look("Pronta para revisar", "good", "mergeRequest"),
  sem_aprovacao: look("Falta aprovação", "attention", "reviewing"),
  pipeline_falhou: look("Pipeline falhou", "bad", "failed"),
  conflito: look("Conflito", "bad", "conflict"),
  mudancas_pedidas: look("Mudanças pedidas", "attention", "redo"),
  mensagem_sem_coordenador: look("Mensagem parada", "attention", "message"),
  falha_sistemica: look("Motor com falha", "bad", "motor"),
  motor_interrompido: look("Motor interrompido", "bad", "motor"),
  fonte_suspensa: look("Fonte suspensa", "bad", "alert"),
  limpeza_falhou: look("Limpeza falhou", "bad", "failed"),
  orcamento_do_dia: look("Orçamento do dia", "attention", "alert"),
  merge_nao_provado: look("Merge não provado", "attention", "merged"),
  projeto_nao_configurado: look("Projeto não configurado", "attention", "alert"),
}

const lookOf = ({ reason }: ShownCondition): Look =>
  looks[reason] ??
  look(
    reason.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase()),
    "attention",
    "alert",
  )

/** These findings name a pane, which the web does not. */
const aboutPanes: Readonly<Record<string, string>> = {
  pane_bloqueado: "o agente espera alguém no terminal",
  agente_parado: "o agente está parado, e a US ainda não terminou",
  pane_ausente: "o terminal do agente não existe mais",
  pane_sem_agente: "não há mais um agente no terminal desta US",
  pane_sem_estado: "o Herdr não deu notícia do agente",
  em_andamento: "está em andamento",
}

export const conditionMessage = ({ reason, message }: Pick<ShownCondition, "reason" | "message">): Content =>
  sentence(aboutPanes[reason] ?? message)

/** What to type, or to do. A command that names a pane gives way to the one that prints it. */
export const nextStep = (command: string | null): Content => {
  if (command === null) return null
  const step = command.startsWith("orq focar ") || withoutPanes(command) !== command ? "orq atencao" : command
  return /^(orq|git|gh|glab) /.test(step)
    ? html`<p class="command"><span>No terminal</span> <code>${step}</code></p>`
    : html`<p class="quiet">${sentence(step)}</p>`
}

const isAboutMergeRequest = ({ subject }: ShownCondition): boolean => /^https?:\/\//.test(subject)

/** Those that the web has a button for. */
const isRedo = ({ command }: ShownCondition): boolean => command?.startsWith("orq us refazer ") ?? false
const isReview = ({ command }: ShownCondition): boolean => /^(gh pr|glab mr) view /.test(command ?? "")

/** Why it needs the person, and what they can do. */
export const attentionCard = (item: AttentionItem, storyTitle: string | null | undefined, now: number): Html => {
  const { words, tone, icon: glyph = "alert" } = lookOf(item)
  const { story, coordinator, subject, since, command } = item
  const path = attentionPath(item)
  const actions = [
    isAboutMergeRequest(item) && outsideLink(subject, ["Abrir a MR", icon("outside")]),
    isRedo(item) && html`<a href="${path}#refazer">Pedir outra rodada</a>`,
    path !== "/" &&
      html`<a href="${path}">${story ? "Ver a US" : subject === "motor" ? "Ver o motor" : "Ver a onda"}</a>`,
  ]
  return html`<article class="card item row ${tone}">
    <span class="mark">${icon(glyph)}</span>
    <div class="grow">
      ${facts(html`<b>${words}</b>`, story ?? coordinator, ago(since, now))}
      ${storyTitle && html`<p class="title">${storyTitle}</p>`}
      <p class="why">${conditionMessage(item)}</p>
      ${!isRedo(item) && !isReview(item) && nextStep(command)}
      ${actions.some(Boolean) && html`<p class="links">${actions}</p>`}
    </div>
  </article>`
}
