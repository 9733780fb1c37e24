import * as Schema from "effect/Schema"
import { key } from "../schema.ts"

/** The outcome of one of the checks that precede a project's first turn. */
export const CheckItem = Schema.Struct({
  name: key("nome", Schema.String),
  ok: Schema.Boolean,
  message: key("mensagem", Schema.String),
})
export type CheckItem = typeof CheckItem.Type

export const passed = (name: string, message: string): CheckItem => ({ name, ok: true, message })
export const refused = (name: string, message: string): CheckItem => ({ name, ok: false, message })

/** What failed, on one line; undefined if nothing did. */
export const describeRefused = (items: ReadonlyArray<CheckItem>): string | undefined =>
  items
    .filter(({ ok }) => !ok)
    .map(({ name, message }) => `${name}: ${message}`)
    .join("; ") || undefined
