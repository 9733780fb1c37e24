import { type Item, type Row, still } from "./model.ts"
import { gap, type Line, muted, over, sized, span } from "./text.ts"
import { type Tint, tints } from "./theme.ts"

export interface Column<Name extends string> {
  readonly name: Name
  readonly header: string
  /** Zero hides it. */
  readonly width: number
  /** Set against the right edge of the previous column's cell, with no rule between them. */
  readonly trailing?: boolean
}

export interface Table<Name extends string> {
  readonly columns: ReadonlyArray<Column<Name>>
  /** Rules cost two more cells a column, which a narrow pane cannot spare. */
  readonly ruled: boolean
}

/** A column, and how narrow it may get before the next one starts to shrink. */
export type ColumnLimit<Name extends string> = readonly [name: Name, downTo: number]

const visible = <Name extends string>({ columns }: Table<Name>): ReadonlyArray<Column<Name>> =>
  columns.filter(({ width }) => width > 0)

export const tableWidth = <Name extends string>(table: Table<Name>): number =>
  visible(table).reduce((sum, { width, trailing }) => sum + width + (table.ruled && !trailing ? 3 : 1), 1)

export const columnWidth = <Name extends string>({ columns }: Table<Name>, name: Name): number =>
  columns.find((column) => column.name === name)?.width ?? 0

/** A table that stops just short of the edge looks like a mistake, so it is stretched over up to this many cells. */
const snap = 10

/** Makes the concessions in order until the table fits. The first column to yield also takes what little is left over. */
export const shrunk = <Name extends string>(
  natural: Table<Name>,
  width: number,
  shrinkOrder: ReadonlyArray<ColumnLimit<Name>>,
): Table<Name> => {
  const resized = (table: Table<Name>, name: Name, to: number): Table<Name> => ({
    ...table,
    columns: table.columns.map((column) => (column.name === name ? { ...column, width: to } : column)),
  })
  const toFit = (table: Table<Name>, name: Name): number => columnWidth(table, name) + width - tableWidth(table)
  const tight = shrinkOrder.reduce((table, [name, downTo]) => {
    if (tableWidth(table) <= width) return table
    return resized(
      table,
      name,
      downTo === 0 ? 0 : Math.min(columnWidth(table, name), Math.max(downTo, toFit(table, name))),
    )
  }, natural)
  const first = shrinkOrder[0]?.[0]
  const spare = width - tableWidth(tight)
  const stretches = first !== undefined && spare > 0 && (spare <= snap || tight !== natural)
  return stretches ? resized(tight, first, toFit(tight, first)) : tight
}

export interface Entry<Name extends string> {
  readonly item: Item
  readonly height: number
  readonly alert?: boolean
  /** Each column's lines. */
  readonly cells: () => Readonly<Record<Name, ReadonlyArray<Line>>>
}

const border = { colour: tints.border }

const rule = <Name extends string>(table: Table<Name>, [left, cross, right]: string): Row => {
  const parts = visible(table).map(({ width, trailing }, index) =>
    trailing ? "─".repeat(width + 1) : `${index === 0 ? left : cross}${"─".repeat(width + 2)}`,
  )
  return still([span(parts.join("") + right, border)])
}

const cellsLine = <Name extends string>(
  table: Table<Name>,
  cell: (column: Column<Name>) => Line,
  fill?: Tint,
): Line => {
  const divider = span(table.ruled ? " │ " : " ", border)
  const inside = [fill === tints.selection ? span("▌", { colour: "blue" }) : gap(1)]
  for (const [index, column] of visible(table).entries()) {
    if (index > 0) inside.push(column.trailing ? gap(1) : divider)
    inside.push(...sized(cell(column), column.width, column.trailing ? "right" : "left"))
  }
  const filled = over({ fill }, [...inside, gap(1)])
  return table.ruled ? [span("│", border), ...filled, span("│", border)] : filled
}

export const tableRows = <Name extends string>(
  table: Table<Name>,
  entries: ReadonlyArray<Entry<Name>>,
): ReadonlyArray<Row> => {
  const body: Array<Row> = []
  for (const [index, { item, height, alert, cells }] of entries.entries()) {
    const resting = alert ? tints.alert : index % 2 === 1 ? tints.stripe : undefined
    for (let line = 0; line < height; line++) {
      const draw: Row["draw"] = (selected) => {
        const content = cells()
        return cellsLine(table, ({ name }) => content[name][line] ?? [], selected ? tints.selection : resting)
      }
      body.push({ item, draw })
    }
  }
  if (!table.ruled || body.length === 0) return body
  const header = cellsLine(table, (column) => [muted(column.header)])
  return [rule(table, "╭┬╮"), still(header), rule(table, "├┼┤"), ...body, rule(table, "╰┴╯")]
}
