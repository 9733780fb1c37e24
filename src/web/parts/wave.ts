import { noReaderWarning } from "../../domain/attention/messages.ts"
import { linkedTo } from "../../domain/deliveries/delivery.ts"
import { type Message, type MessageState, messageState } from "../../domain/messages/message.ts"
import { plural } from "../../domain/text.ts"
import { isReadyToClose } from "../../domain/waves/closing.ts"
import { Status } from "../../domain/waves/story.ts"
import { activeStories, isOpen, limitLabel, type Wave } from "../../domain/waves/wave.ts"
import { diaryPath } from "../../domain/web/paths.ts"
import type { Refused } from "../form.ts"
import { type Content, type Html, html, outsideLink } from "../html.ts"
import { markdown } from "../markdown.ts"
import type { View } from "../pages/layout.ts"
import { badge, badges, facts, fold, type Look, look, sentence, when } from "./basics.ts"
import { hasFailedPipeline, pipelineLooks } from "./deliveries.ts"
import { formerForm, textForm } from "./forms.ts"
import { projectTag, unansweredIn, waitingLook } from "./story.ts"

const troubleIn = (wave: Wave): { readonly unanswered: number; readonly failed: number; readonly ready: number } => {
  const stories = activeStories(wave)
  const deliveries = stories.flatMap((story) => linkedTo(story))
  return {
    unanswered: stories.reduce((sum, story) => sum + unansweredIn(story), 0),
    failed: deliveries.filter(hasFailedPipeline).length,
    ready: deliveries.filter(({ state }) => state === "pronta").length,
  }
}

/** Those that wait for an answer, then for a fix, then for a review; ties by id. */
export const byUrgency = (waves: ReadonlyArray<Wave>): ReadonlyArray<Wave> =>
  waves
    .map((wave) => {
      const { unanswered, failed, ready } = troubleIn(wave)
      return { wave, rank: [unanswered, failed, ready, 1].findIndex((count) => count > 0) }
    })
    .sort((a, b) => a.rank - b.rank || a.wave.id - b.wave.id)
    .map(({ wave }) => wave)

export const waveBadges = (wave: Wave): Content => {
  const { unanswered, failed, ready } = troubleIn(wave)
  const hasBranches = activeStories(wave).some(({ branches }) => branches.some(({ state }) => state === "pronta"))
  const noun = hasBranches ? "entrega" : "MR"
  const readyWords =
    wave.limit === "merge"
      ? plural(ready, "aguarda merge", "aguardam merge")
      : plural(ready, `${noun} pronta`, `${noun}s prontas`)
  return badges(
    waitingLook(unanswered),
    failed > 0 && pipelineLooks.falhou,
    ready > 0 && look(readyWords, "good", "mergeRequest"),
    isReadyToClose(wave) && look("concluída", "good", "done"),
    !isOpen(wave) && look("encerrada", "neutral", "done"),
  )
}

export const waveFacts = (wave: Wave, { snapshot }: View): Html =>
  facts(
    ...[...new Set(wave.stories.map(({ project }) => project))].map((project) => projectTag(project, snapshot)),
    `coord. ${wave.coordinator}`,
    limitLabel[wave.limit],
    `ordem ${wave.order}`,
  )

/** SVG, since its widths need no inline style. */
export const progress = (wave: Wave): Html => {
  const stories = activeStories(wave)
  const counts = Status.literals
    .toReversed()
    .map((status) => ({ status, count: stories.filter((story) => story.status === status).length }))
  const share = (count: number): string => `${((100 * count) / stories.length).toFixed(1)}%`
  const bars = counts.map(({ status, count }, index) => {
    const before = counts.slice(0, index).reduce((sum, each) => sum + each.count, 0)
    return count > 0 && html`<rect class="${status}" x="${share(before)}" width="${share(count)}" height="100%"/>`
  })
  return html`<span class="progress"><svg aria-hidden="true">${bars}</svg>
    <span><b>${counts[0]?.count}</b>/${stories.length} done</span></span>`
}

const messageLooks: Record<MessageState, Look> = {
  "na fila": look("na fila", "neutral", "clock"),
  "sem coordenador": look("sem coordenador", "attention", "alert"),
  entregue: look("entregue", "active", "check"),
  respondida: look("respondida", "good", "check"),
}

const exchange = (message: Message): Html => {
  const { id, text, sentBy, sentAt, reply, repliedBy, repliedAt } = message
  return html`<li id="msg-${id}">
    <div class="bubble mine"><p class="typed">${text}</p>
      ${facts(sentBy, when(sentAt), repliedAt === null && badge(messageLooks[messageState(message)]))}</div>
    ${repliedAt && html`<div class="bubble">${markdown(reply ?? "", { topLevel: 3 })}${facts(repliedBy, when(repliedAt))}</div>`}
  </li>`
}

export const conversation = (wave: Wave, { snapshot }: View, refused?: Refused): Html => {
  const warning = isOpen(wave) && noReaderWarning(wave, snapshot.coordinators, snapshot.motor)
  const action = `${diaryPath(wave.id)}/mensagens`
  const form = {
    id: `mensagem-${wave.id}`,
    action,
    label: `Mensagem para ${wave.coordinator}`,
    required: true,
    button: "Enviar",
    receipt: "Mensagem enviada",
    refused,
  }
  return html`<div id="conversa-${wave.id}" class="conversation">
    ${isOpen(wave) ? textForm(form) : formerForm(action, refused)}
    ${warning && html`<p class="quiet">${sentence(warning)}</p>`}
    ${wave.messages.length > 0 && html`<ol>${wave.messages.map(exchange)}</ol>`}
  </div>`
}

const epicsOf = ({ stories }: Wave): Content => {
  const epics = new Map(stories.flatMap(({ tracker }) => tracker.epics).map((epic) => [epic.url, epic]))
  return Array.from(epics.values(), ({ url, ref, title }) => outsideLink(url, `Épico #${ref}: ${title}`))
}

export const waveCard = (wave: Wave, rows: Content, view: View, open: boolean): Html =>
  html`<details id="onda-${wave.id}" class="card wave" data-keep="typed" ${open && "open"}>
    <summary>
      <span class="grow">
        <span class="title"><span class="number">Onda ${wave.id}</span> ${wave.title}</span>
        ${waveFacts(wave, view)}${progress(wave)}<span class="badges">${waveBadges(wave)}</span>
      </span>${fold}
    </summary>
    <div class="stories">${rows}</div>
    <div class="inside">
      ${conversation(wave, view)}
      <p class="links"><a href="${diaryPath(wave.id)}">Diário e dependências</a>${epicsOf(wave)}
        <span class="quiet">Criada em ${when(wave.createdAt)}</span></p>
    </div>
  </details>`
