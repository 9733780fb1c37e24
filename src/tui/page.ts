import { blank, type Canvas, type Row, still } from "./model.ts"
import { abridged, gap, type Line, type Style, sized, span, widest, wrap } from "./text.ts"
import { tints } from "./theme.ts"

/** A heading and its lines, indented by two; nothing if there are none. */
export const section = (title: string, width: number, lines: ReadonlyArray<Line>): ReadonlyArray<Row> => {
  const rule = span("─".repeat(Math.max(0, width - title.length - 3)), { colour: tints.border })
  const heading = still([gap(1), span(title, { bold: true }), gap(1), rule])
  return lines.length === 0 ? [] : [blank, heading, ...lines.map((line) => still([gap(2), ...line]))]
}

/** Wrapping more than this would freeze the screen. */
export const longestText = 20_000

/** Inside a section. */
export const paragraph = ({ width }: Canvas, text: string | null | undefined, style?: Style): ReadonlyArray<Line> =>
  text ? wrap(abridged(text, longestText), Math.min(width - 5, 110), style).map((line) => [gap(2), ...line]) : []

/** Side by side, in as many equal columns as fit. */
export const inColumns = (entries: ReadonlyArray<Line>, width: number): ReadonlyArray<Line> => {
  const each = widest(entries) + 3
  const across = Math.max(1, Math.floor((width + 3) / each))
  const down = Math.ceil(entries.length / across)
  return Array.from({ length: down }, (_, row) => {
    const inRow = entries.filter((_, index) => index % down === row)
    return inRow.flatMap((entry, index) => (index === inRow.length - 1 ? entry : sized(entry, each)))
  })
}
