import * as Either from "effect/Either"
import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser"
import { messageOf, type OrqError, problem } from "../errors.ts"
import { straySyntaxIn } from "../parsing/stray-syntax.ts"

export type Path = ReadonlyArray<string | number>

/** A TOML text with the position of everything in it. Edits splice the text, so the rest stays byte for byte. */
export interface Toml {
  readonly text: string
  readonly ast: AST.TOMLProgram
  readonly value: unknown
}

export const parseToml = (text: string): Either.Either<Toml, OrqError> =>
  Either.try({
    try: () => {
      const ast = parseTOML(text)
      return { text, ast, value: getStaticTOMLValue(ast) }
    },
    catch: (thrown) => {
      const line = thrown instanceof ParseError ? thrown.lineNumber : undefined
      const stray = line && straySyntaxIn(text.split("\n")[line - 1] ?? "")
      return problem(
        "config_invalida",
        `não é TOML válido${line ? ` (linha ${line})` : ""}: ${stray || messageOf(thrown)}`,
      )
    },
  })

export const startsWith = (path: Path, prefix: Path): boolean => prefix.every((part, index) => path[index] === part)

export const tablesOf = ({ ast }: Toml): ReadonlyArray<AST.TOMLTable> =>
  ast.body[0].body.filter((node) => node.type === "TOMLTable")

export interface Entry {
  readonly path: Path
  /** The path of the table that it is written in. */
  readonly table: Path
  readonly node: AST.TOMLKeyValue
}

const entriesIn = (table: Path, nodes: ReadonlyArray<AST.TOMLKeyValue | AST.TOMLTable>): ReadonlyArray<Entry> =>
  nodes.flatMap((node) => {
    if (node.type === "TOMLTable") return entriesIn(node.resolvedKey, node.body)
    const path = [...table, ...getStaticTOMLValue(node.key)]
    return [{ path, table, node }, ...(node.value.type === "TOMLInlineTable" ? entriesIn(path, node.value.body) : [])]
  })

/** Every `key = value` outside an array, whether under a header, dotted or in an inline table. */
export const entriesOf = ({ ast }: Toml): ReadonlyArray<Entry> => entriesIn([], ast.body[0].body)

export const arrayAt = (toml: Toml, path: Path): AST.TOMLArray | undefined =>
  entriesOf(toml)
    .filter((entry) => entry.path.length === path.length && startsWith(entry.path, path))
    .map(({ node }) => node.value)
    .find((value) => value.type === "TOMLArray")
