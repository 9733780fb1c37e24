import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { CST, isAlias, isMap, isNode, isScalar, isSeq, Lexer, parseDocument, type Scalar, type YAMLMap } from "yaml"
import { type ErrorCode, messageOf, OrqError, type Parsed, problem } from "../errors.ts"
import { excerpt, garbled, printable, quoted } from "../text.ts"
import { flawOf, type Path } from "./schema-flaw.ts"
import { findCuts } from "./yaml-cuts.ts"
import { syntaxReason } from "./yaml-syntax.ts"

export const maxYamlBytes = 8 * 1024 * 1024

export interface YamlSource {
  /** How messages name the file. */
  readonly file: string
  readonly text: string
  /** The code of its problems; `uso` by default. */
  readonly code?: ErrorCode
  /** How messages name a line; `<file>:<line>` by default. */
  readonly placeOf?: (line: number) => string
  /** Matches the dotted keys of the strings that are no free text, so that any `#` after one starts a comment. */
  readonly notProse?: RegExp
}

export interface YamlDocument<A> {
  readonly value: A
  /** A problem with what is at `path`, named by file and line, for the rules that a Schema cannot state. */
  readonly problemAt: (path: Path, reason: string, recovery?: string) => OrqError
}

export const fixTheFile = "corrija o arquivo e repita o comando"

/** `ondas.yaml:12: reason`. */
export const problemAtOffset = (
  { file, text, code = "uso", placeOf = (line) => `${file}:${line}` }: YamlSource,
  offset: number,
  reason: string,
  recovery = fixTheFile,
): OrqError => problem(code, `${placeOf(text.slice(0, offset).split("\n").length)}: ${reason}`, recovery)

const tooLarge = ({ file, code = "uso" }: YamlSource, limit: string): Parsed<never> =>
  Either.left(problem(code, `${file}: o arquivo passa do limite de ${limit}`, "divida-o em arquivos menores"))

/** The parser takes up to a kilobyte of memory for each token, and 8 MiB can hold millions. */
const maxTokens = 400_000

/** Gets each comment's offset, before the syntax is judged. */
export type CommentCheck = (offset: number) => Parsed<void>

