import type { Input } from "./input.ts"
import { clip, type Line, span, widthOf } from "./text.ts"

/** A line being typed, on either side of the cursor. */
export interface Draft {
  readonly before: string
  readonly after: string
}

export const emptyDraft: Draft = { before: "", after: "" }

export const textOf = ({ before, after }: Draft): string => (before + after).trim()

/** Only this much beside the cursor is ever looked at, however much was pasted. */
const reach = 400

const clusters = (text: string): ReadonlyArray<string> =>
  Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment)

const firstOf = (text: string): string => clusters(text.slice(0, 32))[0] ?? ""

const edited = (draft: Draft, key: string): Draft => {
  const { before, after } = draft
  const previous = clusters(before.slice(-32)).at(-1) ?? ""
  const next = firstOf(after)
  const head = before.slice(0, before.length - previous.length)
  const tail = after.slice(next.length)
  switch (key) {
    case "backspace":
      return { before: head, after }
    case "delete":
      return { before, after: tail }
    case "left":
      return { before: head, after: previous + after }
    case "right":
      return { before: before + next, after: tail }
    case "home":
      return { before: "", after: before + after }
    case "end":
      return { before: before + after, after: "" }
    case "ctrl+u":
      return { before: "", after }
    case "ctrl+k":
      return { before, after: "" }
    case "ctrl+w":
      return { before: before.slice(0, before.trimEnd().lastIndexOf(" ") + 1), after }
    default:
      return draft
  }
}

export const typed = (draft: Draft, input: Input): Draft => {
  if (input._tag === "Text" || input._tag === "Paste") return { ...draft, before: draft.before + input.text }
  return input._tag === "Key" ? edited(draft, input.name) : draft
}

/** The part around the cursor that fits. */
export const draftLine = ({ before, after }: Draft, width: number): Line => {
  const next = firstOf(after)
  const cursor = span(next || " ", { inverse: true })
  const shown = clusters(before.slice(-reach)).map((cluster) => span(cluster))
  const room = width - cursor.width - (after === next ? 0 : 1)
  if (widthOf(shown) > room) {
    while (shown.length > 0 && widthOf(shown) >= room) shown.shift()
    shown.unshift(span("…", { colour: "muted" }))
  }
  return clip([...shown, cursor, span(after.slice(next.length))], width)
}
