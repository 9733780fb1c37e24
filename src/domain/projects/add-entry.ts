import { Document, isMap, isNode, isScalar, parseDocument, visit, type YAMLMap } from "yaml"
import type { ProjectsFile } from "./file.ts"

/** An entry under the keys of the file. */
export type WrittenEntry = (typeof ProjectsFile.Encoded)["projetos"][string]

const indented = (text: string, width: number): string => text.replace(/^(?=.)/gm, " ".repeat(width))

/** One line for each key, as in the manual. */
export const entryAsYaml = (slug: string, entry: WrittenEntry): string => {
  const document = new Document({ [slug]: entry })
  visit(document, {
    Collection: (_, node, ancestors) => {
      node.flow = ancestors.filter(isMap).length >= 2
    },
  })
  return document.toString({ lineWidth: 0, flowCollectionPadding: false })
}

const columnOf = (text: string, offset: number): number => /[^\n\uFEFF]*$/.exec(text.slice(0, offset))?.[0].length ?? 0

const lineEndFrom = (text: string, offset: number): number => text.indexOf("\n", offset) + 1 || text.length

/** Past the last entry, and past the comments that are indented as part of it. */
const endOfEntries = (text: string, { range }: YAMLMap, column: number): number => {
  const end = lineEndFrom(text, text.slice(0, range?.[1]).trimEnd().length)
  return end + (new RegExp(`^( {${column + 1},}#.*\\r?\\n?)*`).exec(text.slice(end))?.[0].length ?? 0)
}

/** `projetos.yaml` with one more project. Text is only inserted, so comments, quotes and line ends all stay. */
export const withEntry = (text: string, slug: string, entry: WrittenEntry): string => {
  const insertLines = (offset: number, lines: string): string => {
    const before = text.slice(0, offset)
    const whole = /(^\uFEFF?|\n)$/.test(before) ? lines : `\n${lines}`
    return before + (text.includes("\r\n") ? whole.replaceAll("\n", "\r\n") : whole) + text.slice(offset)
  }
  const block = entryAsYaml(slug, entry)
  const root = parseDocument(text, { uniqueKeys: false }).contents
  const pair = isMap(root) ? root.items.find(({ key }) => isScalar(key) && key.value === "projetos") : undefined
  if (pair === undefined) {
    const version = isMap(root) && root.has("versao") ? "" : "versao: 1\n"
    return insertLines(text.length, `${version}projetos:\n${indented(block, 2)}`)
  }

  const { key, value } = pair
  const keyStart = isNode(key) ? key.range[0] : 0
  if (!isMap(value)) return insertLines(lineEndFrom(text, keyStart), indented(block, columnOf(text, keyStart) + 2))
  if (value.flow) {
    // As JSON, which the whole file may be.
    const inside = value.range[0] + 1
    const member = `${JSON.stringify(slug)}: ${JSON.stringify(entry)}${value.items.length > 0 ? ", " : ""}`
    return text.slice(0, inside) + member + text.slice(inside)
  }
  const column = columnOf(text, value.range[0])
  return insertLines(endOfEntries(text, value, column), indented(block, column))
}

/** Whether a file is blank, or only a beginning such as `projetos:`, which would otherwise be an error. */
export const holdsNoProject = (text: string): boolean =>
  /^\s*(---\s*)?(versao: *1\s*)?(projetos:\s*)?$/.test(text.replace(/(^|\s)#.*/g, ""))
