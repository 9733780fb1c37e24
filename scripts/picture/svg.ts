// Plays a frame on a terminal emulator and draws the cells that result.
import xterm from "@xterm/headless"
import { frameOf } from "../../src/tui/frame.ts"
import { paint, repaint } from "../../src/tui/paint.ts"
import { darkTheme, rgbOf } from "../../src/tui/theme.ts"
import { screenStateOf, withMotor } from "./sample.ts"

const [WIDTH, HEIGHT, MARGIN] = [9, 20, 16]
const FONTS = "ui-monospace,'SF Mono',Menlo,'DejaVu Sans Mono',Consolas,monospace"

/** Terminals draw these themselves, so that they meet whatever the font. Each path starts at the cell's corner. */
const STROKES = {
  "─": "m0 10.5h9",
  "│": "m4.5 0v20",
  "┬": "m0 10.5h9m-4.5 0v9.5",
  "┴": "m0 10.5h9m-4.5 0v-10.5",
  "├": "m4.5 0v20m0-9.5h4.5",
  "┤": "m4.5 0v20m0-9.5h-4.5",
  "┼": "m4.5 0v20m-4.5-9.5h9",
  "╭": "m4.5 20v-5q0-4.5 4.5-4.5",
  "╮": "m4.5 20v-5q0-4.5-4.5-4.5",
  "╰": "m4.5 0v6q0 4.5 4.5 4.5",
  "╯": "m4.5 0v6q0 4.5-4.5 4.5",
}
const BLOCKS = { "▎": 3, "▌": 4 }

const hex = (rgb: number) => `#${rgb.toString(16).padStart(6, "0")}`
const packed = ([red, green, blue]) => (red << 16) | (green << 8) | blue
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")

export async function play(screenState, theme = darkTheme) {
  const lines = frameOf(screenState).lines.map((line) => paint(line, theme))
  const terminal = new xterm.Terminal({ cols: screenState.size.columns, rows: lines.length, allowProposedApi: true })
  await new Promise((done) => terminal.write(`\u001b[?7l${repaint([], lines)}`, done))
  return terminal
}

/** Neighbours with the same key. */
function runs(cells, keyOf) {
  const starts = cells.flatMap((cell, index) => (index > 0 && keyOf(cell) === keyOf(cells[index - 1]) ? [] : [index]))
  return starts.map((start, index) => cells.slice(start, starts[index + 1]))
}

function drawRow(cells, y: number) {
  const fills = runs(cells, ({ fill }) => fill).flatMap(([{ x, fill }, ...rest]) =>
    fill ? `<rect x="${x}" y="${y}" width="${(rest.length + 1) * WIDTH}" height="${HEIGHT}" fill="${fill}"/>` : [],
  )
  const blocks = cells
    .filter(({ text }) => text in BLOCKS)
    .map(
      ({ x, text, colour }) => `<rect x="${x}" y="${y}" width="${BLOCKS[text]}" height="${HEIGHT}" fill="${colour}"/>`,
    )
  const strokes = runs(
    cells.filter(({ text }) => text in STROKES),
    ({ colour }) => colour,
  ).map(
    (run) =>
      `<path fill="none" stroke="${run[0].colour}" d="${run.map(({ x, text }) => `M${x} ${y}${STROKES[text]}`).join("")}"/>`,
  )
  const letters = cells.filter(({ text }) => text.trim() !== "" && !(text in STROKES || text in BLOCKS))
  const texts = runs(letters, ({ colour, font }) => colour + font).map(
    (run) =>
      `<text y="${y + 15}" fill="${run[0].colour}"${run[0].font}>${run.map(({ x, text }) => `<tspan x="${x}">${escaped(text)}</tspan>`).join("")}</text>`,
  )
  const strikes = cells
    .filter(({ struck }) => struck)
    .map(({ x, colour }) => `<path stroke="${colour}" d="M${x} ${y}${STROKES["─"]}"/>`)
  return [...fills, ...blocks, ...strokes, ...texts, ...strikes].join("")
}

export async function svgOf(screenState, theme = darkTheme) {
  const { cols, rows, buffer } = await play(screenState, theme)
  const cellAt = (column: number, row: number) => {
    const cell = buffer.active.getLine(row).getCell(column)
    const colour = hex(cell.isFgRGB() ? cell.getFgColor() : packed(rgbOf(theme, "text")))
    const fill = cell.isInverse() ? colour : cell.isBgRGB() && hex(cell.getBgColor())
    const font = [cell.isBold() ? ' font-weight="bold"' : "", cell.isItalic() ? ' font-style="italic"' : ""].join("")
    return {
      x: MARGIN + column * WIDTH,
      text: cell.getChars(),
      struck: cell.isStrikethrough(),
      colour: cell.isInverse() ? hex(packed(theme.background)) : colour,
      fill,
      font,
    }
  }
  const body = Array.from({ length: rows }, (_, row) =>
    drawRow(
      Array.from({ length: cols }, (_, column) => cellAt(column, row)),
      MARGIN + row * HEIGHT,
    ),
  )
  const [width, height] = [cols * WIDTH + 2 * MARGIN, rows * HEIGHT + 2 * MARGIN]
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" height="${height}" font-family="${FONTS}" font-size="15">`,
    "<title>orq tui --todos</title>",
    `<rect width="100%" height="100%" rx="10" fill="${hex(packed(theme.background))}"/>`,
    ...body,
    "</svg>\n",
  ].join("\n")
}

export const readmePicture = () =>
  svgOf(screenStateOf(withMotor, 100, 39, { view: { scroll: 0, selected: "busca/88" } }))
