import { questionUrl } from "../../domain/questions/question.ts"
import type { SpecContent } from "../../domain/specs/files.ts"
import { specPath, storyPath } from "../../domain/web/paths.ts"
import type { QuestionInContext } from "../backend.ts"
import type { Refused } from "../form.ts"
import { type Content, html, outsideLink, withQuery } from "../html.ts"
import { ago, badges, facts, fold, heading, look, notice, when } from "../parts/basics.ts"
import { deliveryList } from "../parts/deliveries.ts"
import {
  answerForm,
  answerView,
  changedFileNotice,
  currentAnswer,
  kindName,
  questionAnchor,
  questionBody,
  questionLook,
  titled,
} from "../parts/question.ts"
import { specReader } from "../parts/spec.ts"
import type { Page, View } from "./layout.ts"

export interface QuestionDetails extends QuestionInContext {
  /** For a `validacao`, the spec at the commit that it asks about. */
  readonly spec: SpecContent | undefined
  readonly tab: string | null
  /** The visit follows an answer. */
  readonly recorded: boolean
  readonly refused: Refused | undefined
}

const earlierAnswers = ({ answers }: QuestionDetails): Content =>
  answers.length > 1 &&
  html`<details id="anteriores" class="more"><summary>${fold}Respostas anteriores (${answers.length - 1})</summary>
    <div class="stack">${answers
      .slice(0, -1)
      .toReversed()
      .map(({ at, by, optionTitle, text }) => answerView(optionTitle, text, facts(by, when(at))))}</div></details>`

const specAskedAbout = ({ question, story, spec, tab }: QuestionDetails): Content => {
  if (spec?.version === undefined) {
    const current = story.spec && html`<a href="${specPath(story.key)}">Leia a versão atual.</a>`
    return notice("attention", "alert", ["A versão da spec que esta pendência valida não está guardada. ", current])
  }
  const mergeRequestUrl = story.spec?.mergeRequestUrl ?? null
  return specReader({ files: spec.version.files, path: questionUrl(undefined, question), tab, mergeRequestUrl })
}

export const questionPage = ({ snapshot, now }: View, details: QuestionDetails): Page => {
  const { question, story, detail, spec, tab, recorded, refused } = details
  const { key, openedAt, validationSha } = question
  const { title, rest } = titled(question)
  const id = questionAnchor(question)
  const text = html`${rest && html`<p class="typed">${rest}</p>`}${detail !== null && questionBody(detail)}`
  const reading = html`${(rest !== "" || detail !== null) && html`<article class="card sheet stack">${text}</article>`}
    ${changedFileNotice(question)}${spec && specAskedAbout(details)}`
  const answering = html`<section id="${id}" class="card sheet stack" data-keep="typed" aria-label="Resposta">
      ${recorded && notice("good", "check", "Resposta registrada.")}
      ${currentAnswer(question)}${answerForm(question, id, refused)}${earlierAnswers(details)}
    </section>
    ${deliveryList(story, snapshot)}`
  return {
    title: `${question.id}: ${title}`,
    section: "questions",
    source: withQuery(questionUrl(undefined, question), {
      aba: tab ?? undefined,
      registrada: recorded ? 1 : undefined,
    }),
    width: spec ? undefined : "reading",
    body: html`${heading({
      back: ["/pendencias", "Pendências"],
      above: badges(
        questionLook(question),
        look(kindName(question)),
        detail === null && rest === "" && !spec && look("enviada sem detalhes"),
      ),
      title,
      below: facts(
        html`<a href="${storyPath(story.key)}">${story.title ?? story.id}</a>`,
        key,
        ago(openedAt, now),
        validationSha && html`commit <code>${validationSha.slice(0, 12)}</code>`,
        story.tracker.url && outsideLink(story.tracker.url, "no tracker"),
      ),
    })}
    <div class="${spec ? "split" : "stack"}"><div class="stack">${reading}</div><div class="stack side">${answering}</div></div>`,
  }
}
