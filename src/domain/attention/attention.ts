import * as Schema from "effect/Schema"
import { memoized } from "../memoized.ts"
import { isRunning, type MotorView } from "../motor/state.ts"
import { waitsForPerson } from "../questions/question.ts"
import { key, NullableInt, NullableString } from "../schema.ts"
import { openStories, openWaves, type Snapshot } from "../snapshot.ts"
import { isStoryKey, StoryKey, waveKey } from "../waves/refs.ts"
import type { Story } from "../waves/story.ts"
import { activeStories } from "../waves/wave.ts"
import type { StoredCondition } from "./condition.ts"
import { strandedMessages } from "./messages.ts"
import { motorStoryOf, motorWarnings } from "./motor.ts"
import { isStuckNotice } from "./notice-step.ts"
import { openQuestion } from "./questions.ts"
import {
  blockedPane,
  ShownCondition,
  showStored,
  stuckAgent,
  suspendedSource,
  urgentDeliveryConditions,
} from "./shown-condition.ts"

/** Something that only a person can move. */
export const AttentionItem = Schema.Struct({
  /** The same for as long as the item stands. */
  id: Schema.String,
  ...ShownCondition.fields,
  coordinator: key("coordenador", NullableString),
  waveId: key("onda_id", NullableInt),
  story: key("us", Schema.NullOr(StoryKey)),
})
export type AttentionItem = typeof AttentionItem.Type

type Owner = Partial<Pick<AttentionItem, "coordinator" | "waveId" | "story">>

const idOf = ({ reason, subject }: ShownCondition): string => `${reason} ${subject}`

const ownedBy =
  ({ coordinator = null, waveId = null, story = null }: Owner) =>
  (shown: ShownCondition): AttentionItem => ({
    id: idOf(shown),
    ...shown,
    coordinator,
    waveId,
    story,
  })

const conditionReasons = new Set([
  "limpeza_recusada",
  "item_preservado",
  "limpeza_falhou",
  "resgate_expirando",
  "merge_nao_provado",
  "orcamento_do_dia",
  "projeto_nao_configurado",
  "envio_recusado",
])

/** While the motor is at a story, or about to be, its MR needs nobody. */
const inDeliveries = (story: Story, motor: MotorView): ReadonlyArray<ShownCondition> => {
  const work = motorStoryOf(motor, story)
  const isHandled = isRunning(motor) && (work?.step ?? work?.nextCause ?? null) !== null
  return isHandled ? [] : urgentDeliveryConditions(story, motor.stories)
}

/**
 * The ids of the items that are off the list only while the motor works without an agent, as when it restacks a branch.
 * Whoever has heard of one is not told again when it returns.
 */
export const idsSetAside = (snapshot: Snapshot): ReadonlySet<string> => {
  const { motor } = snapshot
  const hasNoTurn = (story: Story): boolean => {
    const step = motorStoryOf(motor, story)?.step ?? null
    return step !== null && step !== "agente"
  }
  const hidden = openStories(snapshot)
    .filter(hasNoTurn)
    .flatMap((story) => urgentDeliveryConditions(story, motor.stories))
  return new Set(hidden.map(idOf))
}

/** The list is made again at every tick, and this part of it, which costs the most, changes only with the snapshot. */
const inDeliveriesOf = memoized(
  (snapshot: Snapshot) => new Map(openStories(snapshot).map((story) => [story, inDeliveries(story, snapshot.motor)])),
)

const inStory = (story: Story, snapshot: Snapshot, now: number): ReadonlyArray<ShownCondition> => [
  ...blockedPane(story, story.statusSince),
  ...stuckAgent(story, now),
  ...(inDeliveriesOf(snapshot).get(story) ?? []),
]

/** A story may still be cleaned after its wave has closed, and then has no owner to show. */
const ownerOf = (snapshot: Snapshot, condition: StoredCondition): Owner => {
  const [key = ""] = condition.key.split("#")
  const wave = openWaves(snapshot).find(
    ({ id, stories }) => key === waveKey(id) || stories.some((story) => story.key === key),
  )
  return { coordinator: wave?.coordinator, waveId: wave?.id, story: isStoryKey(key) ? key : null }
}

/** What needs the person, oldest first. A pane or an MR that several stories share appears once. */
export const attentionList = (snapshot: Snapshot, now: number): ReadonlyArray<AttentionItem> => {
  const cancelled = new Set(openStories(snapshot).flatMap((story) => (story.cancelled ? [story.key] : [])))
  const items = [
    ...snapshot.openQuestions
      .filter((question) => waitsForPerson(question) && !cancelled.has(question.story))
      .map((question) => ownedBy(question)(openQuestion(question))),
    ...openWaves(snapshot).flatMap((wave) =>
      activeStories(wave).flatMap((story) =>
        inStory(story, snapshot, now).map(
          ownedBy({ coordinator: wave.coordinator, waveId: wave.id, story: story.key }),
        ),
      ),
    ),
    ...openWaves(snapshot).flatMap((wave) =>
      strandedMessages(wave, snapshot.motor).map(ownedBy({ coordinator: wave.coordinator, waveId: wave.id })),
    ),
    ...snapshot.coordinators.flatMap((coordinator) =>
      blockedPane(coordinator, coordinator.registeredAt).map(ownedBy({ coordinator: coordinator.name })),
    ),
    ...snapshot.conditions
      .filter((condition) => conditionReasons.has(condition.reason) || isStuckNotice(condition, now))
      .map((condition) => ownedBy(ownerOf(snapshot, condition))(showStored(condition))),
    ...motorWarnings(snapshot.motor).map(ownedBy({})),
    ...snapshot.suspensions.map(suspendedSource).map(ownedBy({})),
  ]
  const seen = new Set<string>()
  return items
    .filter(({ id }) => !seen.has(id) && seen.add(id))
    .sort((a, b) => Date.parse(a.since) - Date.parse(b.since))
}
