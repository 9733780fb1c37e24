import * as Schema from "effect/Schema"
import { willTake } from "../motor/state.ts"
import type { JournalEvent } from "../waves/journal.ts"
import { queueOf, whoseTurn } from "../waves/next-story.ts"
import { Status, type Story } from "../waves/story.ts"
import { activeStories, type Wave } from "../waves/wave.ts"
import type { AttentionItem } from "./attention.ts"
import type { WaveFacts } from "./explain.ts"

type StatusFacts = Pick<WaveFacts, "wave" | "elsewhere" | "motor">

/** What the stories' statuses ask of a coordinator: to dispatch those that are released, and to see to those in `rev`. */
export const statusItems = ({ wave, elsewhere, motor }: StatusFacts): ReadonlyArray<AttentionItem> => {
  const delivered = new Set(motor.stories.filter((each) => each.delivered).map(({ story }) => story))
  const released = new Set(whoseTurn(wave, queueOf(wave, elsewhere, delivered)).eligible)
  return activeStories(wave).flatMap((story) => {
    const { key, status, statusSince: since } = story
    const item = (reason: string, message: string, command: string): ReadonlyArray<AttentionItem> => [
      {
        id: `${reason} ${key}`,
        reason,
        subject: key,
        message,
        since,
        command,
        coordinator: wave.coordinator,
        waveId: wave.id,
        story: key,
      },
    ]
    if (status === "rev") return item("em_revisao", "está em rev", `orq us despachar ${key} --papel revisao`)
    return released.has(key) && !willTake(motor, story)
      ? item("liberada", "está liberada", `orq us despachar ${key}`)
      : []
  })
}

const isStatus = Schema.is(Status)

/** What an event changed in its story, as it was before. */
const undoing = ({ type, detail }: JournalEvent): Partial<Story> | undefined => {
  if (type === "us.status" && isStatus(detail.de)) return { status: detail.de }
  return type === "us.cancelar" || type === "us.retomar" ? { cancelled: type === "us.retomar" } : undefined
}

/**
 * The ids of the status items that stand now, and did not at some point during these events. A story that went from
 * `rev` to `exec` and back looks as it did before, so the events are undone one by one to see what lay between.
 */
export const renewedBy = (facts: StatusFacts, events: ReadonlyArray<JournalEvent>): ReadonlySet<string> => {
  const idsIn = (wave: Wave): ReadonlySet<string> => new Set(statusItems({ ...facts, wave }).map(({ id }) => id))
  const standing = [...idsIn(facts.wave)]
  const renewed = new Set<string>()
  let { wave } = facts
  for (const event of events.toReversed()) {
    const before = undoing(event)
    if (before === undefined) continue
    wave = {
      ...wave,
      stories: wave.stories.map((story) => (story.key === event.story ? { ...story, ...before } : story)),
    }
    const stood = idsIn(wave)
    for (const id of standing) if (!stood.has(id)) renewed.add(id)
  }
  return renewed
}
