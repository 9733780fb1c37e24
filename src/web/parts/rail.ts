import { formatCost } from "../../domain/motor/spending.ts"
import type { SourceName } from "../../domain/sources/observation.ts"
import { Status } from "../../domain/waves/story.ts"
import { motorPath, storyPath } from "../../domain/web/paths.ts"
import { type SourceState, sourceStates } from "../../domain/web/staleness.ts"
import { type Content, type Html, html } from "../html.ts"
import type { View } from "../pages/layout.ts"
import { badge, badges, facts, fold, type Look, look, readAgo, sentence } from "./basics.ts"
import { staleLook } from "./deliveries.ts"
import { icon } from "./icons.ts"
import { motorLook, stepLook } from "./motor.ts"
import { statusLooks } from "./story.ts"

export const sourceNames: Record<SourceName, string> = { herdr: "Herdr", mr: "MRs", taiga: "Tracker" }

const sourceLook = ({ inUse, stale, error, updatedAt }: SourceState): Look => {
  if (!inUse) return look("sem uso")
  if (stale) return staleLook
  if (error) return look("falhou", "bad", "failed")
  return updatedAt ? look("em dia", "good", "check") : look("sem leitura")
}

const sourceRow = (source: SourceState, now: number): Html =>
  html`<li><span class="grow"><b>${sourceNames[source.name]}</b>
    ${source.updatedAt && html`<span class="quiet">${readAgo(source.updatedAt, now)}</span>`}</span>${badge(sourceLook(source))}
    ${source.inUse && source.error && html`<p class="failure">${sentence(source.error.message)}</p>`}</li>`

const motorPanel = ({ snapshot: { motor } }: View): Content =>
  motor.run !== null &&
  html`<section class="card panel"><h2>Motor ${badge(motorLook(motor))}</h2>
    <ul class="rows">${motor.stories
      .filter(({ step }) => step !== null)
      .map(
        (work) =>
          html`<li><a class="grow" href="${storyPath(work.story)}">${work.story}</a>${badges(stepLook(work))}</li>`,
      )}
      ${motor.waves.map((wave) => html`<li><span class="grow">Onda ${wave.waveId}</span>${facts(formatCost(wave))}</li>`)}
    </ul>
    <p class="links"><a href="${motorPath}">Acompanhar o motor</a></p></section>`

const meanings: Record<Status, string> = {
  wait: "espera a vez",
  plan: "em planejamento",
  exec: "em implementação",
  rev: "em revisão",
  done: "chegou ao limite da onda",
}

const legend = html`<details id="legenda" class="card panel more"><summary>${fold}Legenda</summary><ul class="rows">
  ${Status.literals.map((status) => html`<li>${badge(statusLooks[status])} ${meanings[status]}</li>`)}
  <li>${badge(staleLook)} lido há mais de 15 s (Herdr), 3 min (MRs) ou 15 min (tracker)</li>
</ul></details>`

export const rail = (view: View): Html =>
  html`<aside class="rail">
    ${motorPanel(view)}
    <section id="fontes" class="card panel"><h2>Fontes</h2>
      <ul class="rows">${sourceStates(view.snapshot).map((source) => sourceRow(source, view.now))}</ul></section>
    ${legend}
    <button type="button" class="button notify" data-notify>${icon("bell")}Ativar notificações</button>
  </aside>`
