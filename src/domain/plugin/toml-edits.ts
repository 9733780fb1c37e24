import * as Either from "effect/Either"
import type { AST } from "toml-eslint-parser"
import { type OrqError, problem } from "../errors.ts"
import { entriesOf, type Path, startsWith, type Toml, tablesOf } from "./toml.ts"

/** Replaces the text from `start` to `end`. */
type Splice = readonly [start: number, end: number, text?: string]

/** The splices are in the order of the text, and do not overlap. */
const spliced = (text: string, ...splices: ReadonlyArray<Splice>): string =>
  splices.reduceRight((result, [start, end, added = ""]) => result.slice(0, start) + added + result.slice(end), text)

const insertion = (at: number, text: string): Splice => [at, at, text]

const newlineOf = (text: string): string => /\r?\n/.exec(text)?.[0] ?? "\n"

const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1

const lineEnd = (text: string, at: number): number => at + text.slice(at).search(/\r?\n|$/)

const nextLineStart = (text: string, at: number): number => text.indexOf("\n", at) + 1 || text.length

const beginsLine = (text: string, at: number): boolean => text.slice(lineStart(text, at), at).trim() === ""

const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? ""

const commaAfter = ({ ast }: Toml, element: AST.TOMLNode): AST.Token | undefined => {
  const next = ast.tokens.find(({ range }) => range[0] >= element.range[1])
  return next?.value === "," ? next : undefined
}

/** Adds a last element in the array's own layout: on one line or several, with or without a final comma. */
export const appendElement = (toml: Toml, array: AST.TOMLArray, element: string): string => {
  const { text } = toml
  const last = array.elements.at(-1)
  const closing = array.range[1] - 1
  const lastBeginsLine = last !== undefined && beginsLine(text, last.range[0])
  const indent = lastBeginsLine ? indentAt(text, last.range[0]) : `${indentAt(text, array.range[0])}  `

  if (beginsLine(text, closing)) {
    const line = (comma: string): Splice =>
      insertion(lineStart(text, closing), indent + element + comma + newlineOf(text))
    return last && !commaAfter(toml, last)
      ? spliced(text, insertion(last.range[1], ","), line(""))
      : spliced(text, line(","))
  }
  if (last === undefined) return spliced(text, insertion(array.range[0] + 1, element))
  return spliced(text, insertion(last.range[1], `,${lastBeginsLine ? newlineOf(text) + indent : " "}${element}`))
}

/** The exact inverse of `appendElement`. For an element that was since moved, it still loses no comment. */
export const removeElement = (toml: Toml, array: AST.TOMLArray, element: AST.TOMLContentNode): string => {
  const { text } = toml
  const [start, end] = element.range
  const previous = array.elements[array.elements.indexOf(element) - 1]
  const ownComma = commaAfter(toml, element)
  const commaBefore = previous && commaAfter(toml, previous)
  const spareComma: ReadonlyArray<Splice> = !ownComma && commaBefore ? [commaBefore.range] : []

  const restOfLine = text.slice(end, lineEnd(text, end)).trim()
  if (beginsLine(text, start) && restOfLine === (ownComma ? "," : "")) {
    return spliced(text, ...spareComma, [lineStart(text, start), nextLineStart(text, end)])
  }
  if (previous && text.slice(previous.range[1], start).trim() === ",") return spliced(text, [previous.range[1], end])
  return spliced(text, ...spareComma, element.range, ...(ownComma ? [ownComma.range] : []))
}

/** Adds a table at the end, after a blank line. A file without a final newline stays without one. */
export const appendTable = (toml: Toml, path: Path, lines: ReadonlyArray<string>): Either.Either<string, OrqError> => {
  const closed = entriesOf(toml).find((entry) => startsWith(path, entry.path))
  if (closed) {
    const cause = `${closed.path.join(".")} está escrito como valor inline (linha ${closed.node.loc.start.line})`
    return Either.left(problem("config_nao_suportada", `${cause}, que o orq não sabe estender`))
  }
  const { text } = toml
  const newline = newlineOf(text)
  const table = lines.join(newline)
  if (text === "") return Either.right(table + newline)
  return Either.right(text + newline + (text.endsWith("\n") ? table + newline : newline + table))
}

/** The comment lines directly above a table's header that begin with `mark`, nearest last. */
export const marksAbove = ({ text, ast }: Toml, table: AST.TOMLTable, mark: string): ReadonlyArray<AST.Comment> => {
  const above = (line: number): ReadonlyArray<AST.Comment> => {
    const comment = ast.comments.find(
      ({ loc, range }) => loc.start.line === line - 1 && beginsLine(text, range[0]) && text.startsWith(mark, range[0]),
    )
    return comment ? [...above(line - 1), comment] : []
  }
  return above(table.loc.start.line)
}

/** The exact inverse of `appendTable`, for the lines from `first` to the table's last. */
export const removeTable = ({ text }: Toml, first: AST.Comment, table: AST.TOMLTable): string => {
  const before = text.slice(0, lineStart(text, first.range[0]))
  const endsFile = lineEnd(text, table.range[1]) === text.length
  const trimmed = endsFile ? before.replace(/(\r?\n){1,2}$/, "") : before.replace(/(?<=\n)\r?\n$/, "")
  return trimmed + text.slice(nextLineStart(text, table.range[1]))
}

/** Adds `key = value` to a table: under its header, beside its dotted keys, or under a new header. */
export const addEntry = (toml: Toml, table: Path, assignment: string): Either.Either<string, OrqError> => {
  const { text } = toml
  const after = ({ range }: AST.TOMLNode, line: string): Either.Either<string> =>
    Either.right(spliced(text, insertion(lineEnd(text, range[1]), newlineOf(text) + indentAt(text, range[0]) + line)))

  const header = tablesOf(toml).find(({ resolvedKey }) => resolvedKey.join("\0") === table.join("\0"))
  if (header) return after(header.body.at(-1) ?? header, assignment)
  const entries = entriesOf(toml)
  const isInline = entries.some(({ path }) => startsWith(table, path))
  const dotted = entries.findLast((entry) => startsWith(entry.path, table) && entry.table.length < table.length)
  return dotted && !isInline
    ? after(dotted.node, [...table.slice(dotted.table.length), assignment].join("."))
    : appendTable(toml, table, [`[${table.join(".")}]`, assignment])
}
