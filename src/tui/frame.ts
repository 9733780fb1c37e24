import { mergeRequestNamer } from "../domain/deliveries/merge-request-names.ts"
import { openWaves } from "../domain/snapshot.ts"
import { boardRows } from "./board.ts"
import { detailRows, itemInDetail } from "./detail.ts"
import { footerLines, hasStatusBar, legendLine, scrollHint, statusBar } from "./footer.ts"
import { helpRows } from "./help.ts"
import type { Item, Row, ScreenState } from "./model.ts"
import { questionOnPage } from "./prompt.ts"
import { questionPage } from "./question-page.ts"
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
  /** The selected item, or the story whose details are open. */
  readonly current: Item | undefined
  /** The page's first visible line, and how many are visible. */
  readonly scroll: number
  readonly height: number
  readonly maxScroll: number
}

const pageRows = ({ facts, coordinator, view, size, now, coloured }: ScreenState): ReadonlyArray<Row> => {
  const { overlay } = view
  if (overlay?._tag === "Help") return helpRows(size.columns)
  if (facts === undefined) return []
  const { snapshot, webUrl, details } = facts
  const nameOf = mergeRequestNamer(
    openWaves(snapshot)
      .filter((wave) => coordinator === undefined || wave.coordinator === coordinator)
      .flatMap(({ stories }) => stories.flatMap(({ mergeRequests }) => mergeRequests)),
  )
  const canvas = { snapshot, webUrl, nameOf, width: size.columns, now, coloured }
  const question = questionOnPage(view)
  if (question) return questionPage(canvas, question, details.get(question.key))
  return overlay ? detailRows(canvas, overlay.story, facts) : boardRows(canvas, coordinator, view)
}

const placedIn = (rows: ReadonlyArray<Row>): ReadonlyArray<Placed> => {
  const placed = new Map<Item, Placed>()
  for (const [line, { item }] of rows.entries()) {
    if (item) placed.set(item, { item, first: placed.get(item)?.first ?? line, last: line })
  }
  return [...placed.values()]
}

/** The whole screen, as a pure function of the screen state. */
export const frameOf = (screenState: ScreenState): Frame => {
  const { facts, view, size } = screenState
  const rows = pageRows(screenState)
  const items = placedIn(rows)
  const selected = items.find(({ item }) => item.key === view.selected)
  const current = selected?.item ?? (facts && itemInDetail(view, facts.snapshot))
  const footer = footerLines(screenState, current)
  const isReading = questionOnPage(view) !== undefined
  const isOverflowing = isReading && rows.length + footer.length > (size.rows ?? 0)
  const barLines = hasStatusBar(screenState) || isOverflowing ? 1 : 0
  const height = size.rows === undefined ? rows.length + 1 : Math.max(0, size.rows - footer.length - barLines)

  const asked = ((isReading ? view.prompt : view.overlay) ?? view).scroll
  const wanted = selected ? Math.min(selected.first, Math.max(asked, selected.last + 1 - height)) : asked
  const maxScroll = Math.max(0, rows.length - height)
  const scroll = Math.max(0, Math.min(wanted, maxScroll))

  const hidden = { above: scroll, below: maxScroll - scroll }

  // The legend takes the page's last line if that is free, and otherwise what room the status bar has.
  const hasLegend = items.length > 0 && hasStatusBar(screenState)
  const legendAt = hasLegend && rows.length < height ? height - 1 : undefined
  const page = Array.from({ length: height }, (_, line) => {
    if (line === legendAt) return legendLine(screenState)
    const row = rows[scroll + line]
    return row?.draw(selected !== undefined && row.item === selected.item) ?? []
  })
  const bar = hasStatusBar(screenState)
    ? [statusBar(screenState, current, hidden, hasLegend && legendAt === undefined)]
    : []
  const below = isOverflowing ? [scrollHint(hidden, size.columns), ...footer] : footer
  const lines = [...page, ...below, ...bar].slice(-(size.rows ?? 0)).map((line) => sized(line, size.columns))
  return { lines, items, current, scroll, height, maxScroll }
}