const isUnclosedQuote = (token: string): boolean => /^["']/.test(token) && !token.slice(1).endsWith(token.charAt(0))

/** One cheap pass over the tokens, which keeps none of them. */
const scan = (source: YamlSource, checkComment: CommentCheck | undefined): Parsed<void> => {
  let offset = 0
  let count = 0
  let inScalar = false
  for (const token of new Lexer().lex(source.text)) {
    const verdict = !inScalar && token.startsWith("#") && checkComment?.(offset)
    if (verdict && Either.isLeft(verdict)) return verdict
    // The parser would report this where the text ends, which may be many lines later.
    if (!inScalar && isUnclosedQuote(token))
      return Either.left(problemAtOffset(source, offset, "falta fechar as aspas"))
    inScalar = token === CST.SCALAR
    // These three mark a state of the lexer, and are not in the text.
    if (inScalar || token === CST.DOCUMENT || token === CST.FLOW_END) continue
    offset += token.length
    if (!token.startsWith(" ") && ++count > maxTokens) return tooLarge(source, "400.000 valores, sinais e linhas")
  }
  return Either.void
}

const offsetOf = (node: unknown): number => (isNode(node) ? (node.range?.[0] ?? 0) : 0)

/** Only a field of free text accepts this. */
const anyProse = "um texto #qualquer"

/** Roughly what a value costs besides its text, in bytes. */
const nodeWeight = 8

/**
 * The tree as plain data; it throws an `OrqError`. The library's own conversion is quadratic in keys and in aliases,
 * and refuses a small anchor that is merely used often, so here aliases are charged for what they expand to.
 * The node `probed` is read as `anyProse`, whatever it holds.
 */
const plainValue = (source: YamlSource, root: unknown, probed?: Scalar): unknown => {
  const anchors = new Map<string, { readonly value: unknown; readonly weight: number }>()
  let weight = 0
  let expanded = 0
  const refuse = (node: unknown, reason: string): never => {
    throw problemAtOffset(source, offsetOf(node), reason)
  }

  const record = (map: YAMLMap): unknown => {
    const own = new Map<string, unknown>()
    for (const { key, value } of map.items) {
      const name = String(convert(key))
      if (own.has(name)) refuse(key, `a chave ${quoted(name)} aparece mais de uma vez`)
      // A key with nothing after it counts as absent.
      own.set(name, convert(value) ?? undefined)
    }
    const merged = [own.get("<<") ?? []].flat().toReversed()
    if (!merged.every(Predicate.isRecord)) refuse(map, "<< só aceita um mapa de chaves, ou uma lista deles")
    own.delete("<<")
    return Object.fromEntries([...merged.flatMap((defaults) => Object.entries(defaults ?? {})), ...own])
  }

  const content = (node: unknown): unknown => {
    if (isSeq(node)) return node.items.map(convert)
    if (isMap(node)) return record(node)
    if (!isScalar(node)) return null
    if (node === probed) return anyProse
    weight += node.source?.length ?? 0
    // `1.10`, `007` and `True` are text to whoever typed them.
    const isRespelled = ["number", "boolean"].includes(typeof node.value) && String(node.value) !== node.source
    return isRespelled ? node.source : node.value
  }

  const convert = (node: unknown): unknown => {
    if (isAlias(node)) {
      const target = anchors.get(node.source) ?? refuse(node, `*${node.source} não tem uma âncora antes dele`)
      weight += target.weight
      expanded += target.weight
      return expanded > maxYamlBytes ? refuse(node, "os aliases expandem o arquivo além de 8 MiB") : target.value
    }
    const before = weight
    weight += nodeWeight
    const value = content(node)
    if (isNode(node) && node.anchor) anchors.set(node.anchor, { value, weight: weight - before })
    return value
  }
  return convert(root)
}

/** Where `path` is written or, if it is absent or behind an alias, the nearest thing that holds it. */
const locate = (node: unknown, [step, ...rest]: Path): number => {
  if (isSeq(node) && typeof step === "number") return locate(node.items[step], rest) || offsetOf(node)
  const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
  if (!pair) return offsetOf(node)
  return (rest.length > 0 && locate(pair.value, rest)) || offsetOf(pair.key)
}

export const formatPath = (path: Path): string =>
  path
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${printable(excerpt(String(step), 60))}`))
    .join("")
    .replace(/^\./, "")

/** Reads YAML, and so JSON too. Keys that the schema does not have are refused. */
export const readYaml = <A, I>(
  schema: Schema.Schema<A, I>,
  source: YamlSource,
  checkComment?: CommentCheck,
): Parsed<YamlDocument<A>> =>
  Either.gen(function* () {
    const refuse = (offset: number, reason: string, recovery?: string): Parsed<never> =>
      Either.left(problemAtOffset(source, offset, reason, recovery))

    if (new TextEncoder().encode(source.text).length > maxYamlBytes) return yield* tooLarge(source, "8 MiB")
    const garbledAt = source.text.search(garbled)
    if (garbledAt !== -1) return yield* refuse(garbledAt, "o arquivo não está em UTF-8", "salve-o como UTF-8")
    // The library would take such a file for one line, and often for one comment.
    const bareReturn = source.text.search(/\r(?!\n)/)
    if (bareReturn !== -1) return yield* refuse(bareReturn, "há uma quebra de linha só com CR", "salve com LF ou CRLF")
    yield* scan(source, checkComment)

    const document = parseDocument(source.text, { uniqueKeys: false, prettyErrors: false })
    const { contents, errors, warnings } = document
    // To the library an unknown tag is only a warning, and a title like `!32 quebrou` would lose its first word.
    const error = errors[0] ?? warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED")
    if (error) return yield* refuse(error.pos[0], `YAML inválido: ${syntaxReason(error, source.text)}`)
    const plain = yield* Either.try({
      try: () => plainValue(source, contents),
      catch: (thrown) => (thrown instanceof OrqError ? thrown : problemAtOffset(source, 0, messageOf(thrown))),
    })
    if (plain === null) return yield* refuse(0, "o arquivo está vazio")

    const decode = Schema.decodeUnknownEither(schema, { onExcessProperty: "error" })
    const cut = Arr.dedupeWith(findCuts(document, source.text), (a, b) => a.field === b.field).find(
      ({ field, node }) => !source.notProse?.test(field) && Either.isRight(decode(plainValue(source, contents, node))),
    )
    if (cut) {
      const recovery = "ponha o texto entre aspas; se é mesmo um comentário, deixe um espaço depois do #"
      return yield* refuse(cut.offset, `sem aspas, ${cut.reason}`, recovery)
    }

    const problemAt: YamlDocument<A>["problemAt"] = (path, reason, recovery) =>
      problemAtOffset(source, locate(contents, path), reason, recovery)
    const value = yield* Either.mapLeft(decode(plain), (failure) => {
      const { path, reason, recovery } = flawOf(failure)
      return problemAt(path, `${formatPath(path) || "o arquivo"}: ${reason}`, recovery)
    })
    return { value, problemAt }
  })
