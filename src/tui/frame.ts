import { boardRows } from "./board.ts"
import { detailRows } from "./detail.ts"
import { footerLines, legendLine, statusBar } from "./footer.ts"
import { helpRows } from "./help.ts"
import type { Item, Row, Scene } from "./model.ts"
import { type Line, sized } from "./text.ts"

/** An item, and the lines of the page that it takes. */
export interface Placed {
  readonly item: Item
  readonly first: number
  readonly last: number
}

export interface Frame {
  /** Each exactly as wide as the screen. */
  readonly lines: ReadonlyArray<Line>
  readonly items: ReadonlyArray<Placed>
  /** The page's first visible line, and how many are visible. */
  readonly scroll: number
  readonly height: number
  readonly maxScroll: number
}

const pageRows = ({ facts, coordinator, view: { overlay }, size, now, colour }: Scene): ReadonlyArray<Row> => {
  if (overlay?._tag === "Help") return helpRows(size.columns)
  if (facts === undefined) return []
  const canvas = { snapshot: facts.snapshot, width: size.columns, now, colour }
  return overlay ? detailRows(canvas, overlay.story, facts.journal) : boardRows(canvas, coordinator)
}

const placedIn = (rows: ReadonlyArray<Row>): ReadonlyArray<Placed> => {
  const placed = new Map<Item, Placed>()
  for (const [line, { item }] of rows.entries()) {
    if (item) placed.set(item, { item, first: placed.get(item)?.first ?? line, last: line })
  }
  return [...placed.values()]
}

/** The whole screen, as a pure function of the scene. */
export const frameOf = (scene: Scene): Frame => {
  const { view, size } = scene
  const rows = pageRows(scene)
  const footer = footerLines(scene)
  const height =
    size.rows === undefined ? rows.length + 1 : Math.max(0, size.rows - footer.length - (view.answer ? 0 : 1))
  const items = placedIn(rows)
  const selected = items.find(({ item }) => item.key === view.selected)

  const asked = (view.overlay ?? view).scroll
  const wanted = selected ? Math.min(selected.first, Math.max(asked, selected.last + 1 - height)) : asked
  const maxScroll = Math.max(0, rows.length - height)
  const scroll = Math.max(0, Math.min(wanted, maxScroll))

  // The legend takes the page's last line if that is free, and otherwise what room the status bar has.
  const hasLegend = items.length > 0 && !view.answer
  const legendAt = hasLegend && rows.length < height ? height - 1 : undefined
  const page = Array.from({ length: height }, (_, line) => {
    if (line === legendAt) return legendLine(size.columns)
    const row = rows[scroll + line]
    return row?.draw(selected !== undefined && row.item === selected.item) ?? []
  })
  const bar = view.answer
    ? []
    : [statusBar(scene, { above: scroll, below: maxScroll - scroll }, hasLegend && legendAt === undefined)]
  const lines = [...page, ...footer, ...bar].slice(-(size.rows ?? 0)).map((line) => sized(line, size.columns))
  return { lines, items, scroll, height, maxScroll }
}
