import type { AttentionItem } from "../../domain/attention/attention.ts"
import { isRunning } from "../../domain/motor/state.ts"
import { openStories, openWaves, type Snapshot } from "../../domain/snapshot.ts"
import { plural } from "../../domain/text.ts"
import { openQuestions, type Story } from "../../domain/waves/story.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import { motorPath } from "../../domain/web/paths.ts"
import { sourceStates } from "../../domain/web/staleness.ts"
import { digestOf, unchangedRow } from "../held-rows.ts"
import { type Content, type Html, html, withQuery } from "../html.ts"
import { emptyState, facts, notice, section, sentence, tabs } from "../parts/basics.ts"
import { attentionCard } from "../parts/conditions.ts"
import { icon } from "../parts/icons.ts"
import { motorLook } from "../parts/motor.ts"
import { questionCard } from "../parts/question.ts"
import { rail, sourceNames } from "../parts/rail.ts"
import { projectTag, storyAnchor, storyRow } from "../parts/story.ts"
import { byUrgency, waveCard } from "../parts/wave.ts"
import type { Page, View } from "./layout.ts"

export const storyTitles = (snapshot: Snapshot): ReadonlyMap<string | null, string | null> =>
  new Map(openStories(snapshot).map(({ key, title }) => [key, title]))

const hasProject = (project: string, { stories }: Wave): boolean => stories.some((story) => story.project === project)

const situation = ({ snapshot }: View, items: ReadonlyArray<AttentionItem>, waves: number): Html => {
  const questions = items.filter(({ reason }) => reason === "pendencia").length
  const behind = sourceStates(snapshot).filter(
    ({ name, inUse, stale }) => stale || (inUse && snapshot.sources[name].error),
  )
  return html`<div class="heading situation ${items.length > 0 ? "attention" : "good"}">
    <h1>${
      items.length > 0
        ? html`<b>${items.length}</b> ${items.length === 1 ? "item precisa" : "itens precisam"} de você`
        : html`${icon("done")}Nada precisa de você`
    }</h1>
    <p class="lead">${facts(
      waves === 0 ? "Nenhuma onda aberta" : plural(waves, "onda aberta", "ondas abertas"),
      questions > 0 && html`<a href="/pendencias">${plural(questions, "pendência")}</a>`,
      isRunning(snapshot.motor) && html`<a href="${motorPath}">motor ${motorLook(snapshot.motor).words}</a>`,
    )}</p>
    ${
      behind.length > 0 &&
      notice(
        "attention",
        "clock",
        html`Sem leitura recente de <a href="#fontes">${behind.map(({ name }) => sourceNames[name]).join(", ")}</a>.`,
      )
    }
  </div>`
}

/** Questions come first, since they are answered here. The oldest is unfolded. */
const attentionCards = ({ snapshot, now }: View, items: ReadonlyArray<AttentionItem>): ReadonlyArray<Html> => {
  const titles = storyTitles(snapshot)
  const asked = new Set(items.filter(({ reason }) => reason === "pendencia").map(({ subject }) => subject))
  return [
    ...snapshot.openQuestions
      .filter(({ key }) => asked.has(key))
      .map((question, index) =>
        questionCard(question, { now, storyTitle: titles.get(question.story), open: index === 0 }),
      ),
    ...items
      .filter(({ reason }) => reason !== "pendencia")
      .map((item) => attentionCard(item, titles.get(item.story), now)),
  ]
}

const projectTabs = (snapshot: Snapshot, current: string | undefined): Content => {
  const waves = openWaves(snapshot)
  const projects = [...new Set(openStories(snapshot).map(({ project }) => project))].sort()
  const counted = (name: Content, count: number): Html => html`${name} <span class="count">${count}</span>`
  return (
    projects.length > 0 &&
    tabs("Projetos", [
      { href: "/", content: counted("Todas as ondas", waves.length), current: current === undefined },
      ...projects.map((project) => ({
        href: `/projeto/${project}`,
        content: counted(projectTag(project, snapshot), waves.filter((wave) => hasProject(project, wave)).length),
        current: project === current,
      })),
    ])
  )
}

const noWaves = emptyState(
  "stack",
  "Nenhuma onda aberta",
  sentence("Comece um projeto com `orq iniciar`, ou declare uma onda com `orq aplicar -f ondas.yaml`."),
)

export const centralPage = (view: View, project: string | undefined): Page => {
  const waves = byUrgency(openWaves(view.snapshot).filter((wave) => project === undefined || hasProject(project, wave)))
  const items = view.attention.filter(
    ({ waveId }) => project === undefined || waveId === null || waves.some(({ id }) => id === waveId),
  )
  const rows = new Set<string>()
  const rowOf = (story: Story): Html => {
    const row = storyRow(story, view)
    // The page's script must see each form again, to tell whether a draft still has its place.
    if (openQuestions(story).length > 0) return row
    const digest = digestOf(String(row))
    rows.add(digest)
    return view.held.has(digest) ? unchangedRow(storyAnchor(story)) : row
  }
  const cards = waves.map((wave, index) => waveCard(wave, wave.stories.map(rowOf), view, index === 0))
  return {
    title: project ?? "Central",
    section: "central",
    source: withQuery("/vivo", { projeto: project }),
    rows,
    body: html`${projectTabs(view.snapshot, project)}${situation(view, items, waves.length)}
      <div class="central">
        <section id="atencao" class="stack" aria-label="Precisa de você">${attentionCards(view, items)}</section>
        <div class="waves">${section("ondas", "Ondas", cards) || noWaves}</div>
        ${rail(view)}
      </div>`,
  }
}
