import { play } from "../../scripts/picture/svg.ts"
import { type Colour, darkTheme, rgbOf, type Theme, type Tint } from "../../src/tui/theme.ts"

export const lightTheme: Theme = { depth: "colour", background: [0xfc, 0xfc, 0xfa] }

export const colourOf = (coloured: Colour | Tint, theme = darkTheme) =>
  rgbOf(theme, coloured).reduce((sum, each) => sum * 256 + each)

/** A screen state as a terminal shows it. */
export async function screenOf(screenState, theme: Theme = darkTheme) {
  const { buffer, rows } = await play(screenState, theme)
  const lines = Array.from({ length: rows }, (_, row) => buffer.active.getLine(row).translateToString())

  /** Where `text` starts, on the first line that also has `near`. */
  function locate(text: string, near = "") {
    const row = lines.findIndex((line) => line.includes(text) && line.includes(near))
    if (row < 0) throw new Error(`${text} is not on the screen:\n${lines.join("\n")}`)
    return { row, column: lines[row].indexOf(text) }
  }
  const cellAt = ({ row, column }) => buffer.active.getLine(row).getCell(column)
  return {
    lines,
    text: lines.join("\n"),
    locate,
    cellAt,
    cell: (text: string, near = "") => cellAt(locate(text, near)),
    lineWith: (text: string) => lines[locate(text).row],
  }
}
