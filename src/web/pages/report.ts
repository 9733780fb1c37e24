import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import type { DeliveredStory, HeldStory, NightReport } from "../../domain/motor/night-report.ts"
import { describeSpending, reportTitle, reportTotals, unorderedTitle } from "../../domain/motor/night-report-text.ts"
import { formatCost } from "../../domain/motor/spending.ts"
import type { MotorStory } from "../../domain/motor/state.ts"
import { storyPath } from "../../domain/web/paths.ts"
import { type Content, type Html, html, outsideLink } from "../html.ts"
import { markdown } from "../markdown.ts"
import {
  badges,
  emptyState,
  facts,
  heading,
  look,
  notice,
  section,
  sentence,
  type Tone,
  when,
} from "../parts/basics.ts"
import { nextStep } from "../parts/conditions.ts"
import { conflictLook, pipelineLooks, stateLook } from "../parts/deliveries.ts"
import { type Icon, icon } from "../parts/icons.ts"
import { stepLook } from "../parts/motor.ts"
import type { Page, View } from "./layout.ts"

const entry = (each: DeliveredStory | HeldStory, tone: Tone, mark: Content, body: Content, action: Content): Html =>
  html`<article class="card item row ${tone}"><span class="mark">${mark}</span><div class="grow">
    ${facts(each.story, describeSpending(each))}<h3 class="title">${each.title ?? each.story}</h3>${body}
    <p class="links">${action}<a href="${storyPath(each.story)}">Ver a US</a></p>
  </div></article>`

/** `place` in the order of merging counts from 1, and is 0 for a story that is not in it. */
const delivered = (each: DeliveredStory, place: number): Html => {
  const { url, branch, state, pipeline, conflict, after, summary } = each
  const isOpen = state !== "mesclada"
  const body = html`<p class="badges">${badges(
    stateLook(state),
    isOpen && pipeline && pipelineLooks[pipeline],
    isOpen && conflict && conflictLook,
    after.length > 0 && look(`depois de ${after.join(", ")}`, "neutral", "stack"),
  )}</p>${summary && markdown(summary, { topLevel: 4 })}${url === null && html`<p><code>${branch}</code></p>`}`
  const link = url && outsideLink(url, ["Abrir a MR", icon("outside")])
  return entry(each, place > 0 ? "good" : "neutral", place > 0 ? place : icon("merged"), body, link)
}

/** An answer is given on the story's page, not at a terminal. */
const held =
  (tone: Tone, glyph: Icon) =>
  (each: HeldStory): Html => {
    const asks = each.command?.startsWith("orq pend ") ?? false
    const body = [html`<p class="why typed">${sentence(each.message)}</p>`, !asks && nextStep(each.command)]
    return entry(each, tone, icon(glyph), body, asks && html`<a href="${storyPath(each.story)}">Responder</a>`)
  }

const underWay = (each: HeldStory, work: MotorStory): Html =>
  entry(each, "active", icon("motor"), html`<p class="badges">${badges(stepLook(work))}</p>`, null)

const figures = (report: NightReport, waiting: number): Html => {
  const figure = (name: string, value: Content): Html => html`<div class="card"><dt>${name}</dt><dd>${value}</dd></div>`
  return html`<dl class="figures">${figure("Entregues", report.delivered.length)}${figure("Falhas", report.failures.length)}
    ${figure("Aguardando", waiting)}${figure("Custo", formatCost(report).replace(/^custo /, ""))}</dl>`
}

export const reportPage = ({ snapshot }: View, report: NightReport, source: string): Page => {
  const { waveIds, mergeOrder, startedAt, endedAt, failures, warnings } = report
  const [waiting, running] = Arr.partitionMap(report.waiting, (each) => {
    const work = snapshot.motor.stories.find(({ story, step }) => story === each.story && step !== null)
    return work ? Either.right(underWay(each, work)) : Either.left(each)
  })
  const entries = report.delivered.map((each) => delivered(each, mergeOrder.indexOf(each.story) + 1))
  const lists = [
    figures(report, waiting.length),
    section("mesclar", "Para mesclar, nesta ordem", entries.slice(0, mergeOrder.length)),
    section("falhas", "Falhas", failures.map(held("bad", "failed"))),
    section("aguardando", "Aguardando", waiting.map(held("attention", "clock"))),
    section("em-curso", "Em curso", running),
    section("outras", unorderedTitle(report), entries.slice(mergeOrder.length)),
  ]
  return {
    title: "Relatório",
    section: "report",
    source,
    width: "reading",
    body: html`${heading({
      title: "Relatório da noite",
      below:
        waveIds.length > 0 &&
        facts(
          `${waveIds.length === 1 ? "Onda" : "Ondas"} ${waveIds.join(", ")}`,
          startedAt && endedAt && html`${when(startedAt)} a ${when(endedAt)}`,
          reportTotals(report),
        ),
    })}
    ${warnings.map(({ message, command }) => [notice("bad", "alert", sentence(message)), nextStep(command)])}
    ${waveIds.length > 0 ? lists : emptyState("report", reportTitle(report), "Depois de uma noite, as entregas aparecem aqui, na ordem de merge.")}`,
  }
}
