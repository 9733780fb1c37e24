import type { JournalEvent } from "../../domain/waves/journal.ts"
import { isOpen, type Wave } from "../../domain/waves/wave.ts"
import { diaryPath, storyPath, wavePath } from "../../domain/web/paths.ts"
import type { Paged } from "../backend.ts"
import { shownDetail } from "../diary-detail.ts"
import type { Refused } from "../form.ts"
import { type Html, html, withQuery } from "../html.ts"
import { facts, heading, pager, when } from "../parts/basics.ts"
import { dependencyGraph } from "../parts/graph.ts"
import { conversation, progress, waveBadges, waveFacts } from "../parts/wave.ts"
import type { Page, View } from "./layout.ts"

interface DiaryDetails {
  readonly wave: Wave
  readonly events: Paged<JournalEvent>
  /** A message that was turned away. */
  readonly refused: Refused | undefined
}

const eventRow = (event: JournalEvent): Html => {
  const { id, at, type, story } = event
  const detail = shownDetail(event)
  return html`<li id="evento-${id}">
    ${facts(html`<b>${type}</b>`, story && html`<a href="${storyPath(story)}">${story}</a>`, when(at))}
    ${detail && html`<code>${detail}</code>`}</li>`
}

export const diaryPage = (view: View, { wave, events, refused }: DiaryDetails): Page => ({
  title: `Onda ${wave.id}: ${wave.title}`,
  section: "central",
  source: withQuery(diaryPath(wave.id), { pagina: events.page }),
  body: html`${heading({
    back: [isOpen(wave) ? wavePath(wave.id) : "/", "Central"],
    above: waveBadges(wave),
    title: html`<span class="number">Onda ${wave.id}</span> ${wave.title}`,
    below: [
      waveFacts(wave, view),
      facts(html`Criada em ${when(wave.createdAt)}`, wave.closedAt && html`encerrada em ${when(wave.closedAt)}`),
    ],
  })}
  ${refused && html`<section class="card panel"><h2>Mensagem</h2>${conversation(wave, view, refused)}</section>`}
  <div class="split even">
    <section class="card panel"><h2>Dependências</h2>${progress(wave)}${dependencyGraph(wave, view.snapshot.motor)}</section>
    <section class="card panel"><h2>Diário</h2>
      <ol class="timeline">${events.items.map(eventRow)}</ol>${pager(diaryPath(wave.id), events)}</section>
  </div>`,
})
