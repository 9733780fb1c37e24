import * as Duration from "effect/Duration"
import type { AttentionItem } from "../attention/attention.ts"
import { strandedReason } from "../attention/messages.ts"
import type { NightEnd } from "../motor/night.ts"
import { plural } from "../text.ts"
import { waveKey } from "../waves/refs.ts"
import { attentionPath, reportPath } from "../web/paths.ts"

/** One thing to tell the phone. All of it but `key` leaves the machine, so none of that may be anybody's text. */
export interface PhoneNotice {
  /** The same for as long as the thing stands. */
  readonly key: string
  readonly reason: string
  /** The key of a story, a question or a wave, or a night's totals. */
  readonly subject: string | null
  /** Of its page on the web. */
  readonly path: string
}

export interface QueuedNotice extends PhoneNotice {
  readonly id: number
  /** In epoch milliseconds. */
  readonly queuedAt: number
}

export interface StandingNotices {
  readonly notices: ReadonlyArray<PhoneNotice>
  /** Keys that are away for a moment, and are no news when they return. */
  readonly setAside: ReadonlySet<string>
}

/** Whoever sent a message that nobody reads does not need a call about it. */
export const isForPhone = ({ reason }: AttentionItem): boolean => reason !== strandedReason

export const nightReason = "noite_terminada"

const storyOrQuestionKey = /^[\w.-]+\/\d+(#P\d+)?$/

const isKey = (text: string | null): text is string => text !== null && storyOrQuestionKey.test(text)

/** An item's message quotes people, and its subject may be a URL, a branch or a host. Only keys are taken from it. */
export const noticeOfItem = (item: AttentionItem): PhoneNotice => {
  const story = isKey(item.story) ? item.story : null
  const subject = item.reason === "pendencia" && isKey(item.subject) ? item.subject : story
  return {
    key: item.id,
    reason: item.reason,
    subject: subject ?? (item.waveId === null ? null : waveKey(item.waveId)),
    path: attentionPath({ ...item, story }),
  }
}

export const noticeOfNight = ({ id, delivered, failed }: NightEnd): PhoneNotice => ({
  key: `${nightReason} ${id}`,
  reason: nightReason,
  subject: `${plural(delivered.length, "entregue")}, ${plural(failed.length, "parada")}`,
  path: reportPath,
})

/** A burst is over after this long with nothing new. */
const quietMillis = Duration.toMillis("3 seconds")
const longestBurstMillis = Duration.toMillis("20 seconds")

/** How long to wait for more before these go out together. */
export const burstDelay = (queued: ReadonlyArray<QueuedNotice>, now: number): number => {
  // Past a clock that was set back, nothing waits.
  const left = (span: number, { queuedAt = 0 }: Partial<QueuedNotice> = {}): number =>
    queuedAt > now ? 0 : Math.max(0, queuedAt + span - now)
  return Math.min(left(quietMillis, queued.at(-1)), left(longestBurstMillis, queued[0]))
}
