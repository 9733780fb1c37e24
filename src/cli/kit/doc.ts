export type Tone = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "magenta" | "cyan"

/** Text on one line. Each string is escaped by itself when printed, so keep people's text in strings of its own. */
export type Inline = string | number | null | undefined | false | Toned | ReadonlyArray<Inline>

export interface Toned {
  readonly tone: Tone
  readonly content: Inline
}

export interface Table {
  readonly header: ReadonlyArray<string> | undefined
  readonly rows: ReadonlyArray<ReadonlyArray<Inline>>
  readonly indent: string
}

/** What a command shows on a terminal: lines and tables. Null, undefined and false are left out. */
export type Doc = ReadonlyArray<Inline | Table>

export const toned = (tone: Tone, ...content: ReadonlyArray<Inline>): Toned => ({ tone, content })

export const table = (header: ReadonlyArray<string> | undefined, rows: Table["rows"], indent = ""): Table => ({
  header,
  rows,
  indent,
})

/** A table, or a sentence when it would have no rows. */
export const listing = (header: ReadonlyArray<string>, rows: Table["rows"], whenEmpty: string): Doc =>
  rows.length === 0 ? [toned("dim", whenEmpty)] : [table(header, rows)]

export const separated = (separator: string, items: ReadonlyArray<Inline>): Inline =>
  items.filter((item) => item || item === 0).flatMap((item, index) => (index === 0 ? [item] : [separator, item]))

export const warning = (content: Inline): Inline => [toned("yellow", "aviso"), ": ", content]

/** A titled part of a page, which is left out if it is empty. */
export const section = (title: string, body: Doc): Doc => (body.length > 0 ? ["", toned("bold", title), ...body] : [])

/** A text of several lines, set in from the margin. */
export const indented = (text: string | null, indent = "  "): Doc =>
  text
    ? text
        .trimEnd()
        .split(/\r?\n/)
        .map((line) => line && [indent, line.replaceAll("\t", "    ")])
    : []
