import * as Effect from "effect/Effect"
import { printable } from "../../domain/text.ts"
import { type Doc, type Inline, type Table, type Tone, toned } from "./doc.ts"

const codes: Record<Tone, readonly [on: number, off: number]> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  magenta: [35, 39],
  cyan: [36, 39],
}

const renderInline = (inline: Inline, colour: boolean): string => {
  if (typeof inline === "string") return printable(inline)
  if (typeof inline === "number") return String(inline)
  if (!inline) return ""
  if (!("tone" in inline)) return inline.map((part) => renderInline(part, colour)).join("")
  const text = renderInline(inline.content, colour)
  const [on, off] = codes[inline.tone]
  return colour && text !== "" ? `\u001b[${on}m${text}\u001b[${off}m` : text
}

const isTable = (block: Doc[number]): block is Table => typeof block === "object" && block !== null && "rows" in block

/** One long cell is not allowed to push every other row's next column out of sight. */
const maxColumnWidth = 60

const renderTable = ({ header, rows, indent }: Table, colour: boolean): Effect.Effect<ReadonlyArray<string>> =>
  Effect.gen(function* () {
    const { default: widthOf } = yield* Effect.promise(() => import("string-width"))
    const heading = header ? [header.map((title) => toned("dim", title))] : []
    const cells = [...heading, ...rows].map((row) =>
      row.map((cell) => ({ text: renderInline(cell, colour), width: widthOf(renderInline(cell, false)) })),
    )
    const widths = (cells[0] ?? []).map((_, column) =>
      cells.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.width ?? 0, maxColumnWidth)), 0),
    )
    return cells.map((row) => {
      const padded = row.map(({ text, width }, column) => text + " ".repeat(Math.max(0, (widths[column] ?? 0) - width)))
      return (indent + padded.join("  ")).trimEnd()
    })
  })

export const renderDoc = (doc: Doc, colour: boolean): Effect.Effect<string> =>
  Effect.map(
    Effect.forEach(
      doc.filter((block) => block !== null && block !== undefined && block !== false),
      (block) => (isTable(block) ? renderTable(block, colour) : Effect.succeed([renderInline(block, colour)])),
    ),
    (blocks) =>
      blocks
        .flat()
        .map((line) => `${line}\n`)
        .join(""),
  )
