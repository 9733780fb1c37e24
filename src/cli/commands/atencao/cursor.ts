import { createHash } from "node:crypto"
import * as Either from "effect/Either"
import { invalid, type Parsed } from "../../../domain/errors.ts"
import { excerpt, quoted } from "../../../domain/text.ts"

/** How far a caller has read. It is all in the text that the caller keeps, so callers do not disturb one another. */
export interface Cursor {
  /** The journal's last event at the time. */
  readonly eventId: number
  /** The digest of the wave's or the story's key. */
  readonly subject: string
  /** The digests of the items that stood then. */
  readonly seen: ReadonlySet<string>
}

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("base64url").slice(0, 6)

export const formatCursor = ({ eventId, subject, seen }: Cursor): string => `${eventId}.${subject}${[...seen].join("")}`

export const parseCursor = (text: string): Parsed<Cursor> => {
  const [, eventId, subject, seen = ""] = /^(\d{1,15})\.([\w-]{6})([\w-]*)$/.exec(text.trim()) ?? []
  return subject && seen.length % 6 === 0
    ? Either.right({ eventId: Number(eventId), subject, seen: new Set(seen.match(/.{6}/g)) })
    : invalid(`${quoted(excerpt(text, 40))} não é um cursor`, "passe o `cursor` do último resultado, ou tire --depois")
}
