import { firstCharacters, quoted } from "../domain/text.ts"
import type { Colour, Tint } from "./theme.ts"

export interface Style {
  readonly colour?: Colour | Tint | undefined
  readonly fill?: Colour | Tint | undefined
  readonly bold?: boolean
  readonly italic?: boolean
  readonly struck?: boolean
  readonly inverse?: boolean
  readonly link?: string | null | undefined
}

/** Text that a terminal will only show, and how many cells it takes. */
export interface Span {
  readonly text: string
  readonly width: number
  readonly style: Style
}

export type Line = ReadonlyArray<Span>

/** Latin letters, punctuation and our own glyphs: one cell each in every terminal, with no need to measure. */
export const isNarrow = (text: string): boolean => /^[ -~¡-¬®-ɏ–—‘’“”…‹›←-↓↗↳⇄≥─-▟▰▱▲▸▼◆◇○◌●◐★☆⚠✎✓✗⊘]*$/.test(text)

/** Measuring and wrapping are slow beyond ASCII, and each frame asks about the same texts as the last. */
const memoised = <A>(compute: (text: string, width: number) => A): ((text: string, width: number) => A) => {
  const known = new Map<string, A>()
  return (text, width) => {
    const key = `${width} ${text}`
    const result = known.get(key) ?? compute(text, width)
    if (known.size > 4096) known.clear()
    known.set(key, result)
    return result
  }
}

/** The time to wrap a word grows with the square of its length, so an endless one is given places to break. */
const breakable = (text: string, width: number): string => text.replace(new RegExp(`\\S{${width * 8}}`, "gu"), "$& ")

// Loading their Unicode tables takes a fifth of the time to the first frame, and most screens never need them.
const stringWidth = (): typeof import("string-width") => require("string-width")
const cliTruncate = (): typeof import("cli-truncate") => require("cli-truncate")
const wrapAnsi = (): typeof import("wrap-ansi") => require("wrap-ansi")

const measured = memoised((text) => stringWidth().default(text))
const truncated = memoised((text, width) => cliTruncate().default(text, width))
const wrapped = memoised((text, width): ReadonlyArray<string> => {
  if (isNarrow(text)) return text.match(new RegExp(`\\S.{0,${width - 1}}(?<! )(?= |$)|\\S{${width}}`, "g")) ?? [""]
  return wrapAnsi().default(breakable(text, width), width, { hard: true }).split("\n")
})

/** Joiners and tags are spared, because emoji and some scripts are spelt with them. */
const obeyed = /(?!\u200c|\u200d|[\u{e0020}-\u{e007f}])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu

const inert = (text: string): string =>
  text.replace(/[\t\n\r]+/g, " ").replace(obeyed, (character) => quoted(character).slice(1, -1))

/** No screen is this wide, and a text may run to a megabyte. */
const longestSpan = 1000

export const abridged = (text: string, length = longestSpan): string => firstCharacters(text, length)

/** Everything on the screen passes through here, so nobody's text can reach the terminal as a command. */
export const span = (raw: string, style: Style = {}): Span => {
  const short = abridged(raw)
  if (isNarrow(short)) return { text: short, width: short.length, style }
  const text = inert(short)
  return { text, width: measured(text, 0), style }
}

export const muted = (text: string, style?: Style): Span =>
  span(text, style ? { colour: "muted", ...style } : { colour: "muted" })

export const gap = (width: number): Span => ({
  text: " ".repeat(Math.max(0, width)),
  width: Math.max(0, width),
  style: {},
})

export const widthOf = (line: Line): number => line.reduce((sum, { width }) => sum + width, 0)

export const widest = (lines: ReadonlyArray<Line>): number =>
  lines.reduce((most, line) => Math.max(most, widthOf(line)), 0)

/** Gives each span the colour, fill or link that it does not set itself. Spelt out, because a spread is many times slower. */
export const over = ({ colour, fill, link }: Pick<Style, "colour" | "fill" | "link">, line: Line): Line =>
  line.map(({ text, width, style }) => ({
    text,
    width,
    style: {
      colour: style.colour ?? colour,
      fill: style.fill ?? fill,
      link: style.link ?? link,
      bold: style.bold,
      italic: style.italic,
      struck: style.struck,
      inverse: style.inverse,
    },
  }))

/** Empty parts get no separator. */
export const joined = (separator: Span, parts: ReadonlyArray<Line>): Line => {
  const line: Array<Span> = []
  for (const part of parts) {
    if (line.length > 0 && part.length > 0) line.push(separator)
    line.push(...part)
  }
  return line
}

const ending = (long: Span, room: number, asked = room): Span => {
  const { text, style } = long
  if (asked <= 1) return span("…", style)
  const cut = span(isNarrow(text) ? `${text.slice(0, room - 1).trimEnd()}…` : truncated(`${text}…`, asked), style)
  // The library may overshoot: it keeps a wide character that straddles the cut, and takes some clusters for narrow.
  return cut.width <= room ? cut : ending(long, room, asked - 1)
}

/** Cut with an ellipsis, if it is too long. */
export const clip = (line: Line, width: number): Line => {
  if (widthOf(line) <= width) return line
  if (width < 1) return []
  const kept: Array<Span> = []
  let room = width
  for (const each of line) {
    if (each.width >= room) {
      const last = ending(each, room)
      return [...(last.text === "…" && kept.at(-1)?.text === " " ? kept.slice(0, -1) : kept), last]
    }
    kept.push(each)
    room -= each.width
  }
  return kept
}

/** Exactly this wide. */
export const sized = (line: Line, width: number, align: "left" | "right" = "left"): Line => {
  const clipped = clip(line, width)
  const padding = gap(width - widthOf(clipped))
  return align === "left" ? [...clipped, padding] : [padding, ...clipped]
}

/** One part at each end; the left one gives way. */
export const spread = (left: Line, right: Line, width: number): Line =>
  right.length === 0 ? sized(left, width) : sized([...sized(left, width - widthOf(right) - 1), gap(1), ...right], width)

/** The first of these that fits, else the last. */
export const firstFitting = (width: number, choices: ReadonlyArray<Line>): Line =>
  choices.find((choice) => widthOf(choice) <= width) ?? choices.at(-1) ?? []

/** Broken at spaces where it can be. The text's own line breaks are kept. */
export const wrap = (text: string, width: number, style?: Style): ReadonlyArray<Line> =>
  text
    .trim()
    .split(/\r?\n/)
    .flatMap((paragraph) => wrapped(inert(paragraph), Math.max(2, Math.min(width, longestSpan))))
    .map((piece) => [span(piece, style)])

/** As one paragraph in at most `count` lines, the last cut with an ellipsis. */
export const wrapWithin = (text: string, width: number, count: number, style?: Style): ReadonlyArray<Line> => {
  const lines = wrap(abridged(text).replace(/\s+/g, " "), width, style)
  const last = joined(gap(1), lines.slice(count - 1))
  return lines.length <= count ? lines : [...lines.slice(0, count - 1), clip(last, width)]
}
