import { describeSpending } from "../../domain/motor/night-report-text.ts"
import { isRunning, type MotorStory, type MotorView, motorCoordinator } from "../../domain/motor/state.ts"
import { openWaves } from "../../domain/snapshot.ts"
import { plural } from "../../domain/text.ts"
import type { Wave } from "../../domain/waves/wave.ts"
import { diaryPath, motorPath, storyPath } from "../../domain/web/paths.ts"
import { type Content, type Html, html } from "../html.ts"
import { ago, badge, badges, emptyState, facts, fold, heading, notice, section, sentence } from "../parts/basics.ts"
import { attentionCard } from "../parts/conditions.ts"
import { dependencyGraph } from "../parts/graph.ts"
import { icon } from "../parts/icons.ts"
import { logView, motorLook, phaseTrack, stepLook, workFacts } from "../parts/motor.ts"
import { progress } from "../parts/wave.ts"
import { storyTitles } from "./central.ts"
import type { Page, View } from "./layout.ts"

const workCard = (work: MotorStory, title: string | null | undefined, log: string, now: number): Html =>
  html`<article id="trabalho-${work.story}" class="card panel">
    <p class="badges">${badges(stepLook(work))}${facts(work.story, work.stepSince && ago(work.stepSince, now))}</p>
    <h3>${title ?? work.story}</h3>
    ${work.step && phaseTrack(work.step)}${workFacts(work)}
    ${work.latestAction && html`<p class="action">${sentence(work.latestAction)}</p>`}
    ${logView(`log-${work.story}`, log, "short")}
    <p class="links"><a href="${storyPath(work.story)}">Ver a US e o log</a></p>
  </article>`

const wavePanel = (wave: Wave, motor: MotorView): Html => {
  const spending = motor.waves.find(({ waveId }) => waveId === wave.id)
  return html`<article id="onda-${wave.id}" class="card panel">
    <h3><span class="number">Onda ${wave.id}</span> ${wave.title}</h3>
    ${progress(wave)}${spending && facts(plural(spending.turns, "turno"), describeSpending(spending))}
    ${dependencyGraph(wave, motor)}
    <p class="links"><a href="${diaryPath(wave.id)}">Ver o diário</a></p>
  </article>`
}

const offForm = (route: "desligar" | "parar", button: string, consequence: Content): Html =>
  html`<form id="${route}" class="switch" method="post" action="${motorPath}/${route}" data-receipt="Motor desligado">
    <button class="button danger">${icon("power")}${button}</button>
    <span class="quiet">${consequence}</span>
    <p class="form-error" role="alert"></p>
  </form>`

/** Mode A ignores the switch, so it is stopped instead. That cuts turns short, and so takes two taps. */
const switchPanel = (motor: MotorView): Content => {
  if (isRunning(motor) && motor.run?.mode === "A") {
    const consequence = `Os agentes param agora, e o que já fizeram fica nos worktrees. \`${motor.run.command}\` retoma.`
    return html`<details id="interromper" class="more"><summary>${fold}Desligar o motor</summary>
      ${offForm("parar", "Desligar agora", sentence(consequence))}</details>`
  }
  if (motor.enabled) return offForm("desligar", "Desligar o motor", "As US em curso terminam, e nenhuma outra começa.")
  const off = "O motor está desligado, e não pega mais US. `orq motor ligar` o religa."
  return isRunning(motor) && notice("neutral", "power", sentence(off))
}

const idle = (motor: MotorView): Html =>
  isRunning(motor)
    ? emptyState("idle", "Nenhuma US em curso", "O motor pega a próxima assim que uma for liberada.")
    : emptyState("motor", "O motor não está rodando", sentence("`orq motor run --onda <id>` leva uma onda até as MRs."))

/** `logs` holds the end of each running story's log, by its key. */
export const motorPage = ({ snapshot, attention, now }: View, logs: ReadonlyMap<string, string>): Page => {
  const { motor } = snapshot
  const { run } = motor
  const titles = storyTitles(snapshot)
  const started = new Set(motor.stories.map(({ story }) => story))
  const waves = openWaves(snapshot).filter(
    ({ id, coordinator, stories }) =>
      coordinator === motorCoordinator || id === run?.waveId || stories.some(({ key }) => started.has(key)),
  )
  const running = motor.stories
    .filter(({ step }) => step !== null)
    .map((work) => workCard(work, titles.get(work.story), logs.get(work.story) ?? "", now))
  return {
    title: "Motor",
    section: "motor",
    source: motorPath,
    width: waves.length > 0 ? undefined : "reading",
    body: html`${heading({
      title: html`Motor ${badge(motorLook(motor))}`,
      below:
        run &&
        facts(
          run.mode === "B"
            ? "Fila contínua"
            : run.waveId === null
              ? `Lista de ${run.list.length} US`
              : `Onda ${run.waveId}`,
          html`começou ${ago(run.startedAt, now)}`,
          run.endedAt && html`terminou ${ago(run.endedAt, now)}`,
        ),
    })}
    ${attention.filter(({ subject }) => subject === "motor").map((item) => attentionCard(item, null, now))}
    <div class="${waves.length > 0 ? "split even" : "stack"}">
      <div class="stack">${section("em-curso", "Em curso", running) || idle(motor)}${switchPanel(motor)}</div>
      ${section(
        "ondas",
        "Ondas",
        waves.map((wave) => wavePanel(wave, motor)),
      )}
    </div>`,
  }
}
