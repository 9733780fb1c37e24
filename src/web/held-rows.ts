// An open page asks for itself again after every write, and most of its rows are then as it has them. It names the set
// of rows that it holds, and gets an empty element in place of each of those.
import { hash } from "node:crypto"
import { type Html, html } from "./html.ts"

/** The digests of a page's rows. */
export type Rows = ReadonlySet<string>

export const digestOf = (text: string): string => hash("sha1", text, "base64url")

/** Pages with the same rows have the same name for them, so that one reply can serve them all. */
export const nameOfRows = (rows: Rows): string => digestOf([...rows].join())

export const unchangedRow = (id: string): Html => html`<details id="${id}" data-unchanged></details>`

export interface SentRows {
  readonly remember: (rows: Rows) => void
  /** None, for a name that is unknown or too old. */
  readonly named: (name: string | undefined) => Rows
}

export const sentRows = (capacity: number): SentRows => {
  const sent = new Map<string | undefined, Rows>()
  return {
    remember: (rows) => {
      const name = nameOfRows(rows)
      sent.delete(name)
      sent.set(name, rows)
      for (const oldest of [...sent.keys()].slice(0, -capacity)) sent.delete(oldest)
    },
    named: (name) => sent.get(name) ?? new Set(),
  }
}
