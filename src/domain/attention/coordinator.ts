import { areMerged, deliveriesOf } from "../deliveries/delivery.ts"
import { startOf } from "../dispatch/assignment.ts"
import type { Review } from "../dispatch/review.ts"
import type { Message } from "../messages/message.ts"
import { choiceLabel, relayedInChat } from "../questions/answer.ts"
import type { Question } from "../questions/question.ts"
import { excerpt, shellWord } from "../text.ts"
import { closingOf } from "../waves/closing.ts"
import type { JournalEvent } from "../waves/journal.ts"
import { type StoryKey, waveKey } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"
import { activeStories, type Wave } from "../waves/wave.ts"
import type { AttentionItem } from "./attention.ts"
import { latest, type WaveFacts } from "./explain.ts"
import { motorStoryOf } from "./motor.ts"
import { openQuestion } from "./questions.ts"
import { blockedPane, type ShownCondition, stuckAgent, urgentDeliveryConditions } from "./shown-condition.ts"
import { statusItems } from "./status-items.ts"

export interface CoordinatorFacts extends WaveFacts {
  readonly reviews: ReadonlyArray<Review>
  /** Herdr's count of each agent's changes of status, by pane. */
  readonly statusVersions: ReadonlyMap<string, number>
}

/** `occasion` tells this time from an earlier one with the same reason and subject. */
interface Occurrence extends ShownCondition {
  readonly occasion?: string | number | null | undefined
}

const aboutQuestion = (question: Question): Occurrence => {
  const { key, id, state, answer, answeredAt, resolvedAt, openedAt, answerVersion } = question
  const command = `orq pend ver ${shellWord(key)}`
  if (state === "aberta") return { ...openQuestion(question), command }
  const message = `${id} foi ${state}: ${excerpt(choiceLabel(question) ?? answer ?? "sem texto", 200)}`
  const since = answeredAt ?? resolvedAt ?? openedAt
  return { reason: "pendencia_respondida", subject: key, message, since, command, occasion: answerVersion }
}

/** A person may resolve a question in one step, and its answer is news all the same. A relayed one is not. */
const isNewAnswer = ({ id, story, answeredBy }: Question, events: ReadonlyArray<JournalEvent>): boolean =>
  answeredBy !== relayedInChat &&
  events.some((event) => event.type === "pend.resolver" && event.story === story && event.detail.id === id)

const aboutMessage = ({ id, text, sentAt }: Message): Occurrence => ({
  reason: "mensagem",
  subject: `#${id}`,
  message: `mensagem #${id}: ${excerpt(text, 200)}`,
  since: sentAt,
  command: `orq msg ver ${id}`,
})

const aboutReview = ({ id, story, outcome, at }: Review, wave: Wave): Occurrence => ({
  subject: story,
  since: at,
  occasion: id,
  ...(outcome === "aprovada"
    ? { reason: "revisao_aprovada", message: "o revisor a aprovou", command: `orq us ver ${story}` }
    : {
        reason: "revisao_pediu_mudancas",
        message: "o revisor pediu mudanças",
        command: `orq us despachar ${story} --papel ${startOf(wave).role}`,
      }),
})

const aboutAgent = (story: Story, { statusVersions }: CoordinatorFacts, now: number): ReadonlyArray<Occurrence> => {
  const { paneId, pane, statusSince } = story
  const occasion = `${pane?.since} ${statusVersions.get(pane?.movedTo ?? paneId ?? "") ?? 0}`
  return [...blockedPane(story, statusSince), ...stuckAgent(story, now)].map((shown) => ({ ...shown, occasion }))
}

/** The motor follows its own deliveries, and a ready MR of a finished story waits for a person. */
const aboutDeliveries = (story: Story, { motor }: CoordinatorFacts): ReadonlyArray<Occurrence> => {
  const work = motorStoryOf(motor, story)
  // The motor links a delivery a step before it counts as delivered.
  if (work && (work.delivered || work.step !== null)) return []
  const { key, status, statusSince } = story
  const deliveries = deliveriesOf(story)
  const isUnfinished = status !== "done" && status !== "wait"
  const merged = {
    reason: "mr_mesclada",
    subject: key,
    message: `foi mesclada, e ainda está em ${status}`,
    since: deliveries.at(-1)?.since ?? statusSince,
    command: `orq us status ${key} done`,
    occasion: deliveries.length,
  }
  return [
    ...urgentDeliveryConditions(story, motor.stories)
      .filter(({ reason }) => reason !== "sem_aprovacao" && (reason !== "mr_pronta" || isUnfinished))
      .map((shown) => ({ ...shown, occasion: deliveries.find(({ id }) => id === shown.subject)?.head })),
    ...(isUnfinished && areMerged(deliveries) ? [merged] : []),
  ]
}

const aboutClosing = (wave: Wave): ReadonlyArray<Occurrence> => {
  const closing = closingOf(wave)
  if (!closing?.ready) return []
  const since = latest([wave.createdAt, ...wave.stories.map(({ statusSince }) => statusSince)])
  const message = "todas as US chegaram ao limite"
  return [{ reason: "pronta_para_encerrar", subject: waveKey(wave.id), message, since, command: closing.command }]
}

/** All in a wave that needs its coordinator, oldest first. `events` are the wave's since the coordinator last looked. */
export const coordinatorItems = (
  facts: CoordinatorFacts,
  events: ReadonlyArray<JournalEvent>,
  now: number,
): ReadonlyArray<AttentionItem> => {
  const { wave, reviews } = facts
  const itemOf =
    (story: StoryKey | null) =>
    ({ occasion, ...shown }: Occurrence): AttentionItem => ({
      id: [shown.reason, shown.subject, occasion].filter(Boolean).join(" "),
      ...shown,
      coordinator: wave.coordinator,
      waveId: wave.id,
      story,
    })
  const inStory = (story: Story): ReadonlyArray<Occurrence> => [
    ...story.questions.filter((question) => question.open || isNewAnswer(question, events)).map(aboutQuestion),
    ...reviews.filter((review) => review.story === story.key).map((review) => aboutReview(review, wave)),
    ...aboutAgent(story, facts, now),
    ...aboutDeliveries(story, facts),
  ]
  return [
    ...statusItems(facts),
    ...activeStories(wave).flatMap((story) => inStory(story).map(itemOf(story.key))),
    ...wave.messages
      .filter(({ repliedAt }) => repliedAt === null)
      .toReversed()
      .map(aboutMessage)
      .map(itemOf(null)),
    ...aboutClosing(wave).map(itemOf(null)),
  ].sort((a, b) => Date.parse(a.since) - Date.parse(b.since))
}
