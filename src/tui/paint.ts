import { cursorTo } from "ansi-escapes"
import { isNarrow, type Line, type Span, type Style } from "./text.ts"
import { hasColour, paletteIndex, rgbOf, type Theme, tints } from "./theme.ts"

const reset = "\u001b[0m"

const colours = ({ colour, fill }: Style, theme: Theme): string => {
  if (!hasColour(theme))
    return fill === tints.selection || typeof fill === "string" ? ";7" : colour === "muted" ? ";2" : ""
  const code = (layer: 38 | 48, shade: Style["colour"]): string => {
    if (shade === undefined) return ""
    const rgb = rgbOf(theme, shade)
    return theme.depth === "indexed" ? `;${layer};5;${paletteIndex(rgb)}` : `;${layer};2;${rgb[0]};${rgb[1]};${rgb[2]}`
  }
  // The terminal's own foreground may not show on a fill, if we have guessed its background wrong.
  return code(38, colour ?? (fill && "text")) + code(48, fill)
}

const attributes = (style: Style, theme: Theme): string => {
  const font =
    (style.bold ? ";1" : "") + (style.italic ? ";3" : "") + (style.inverse ? ";7" : "") + (style.struck ? ";9" : "")
  return `\u001b[0${font}${colours(style, theme)}m`
}

/** Not the `link` of ansi-escapes, which wraps itself for tmux wherever `TMUX` is inherited, a Herdr pane included. */
const linked = (text: string, url: Style["link"]): string =>
  url && /^https?:\/\//i.test(url) && URL.canParse(url)
    ? `\u001b]8;;${new URL(url).href}\u001b\\${text}\u001b]8;;\u001b\\`
    : text

/** Terminals disagree on the width of emoji, so such text is written over blanks and the cursor is put after them. */
const anchored = ({ text, width }: Span, column: number): string =>
  isNarrow(text) ? text : " ".repeat(width) + cursorTo(column) + text + cursorTo(column + width)

export const paint = (line: Line, theme: Theme): string => {
  if (theme.depth === "plain")
    return line
      .map(({ text }) => text)
      .join("")
      .trimEnd()
  let painted = ""
  let column = 0
  let current = reset
  for (const each of line) {
    if (each.width === 0) continue
    const wanted = attributes(each.style, theme)
    painted += (wanted === current ? "" : wanted) + linked(anchored(each, column), each.style.link)
    current = wanted
    column += each.width
  }
  return painted + reset
}

/** What turns the screen that shows `before` into `after`: only the lines that differ. */
export const repaint = (before: ReadonlyArray<string>, after: ReadonlyArray<string>): string =>
  after.map((line, row) => (line === before[row] ? "" : cursorTo(0, row) + line)).join("")
