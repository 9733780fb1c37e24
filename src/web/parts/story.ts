import { motorStoryOf } from "../../domain/attention/motor.ts"
import type { Snapshot } from "../../domain/snapshot.ts"
import type { PaneView } from "../../domain/sources/observation.ts"
import type { SpecState } from "../../domain/specs/spec.ts"
import { plural } from "../../domain/text.ts"
import { modelName, openQuestions, type Role, type Status, type Story } from "../../domain/waves/story.ts"
import { specPath, storyPath } from "../../domain/web/paths.ts"
import { isStale } from "../../domain/web/staleness.ts"
import { type Content, type Html, html, outsideLink } from "../html.ts"
import type { View } from "../pages/layout.ts"
import { ago, badge, badges, facts, fold, type Look, look, properties, readAgo, sentence } from "./basics.ts"
import { deliveryList, deliverySummary, staleLook } from "./deliveries.ts"
import { icon } from "./icons.ts"
import { stepLook } from "./motor.ts"
import { questionCard } from "./question.ts"

export const statusLooks: Record<Status, Look> = {
  wait: look("Wait", "neutral", "waiting"),
  plan: look("Plan", "active", "planning"),
  exec: look("Exec", "active", "working"),
  rev: look("Rev", "attention", "reviewing"),
  done: look("Done", "good", "done"),
}

export const statusLook = ({ status, cancelled }: Story): Look =>
  cancelled ? look("Cancelada", "neutral", "closed") : statusLooks[status]

const agentLooks: Record<NonNullable<PaneView["status"]>, Look> = {
  working: look("agente trabalhando", "active", "working"),
  blocked: look("agente bloqueado", "bad", "blocked"),
  idle: look("agente ocioso", "neutral", "idle"),
  done: look("agente terminou", "good", "check"),
  unknown: look("sem agente"),
  ausente: look("agente sumiu", "bad", "alert"),
}

export const specLooks: Record<SpecState, Look> = {
  registrada: look("spec registrada", "neutral", "spec"),
  em_validacao: look("spec em validação", "attention", "spec"),
  aprovada: look("spec aprovada", "good", "check"),
  mudou: look("spec mudou depois de aprovada", "bad", "alert"),
  mesclada: look("spec mesclada", "neutral", "merged"),
}

const roleNames: Record<Role, string> = {
  planejamento: "planejamento",
  implementacao: "implementação",
  revisao: "revisão",
}

const toneCount = 8

export const projectTag = (project: string, { projects }: Snapshot): Html => {
  const tone = (projects.find((each) => each.project === project)?.tone ?? 0) % toneCount
  return html`<span class="project tone-${tone}">${project}</span>`
}

export const unansweredIn = ({ questions, cancelled }: Story): number =>
  cancelled ? 0 : questions.filter(({ state }) => state === "aberta").length

export const waitingLook = (count: number): Look | false =>
  count > 0 && look(plural(count, "espera você", "esperam você"), "attention", "question")

/** Who is at work on it, and what it has delivered. */
export const storyBadges = (story: Story, snapshot: Snapshot): Content => {
  const { pane, tracker } = story
  const work = motorStoryOf(snapshot.motor, story)
  return [
    badges(
      waitingLook(unansweredIn(story)),
      work && stepLook(work),
      pane && (pane.status ? agentLooks[pane.status] : look("agente sem notícia")),
      pane && isStale("herdr", pane.updatedAt, snapshot) && staleLook,
    ),
    deliverySummary(story, snapshot),
    badges(isStale("taiga", tracker.updatedAt, snapshot) && { ...staleLook, words: "tracker vencido" }),
  ]
}

const trackerFacts = ({ tracker: { status, url, updatedAt, error } }: Story, now: number): Content =>
  (updatedAt ?? error) && [
    facts(updatedAt && outsideLink(url, status ?? "sem status"), updatedAt && readAgo(updatedAt, now)),
    error && html`<span class="failure">${sentence(error.message)}</span>`,
  ]

export const storyLinks = (keys: ReadonlyArray<string>): Content =>
  keys.length > 0 && facts(...keys.map((key) => html`<a href="${storyPath(key)}">${key}</a>`))

export const storyProperties = (story: Story, { snapshot, now }: View): Html =>
  properties(
    ["Projeto", projectTag(story.project, snapshot)],
    ["Status", facts(statusLook(story).words, ago(story.statusSince, now))],
    ["Tracker", trackerFacts(story, now)],
    ["Depende de", storyLinks(story.dependsOn)],
    ["Papel", story.role && facts(roleNames[story.role], story.round !== null && `rodada ${story.round}`)],
    ["Modelo", modelName(story)],
    [
      "Spec",
      story.spec && [badge(specLooks[story.spec.state]), html` <a href="${specPath(story.key)}">Ler a spec</a>`],
    ],
  )

export const storyAnchor = ({ project, ref }: Story): string => `us-${project}-${ref}`

export const storyRow = (story: Story, view: View): Html => {
  const { snapshot, now } = view
  const { words, tone, icon: glyph = "waiting" } = statusLook(story)
  const hasCardAbove = (key: string): boolean => view.attention.some(({ subject }) => subject === key)
  return html`<details id="${storyAnchor(story)}" class="story ${tone}">
    <summary>
      <span class="status">${icon(glyph)}</span>
      <span class="grow">
        <span class="title">${story.title ?? "Sem título"}</span>
        ${facts(story.id, html`<b>${words}</b>`, modelName(story), story.waitReason && ["espera: ", sentence(story.waitReason)])}
      </span>
      <span class="badges">${storyBadges(story, snapshot)}</span>${fold}
    </summary>
    <div class="inside">
      ${storyProperties(story, view)}${deliveryList(story, snapshot)}
      ${openQuestions(story).map((each) => questionCard(each, { now, prefix: hasCardAbove(each.key) ? "us-" : "" }))}
      <p class="links"><a href="${storyPath(story.key)}">Abrir a US</a></p>
    </div>
  </details>`
}
