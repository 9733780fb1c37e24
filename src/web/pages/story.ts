import { storyExplainer, type WaveFacts } from "../../domain/attention/explain.ts"
import { motorStoryOf } from "../../domain/attention/motor.ts"
import { areMerged, deliveriesOf } from "../../domain/deliveries/delivery.ts"
import { type MotorStory, willTake } from "../../domain/motor/state.ts"
import { openQuestions, type Story } from "../../domain/waves/story.ts"
import { isOpen } from "../../domain/waves/wave.ts"
import { diaryPath, storyPath, wavePath } from "../../domain/web/paths.ts"
import type { Refused } from "../form.ts"
import { type Content, html, withQuery } from "../html.ts"
import { ago, badge, facts, heading, notice, properties, section, sentence } from "../parts/basics.ts"
import { conditionMessage, nextStep } from "../parts/conditions.ts"
import { deliveryList } from "../parts/deliveries.ts"
import { formerForm, textForm } from "../parts/forms.ts"
import { logView, phaseTrack, workFacts } from "../parts/motor.ts"
import { questionCard } from "../parts/question.ts"
import { statusLook, storyBadges, storyLinks, storyProperties } from "../parts/story.ts"
import type { Page, View } from "./layout.ts"

export interface StoryDetails {
  readonly story: Story
  readonly waveFacts: WaveFacts
  /** The end of its log. */
  readonly log: string
  /** The visit follows a request for another round. */
  readonly requested: boolean
  readonly refused: Refused | undefined
}

/** Questions have cards of their own, and a story that is moving has its badges. */
const shownElsewhere = ["pendencia", "pendencia_respondida", "em_andamento"]

const reasons = ({ story, waveFacts }: StoryDetails, now: number): Content => {
  const found = storyExplainer(waveFacts)(story).reasons.filter(({ reason }) => !shownElsewhere.includes(reason))
  return (
    found.length > 0 &&
    html`<section class="card panel"><h2>O que falta</h2><ul class="reasons">${found.map(
      (shown) =>
        html`<li><p class="why">${conditionMessage(shown)} <span class="quiet">${ago(shown.since, now)}</span></p>
          ${nextStep(shown.command)}</li>`,
    )}</ul></section>`
  )
}

const redoForm = ({ story, waveFacts: { wave, motor }, requested, refused }: StoryDetails): Content => {
  const action = `${storyPath(story.key)}/refazer`
  if (!motorStoryOf(motor, story) || story.cancelled || !isOpen(wave) || areMerged(deliveriesOf(story))) {
    return formerForm(action, refused)
  }
  const idle = `O motor não está rodando para esta US. O pedido espera por \`orq motor run --issues ${story.key}\`.`
  return html`<section id="refazer" class="card panel" data-keep="typed"><h2>Pedir outra rodada</h2>
    ${requested && notice("good", "check", "Rodada pedida.")}
    ${textForm({
      id: "refazer-pedido",
      action,
      label: "O que o agente deve mudar",
      required: true,
      button: "Refazer",
      receipt: "Rodada pedida",
      refused,
    })}
    ${!willTake(motor, story) && html`<p class="quiet">${sentence(idle)}</p>`}</section>`
}

const workPanel = (work: MotorStory, log: string): Content =>
  html`<section class="card panel"><h2>No motor</h2>
    ${work.step && phaseTrack(work.step)}${workFacts(work)}
    ${work.latestAction && html`<p class="action">${sentence(work.latestAction)}</p>`}
    ${logView("log", log, "tall")}
    ${properties(["Branch", html`<code>${work.branch}</code>`], ["Empilhada sobre", storyLinks(work.stackedOn)])}
  </section>`

export const storyPage = (view: View, details: StoryDetails): Page => {
  const { snapshot, now } = view
  const { story, waveFacts, log, requested } = details
  const { wave, motor } = waveFacts
  const work = motorStoryOf(motor, story)
  const questions = openQuestions(story).map((each) => questionCard(each, { now, open: each.state === "aberta" }))
  const resolved = story.questions.filter(({ open }) => !open).map((each) => questionCard(each, { now }))
  return {
    title: `${story.id}: ${story.title ?? story.key}`,
    section: work ? "motor" : "central",
    source: withQuery(storyPath(story.key), { pedida: requested ? 1 : undefined }),
    body: html`${heading({
      back: [isOpen(wave) ? wavePath(wave.id) : diaryPath(wave.id), `Onda ${wave.id}`],
      above: [badge(statusLook(story)), storyBadges(story, snapshot)],
      title: story.title ?? story.id,
      below: facts(story.key, wave.title),
    })}
    <div class="split">
      <div class="stack">${questions}${!work?.step && reasons(details, now)}
        ${work ? workPanel(work, log) : logView("log", log, "tall")}${section("resolvidas", "Resolvidas", resolved)}</div>
      <div class="stack side">${redoForm(details)}
        <section class="card panel"><h2>Detalhes</h2>${storyProperties(story, view)}${deliveryList(story, snapshot)}</section></div>
    </div>`,
  }
}
