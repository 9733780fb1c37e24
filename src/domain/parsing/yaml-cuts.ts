import { type Document, isPair, isScalar, type Pair, type Scalar, visit } from "yaml"
import { excerpt, quoted } from "../text.ts"

/** A place where YAML's syntax takes words that may have been typed as part of an unquoted text. */
export interface Cut {
  readonly node: Scalar
  /** The keys that lead to it, without list indexes: the same for every item of a list. */
  readonly field: string
  readonly offset: number
  readonly reason: string
}

/** A comment that someone means has a space after its `#`; a colour, a channel or a tag has none. */
const commentAfterKey = /[ \t]*:[ \t]+(#[^\s#].*)/dy
const commentAfterText = /[ \t]+(#[^\s#].*)/dy
/** On the next line it may also be a key or an item that was switched off. */
const commentBelowText = /[ \t]*\r?\n[ \t]*(#(?![\s#-]|\w+:).*)/dy

const columnOf = (text: string, offset: number): number => offset - text.lastIndexOf("\n", offset - 1) - 1

const commentAt = (pattern: RegExp, text: string, from: number | undefined): number | undefined => {
  if (from === undefined) return undefined
  pattern.lastIndex = from
  return pattern.exec(text)?.indices?.[1]?.[0]
}

const swallowedComment = (text: string, { range }: Scalar, pair: Pair | undefined): number | undefined => {
  const [keyStart, keyEnd] = (isScalar(pair?.key) && pair.key.range) || []
  const onItsLine = commentAt(commentAfterKey, text, keyEnd) ?? commentAt(commentAfterText, text, range?.[1])
  if (onItsLine !== undefined || keyStart === undefined) return onItsLine
  const below = commentAt(commentBelowText, text, range?.[1])
  // Only a line that is indented past the key could have gone on with its text.
  return below !== undefined && columnOf(text, below) > columnOf(text, keyStart) ? below : undefined
}

/** Whether each is a mistake depends on its field: `ate: merge #sempre` loses nothing. */
export const findCuts = (document: Document, text: string): ReadonlyArray<Cut> => {
  const aliased = new Set<string>()
  visit(document, { Alias: (_, { source }) => void aliased.add(source) })

  const cutIn = (node: Scalar, pair: Pair | undefined): Pick<Cut, "offset" | "reason"> | undefined => {
    const offset = node.range?.[0] ?? 0
    if (node.tag === "!") return { offset, reason: "o YAML lê o ! como uma tag" }
    if (node.anchor && !aliased.has(node.anchor)) return { offset, reason: `o YAML lê &${node.anchor} como uma âncora` }
    const comment = swallowedComment(text, node, pair)
    if (comment === undefined) return undefined
    const [words = ""] = text.slice(comment, comment + 200).split("\n", 1)
    return { offset: comment, reason: `o YAML lê ${quoted(excerpt(words, 40))} como um comentário` }
  }

  const cuts: Array<Cut> = []
  visit(document, {
    Scalar: (role, node, ancestors) => {
      if (role === "key" || node.type !== "PLAIN") return
      const pairs = ancestors.filter(isPair)
      const cut = cutIn(node, role === "value" ? pairs.at(-1) : undefined)
      const field = pairs.map(({ key }) => String(key)).join(".") + (role === "value" ? "" : "[]")
      if (cut) cuts.push({ ...cut, node, field })
    },
  })
  return cuts
}
