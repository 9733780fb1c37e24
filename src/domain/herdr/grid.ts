import * as Arr from "effect/Array"

export type Direction = "right" | "down"

export interface Split {
  readonly direction: Direction
  /** The first child's share. */
  readonly ratio: number
  readonly first: Layout
  readonly second: Layout
}

/** A tab, as Herdr keeps it: a binary tree whose leaves are pane ids. */
export type Layout = string | Split

/** Herdr cannot move a pane within its tab, so a pane that is out of place is parked in a tab of its own first. */
export type Move =
  | { readonly _tag: "Park"; readonly pane: string }
  | { readonly _tag: "Place"; readonly pane: string; readonly beside: string; readonly direction: Direction }

export interface Resize {
  /** From the root; true takes the second child. */
  readonly path: ReadonlyArray<boolean>
  readonly ratio: number
}

const leaves = (layout: Layout): ReadonlyArray<string> =>
  typeof layout === "string" ? [layout] : [...leaves(layout.first), ...leaves(layout.second)]

/** The layout as it would be without other people's panes. */
const keeping = (panes: ReadonlyArray<string>, layout: Layout): Layout | undefined => {
  if (typeof layout === "string") return panes.includes(layout) ? layout : undefined
  const first = keeping(panes, layout.first)
  const second = keeping(panes, layout.second)
  return first && second ? { ...layout, first, second } : (first ?? second)
}

const rowsOf = (layout: Layout | undefined): ReadonlyArray<Layout> => {
  if (layout === undefined) return []
  return typeof layout !== "string" && layout.direction === "down"
    ? [...rowsOf(layout.first), ...rowsOf(layout.second)]
    : [layout]
}

/**
 * The moves that leave `panes` in two columns, filled row by row, in the tab of the first. They start from any
 * arrangement, a half-finished one included, and leave alone the leading rows that are already right.
 */
export const planMoves = (panes: ReadonlyArray<string>, tab: Layout): ReadonlyArray<Move> => {
  const wanted = Arr.chunksOf(panes, 2)
  const rows = rowsOf(keeping(panes, tab)).map(leaves)
  const inTab = rows.flat()
  const firstWrong = wanted.findIndex((row, index) => row.join() !== rows[index]?.join())
  if (firstWrong === -1) return []

  // Only a pane that is alone in its row can be split into two full rows, so one is left standing to build on.
  const anchor = wanted.slice(0, firstWrong + 1).findLastIndex(([left]) => inTab.includes(left))
  const rebuilt = wanted.slice(anchor)
  const place = (pane: string, beside: string, direction: Direction): Move => ({
    _tag: "Place",
    pane,
    beside,
    direction,
  })
  return [
    ...panes
      .slice(anchor * 2 + 1)
      .filter((pane) => inTab.includes(pane))
      .map((pane): Move => ({ _tag: "Park", pane })),
    ...Arr.zipWith(rebuilt, rebuilt.slice(1), ([above], [left]) => place(left, above, "down")),
    ...rebuilt.flatMap(([left, right]) => (right === undefined ? [] : [place(right, left, "right")])),
  ]
}

/** Herdr clamps ratios and keeps them as 32-bit floats; asking for more than it can hold would never settle. */
const attainable = (ratio: number): number => Math.min(0.9, Math.max(0.1, ratio))
const tolerance = 0.001

/** The dividers to move for equal rows and equal columns. One that only borders someone else's pane stays. */
export const planResizes = (
  panes: ReadonlyArray<string>,
  layout: Layout,
  path: ReadonlyArray<boolean> = [],
): ReadonlyArray<Resize> => {
  if (typeof layout === "string") return []
  const before = rowsOf(keeping(panes, layout.first)).length
  const after = rowsOf(keeping(panes, layout.second)).length
  const ratio = attainable(before / (before + after))
  return [
    ...(before > 0 && after > 0 && Math.abs(ratio - layout.ratio) > tolerance ? [{ path, ratio }] : []),
    ...planResizes(panes, layout.first, [...path, false]),
    ...planResizes(panes, layout.second, [...path, true]),
  ]
}
