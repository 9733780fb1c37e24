import type { Question } from "../../domain/questions/question.ts"
import type { Paged } from "../backend.ts"
import { type Content, html, withQuery } from "../html.ts"
import { emptyState, heading, pager, section, tabs } from "../parts/basics.ts"
import { questionCard } from "../parts/question.ts"
import { type FilterName, filterNames, matches, type QuestionFilter } from "../question-filter.ts"
import { storyTitles } from "./central.ts"
import type { Page, View } from "./layout.ts"

const listTabs = (current: "/pendencias" | "/historico"): Content =>
  tabs("Listas", [
    { href: "/pendencias", content: "Abertas", current: current === "/pendencias" },
    { href: "/historico", content: "Histórico", current: current === "/historico" },
  ])

const filterLabels: Record<FilterName, string> = { projeto: "Projeto", coord: "Coordenador", onda: "Onda" }

const filters = ({ chosen, offered }: QuestionFilter): Content =>
  filterNames.some((name) => chosen[name] || (offered[name]?.length ?? 0) > 1) &&
  html`<form id="filtros" class="filters" action="/pendencias" data-filters>
    ${filterNames.map(
      (name) =>
        html`<label class="field">${filterLabels[name]}<select name="${name}"><option value="">${name === "onda" ? "Todas" : "Todos"}</option>
          ${offered[name]?.map((value) => html`<option value="${value}" ${value === chosen[name] && "selected"}>${value}</option>`)}
        </select></label>`,
    )}
    <button class="button">Filtrar</button>
  </form>`

export const questionsPage = ({ snapshot, now }: View, filter: QuestionFilter): Page => {
  const titles = storyTitles(snapshot)
  const cards = (wanted: Question["state"]): ReadonlyArray<Content> =>
    snapshot.openQuestions
      .filter((question) => question.state === wanted && matches(filter.chosen, question))
      .map((question) => questionCard(question, { now, storyTitle: titles.get(question.story) }))
  const none = emptyState("done", "Nenhuma pergunta espera você", "Quando um agente perguntar, aparece aqui na hora.")
  return {
    title: "Pendências",
    section: "questions",
    source: withQuery("/pendencias", filter.chosen),
    width: "reading",
    body: html`${listTabs("/pendencias")}${heading({ title: "Pendências" })}${filters(filter)}
      ${section("esperando", "Esperam você", cards("aberta")) || none}
      ${section("respondidas", "Respondidas", cards("respondida"))}`,
  }
}

export const historyPage = ({ now }: View, questions: Paged<Question>): Page => ({
  title: "Histórico",
  section: "questions",
  source: withQuery("/historico", { pagina: questions.page }),
  width: "reading",
  body: html`${listTabs("/historico")}${heading({ title: "Pendências resolvidas" })}
    <div class="stack">${questions.items.map((question) => questionCard(question, { now }))}</div>
    ${questions.items.length === 0 && emptyState("diary", "Nenhuma ainda", "As decisões tomadas ficam guardadas aqui.")}
    ${pager("/historico", questions)}`,
})
