import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import type { AttentionItem } from "../../../domain/attention/attention.ts"
import { coordinatorItems } from "../../../domain/attention/coordinator.ts"
import { renewedBy } from "../../../domain/attention/status-items.ts"
import { problem } from "../../../domain/errors.ts"
import { waveKey } from "../../../domain/waves/refs.ts"
import type { Story } from "../../../domain/waves/story.ts"
import type { Wave } from "../../../domain/waves/wave.ts"
import { readCoordinatorFacts } from "../../../store/attention/facts.ts"
import { type Query, remembered } from "../../../store/db/query.ts"
import { lastEventId, readJournal } from "../../../store/waves/journal.ts"
import { getOpenWave } from "../../../store/waves/waves.ts"
import { type Cursor, digestOf } from "./cursor.ts"

export interface News {
  readonly items: ReadonlyArray<AttentionItem>
  readonly cursor: Cursor
}

/** A query that gives what has come to need the coordinator since `after`. It is meant to be run again and again. */
export const newsSince = (wave: Wave, story: Story | undefined, after: Cursor | undefined): Query<News> => {
  const subjectKey = story?.key ?? waveKey(wave.id)
  const subject = digestOf(subjectKey)
  if (after && after.subject !== subject) {
    return problem("uso", `--depois: o cursor não é de ${subjectKey}`, "cada onda ou US tem o seu; comece sem --depois")
  }
  const currentFacts = remembered(Effect.flatMap(getOpenWave(wave.id), readCoordinatorFacts))
  let last = after
  return Effect.gen(function* () {
    const facts = yield* currentFacts
    const events = last ? yield* readJournal({ waveId: wave.id, afterId: last.eventId, limit: 0 }) : []
    const standing = coordinatorItems(facts, events, yield* Clock.currentTimeMillis).filter(
      (item) => story === undefined || item.story === story.key,
    )
    const renewed = renewedBy(facts, events)
    const items = standing.filter(({ id }) => renewed.has(id) || !last?.seen.has(digestOf(id)))
    const cursor = { eventId: yield* lastEventId, subject, seen: new Set(standing.map(({ id }) => digestOf(id))) }
    // A reading with news may be cut off by the time limit, and the next one must then find it again.
    if (items.length === 0) last = cursor
    return { items, cursor }
  })
}
