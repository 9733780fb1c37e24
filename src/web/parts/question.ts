import { answerText, chosenOption, needsOption } from "../../domain/questions/answer.ts"
import { type Question, type QuestionOption, questionUrl } from "../../domain/questions/question.ts"
import { excerpt, firstCharacters } from "../../domain/text.ts"
import { storyPath } from "../../domain/web/paths.ts"
import type { Refused } from "../form.ts"
import { type Content, type Html, html } from "../html.ts"
import { markdown } from "../markdown.ts"
import { ago, badge, badges, facts, fold, type Look, linkButton, look, notice, when, withCode } from "./basics.ts"
import { formerForm, textForm } from "./forms.ts"
import { icon } from "./icons.ts"

const kindNames: Readonly<Record<string, string>> = {
  duvida: "Dúvida",
  autorizacao: "Autorização",
  decisao: "Decisão",
  validacao: "Validação",
}

export const kindName = ({ kind }: Question): string => (Object.hasOwn(kindNames, kind) && kindNames[kind]) || kind

export const questionLook = ({ state, noCoordinator }: Question): Look => {
  if (state === "aberta") return look("espera você", "attention", "question")
  if (state === "resolvida") return look("resolvida", "neutral", "done")
  return noCoordinator ? look("respondida, sem coordenador", "attention", "alert") : look("respondida", "good", "check")
}

const maxTitleLength = 200

/** A question's text may be a page long. Its title is the last line that asks something, or else the first. */
export const titled = ({ text }: Question): { readonly title: string; readonly rest: string } => {
  const lines = text.trim().split("\n")
  const asking = lines.findLastIndex((line) => line.trimEnd().endsWith("?") && line.length <= maxTitleLength)
  const chosen = Math.max(0, asking)
  const title = excerpt(lines[chosen] ?? "", maxTitleLength)
  // Taking a line out of the middle, or cutting one, would change what the rest says.
  const standsApart = !title.endsWith("…") && (chosen === 0 || chosen === lines.length - 1)
  return { title, rest: (standsApart ? lines.toSpliced(chosen, 1) : lines).join("\n").trim() }
}

export const questionBody = (detail: string | null): Html =>
  detail === null ? html`<p class="quiet">Sem detalhe.</p>` : markdown(detail, { topLevel: 2 })

export const changedFileNotice = ({ fileChanged }: Question): Content =>
  fileChanged &&
  notice("attention", "alert", "O arquivo desta pendência mudou depois de importado. Vale o que está aqui.")

export const answerView = (choice: Content, text: string | null, signature: Content): Html =>
  html`<div class="answer">${choice && html`<p class="choice">${icon("check")}<strong>${choice}</strong></p>`}
    ${text && html`<p class="typed">${text}</p>`}<p class="quiet">${signature}</p></div>`

export const currentAnswer = (question: Question): Content => {
  const { answeredAt, answeredBy, resolvedAt } = question
  return (
    (answeredAt ?? resolvedAt) &&
    answerView(
      chosenOption(question)?.title,
      answerText(question),
      facts(
        answeredAt && html`Respondida por ${answeredBy} em ${when(answeredAt)}`,
        resolvedAt && html`Resolvida em ${when(resolvedAt)}`,
      ),
    )
  )
}

type Choice = Omit<QuestionOption, "id"> & { readonly value: string }

const ownWords: Choice = { value: "", title: "Outra resposta", description: "", recommended: false }

const choices = (question: Question, picked: string | undefined): Content => {
  const listed = question.options.map((option) => ({ ...option, value: String(option.id) }))
  const required = needsOption(question)
  return (
    listed.length > 0 &&
    html`<fieldset class="options"><legend class="field">Escolha uma opção</legend>
      ${(required ? listed : [...listed, ownWords]).map(
        ({ value, title, description, recommended }) =>
          html`<label class="option">
            <input type="radio" name="opcao" value="${value}" ${required && "required"} ${value === picked && "checked"}>
            <span><strong>${title}</strong> ${recommended && badge(look("recomendada", "active", "star"))}
            ${description && html`<span class="typed">${withCode(description)}</span>`}</span>
          </label>`,
      )}</fieldset>`
  )
}

/** `id` is that of the element that holds it. */
export const answerForm = (question: Question, id: string, refused?: Refused): Html => {
  const action = `${questionUrl(undefined, question)}/responder`
  if (question.state === "resolvida") return formerForm(action, refused)
  const isAnswered = question.state === "respondida"
  const form = textForm({
    id: `${id}-resposta`,
    action,
    choices: choices(question, refused ? refused.option || undefined : question.optionId?.toString()),
    label: needsOption(question) ? "Comentário (opcional)" : "Sua resposta",
    required: question.options.length === 0,
    text: question.answer,
    button: isAnswered ? "Trocar a resposta" : "Responder",
    receipt: "Resposta registrada",
    refused,
  })
  return isAnswered
    ? html`<details id="${id}-trocar" class="more" ${refused && "open"}><summary>${fold}Mudar de ideia</summary>${form}</details>`
    : form
}

export const questionAnchor = ({ story, number }: Question): string => `pend-${story.replace("/", "-")}-${number}`

interface CardOptions {
  readonly now: number
  readonly storyTitle?: string | null | undefined
  readonly open?: boolean
  /** Tells it from another card of the same question in the page. */
  readonly prefix?: string
}

const maxCardText = 1500

/** Answerable where it stands. Its body is fetched when it is first unfolded. */
export const questionCard = (question: Question, { now, storyTitle, open, prefix = "" }: CardOptions): Html => {
  const { key, story, state, openedAt, resolvedAt, hasDetail, validationSha } = question
  const id = prefix + questionAnchor(question)
  const url = questionUrl(undefined, question)
  const { title, rest } = titled(question)
  const { tone } = questionLook(question)
  return html`<details id="${id}" class="card item ${tone}" data-keep="read" ${open && "open"}>
    <summary>
      <span class="mark">${icon(validationSha ? "spec" : "question")}</span>
      <span class="grow">
        ${facts(html`<b>${kindName(question)}</b>`, key, ago(resolvedAt ?? openedAt, now))}
        <span class="title">${title}</span>
        ${storyTitle && html`<span class="quiet clip">${storyTitle}</span>`}
        ${state === "respondida" && html`<span class="badges">${badges(questionLook(question))}</span>`}
      </span>${fold}
    </summary>
    <div class="inside">
      ${rest && html`<p class="typed">${firstCharacters(rest, maxCardText)}</p>`}
      ${hasDetail && html`<div data-lazy="${url}/corpo">${linkButton(url, "spec", "Ler o detalhe")}</div>`}
      ${validationSha && html`<p>${linkButton(url, "spec", "Ler a spec")}</p>`}
      ${changedFileNotice(question)}${currentAnswer(question)}${answerForm(question, id)}
      <p class="links"><a href="${url}">Abrir a pendência</a><a href="${storyPath(story)}">Ver a US</a></p>
    </div>
  </details>`
}
