import * as Schema from "effect/Schema"
import { NullableString } from "../schema.ts"

/** Something on an MR that asks its author for a change. */
export const Feedback = Schema.Struct({
  kind: Schema.Literal("ci", "revisao"),
  /** The same on every reading, and different for anything new. */
  evidence: Schema.String,
  /** Of bounded length, and free of terminal codes. */
  text: Schema.String,
  /** Where a reply goes; null for the MR itself. */
  thread: NullableString,
})
export type Feedback = typeof Feedback.Type

export interface FeedbackOptions {
  readonly kinds: ReadonlyArray<Feedback["kind"]>
  /** Logins that are obeyed although they are bots, or may not push. */
  readonly bots: ReadonlyArray<string>
  /** Evidence to leave out. */
  readonly handled: ReadonlyArray<string>
}

/** Text from a forge, without the characters that a reader would not see. */
export const visibleText = (text: string): string => text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, "")

/** The last of these parts that fit in `length` characters together. */
export const lastThatFit = (parts: ReadonlyArray<string>, length: number): ReadonlyArray<string> => {
  let used = 0
  const overflowing = parts.findLastIndex((part) => {
    used += part.length + 1
    return used > length
  })
  return parts.slice(overflowing + 1)
}
