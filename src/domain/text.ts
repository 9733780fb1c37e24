import * as Either from "effect/Either"
import * as Encoding from "effect/Encoding"
import { invalid, type Parsed } from "./errors.ts"

/** Characters that a terminal would obey or hide instead of showing. */
const unsafe = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu

/** The invisible characters that are part of what is shown, each in the only company where it is. */
const spelling = [
  // The joiner that makes one emoji of two.
  /(?<=\p{Extended_Pictographic}(?:\p{Emoji_Modifier}|\uFE0F)?)\u200D\p{Extended_Pictographic}/uy,
  // The letters that make a black flag that of a region, such as Scotland.
  /(?=[\u{E0061}-\u{E007A}]{0,5}\u{E007F})(?<=\u{1F3F4}[\u{E0061}-\u{E007A}]{0,5})/uy,
  // Persian and the scripts of India spell words with the two joiners.
  /(?<=[\u0620-\u0DFF])[\u200C\u200D]/uy,
]

const isSpelling = (text: string, offset: number): boolean =>
  spelling.some((pattern) => {
    pattern.lastIndex = offset
    return pattern.test(text)
  })

export const replaceUnsafe = (text: string, replacement: (character: string) => string): string =>
  text.replace(unsafe, (character: string, offset: number) =>
    isSpelling(text, offset) ? character : replacement(character),
  )

export const withoutUnsafe = (text: string): string => replaceUnsafe(text, () => "")

export const isSafe = (text: string): boolean => withoutUnsafe(text).length === text.length

const escapeCharacter = (character: string): string => {
  const hex = (character.codePointAt(0) ?? 0).toString(16)
  return hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`
}

export const quoted = (text: string): string => replaceUnsafe(JSON.stringify(text), escapeCharacter)

/** What JSON leaves raw although a terminal obeys it, or a reader is misled by it. An emoji's joiner stays. */
const rawInJson = /[\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/g

/** JSON that means the same to a parser, and is safe to show. */
export const safeJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(rawInJson, escapeCharacter)

/** The text itself if a terminal would only show it; otherwise quoted, with backslash escapes. */
export const printable = (text: string): string => (isSafe(text) ? text : quoted(text))

/** Adds an ellipsis if it cuts, and never cuts a surrogate pair in half. */
export const firstCharacters = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/\p{Surrogate}$/u, "")}…` : text

/** A tool's output as one short line, fit for a message. */
export const excerpt = (output: string, length = 300): string => {
  const characters = Array.from(
    output
      .slice(0, length * 16)
      .replace(/\s+/g, " ")
      .trim(),
  )
  return characters.slice(0, length).join("") + (characters.length > length ? "…" : "")
}

/** One word for a POSIX shell, whatever it holds. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`

/** For comparing words whatever their case and accents. */
export const folded = (word: string): string => word.normalize("NFD").replace(/\p{M}/gu, "").trim().toLowerCase()

/** Part of a URL without its `%` escapes. One that is malformed stays as it is. */
export const percentDecoded = (text: string): string => Either.getOrElse(Encoding.decodeUriComponent(text), () => text)

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`

/** Decoding leaves replacement characters of another encoding's bytes, and UTF-16 has a zero beside each Latin letter. */
export const garbled = /[\0\uFFFD]/

const maxTextBytes = 1024 * 1024

/** Free text, stored as it came. */
export const parseText = (text: string): Parsed<string> =>
  byteLength(text) > maxTextBytes ? invalid("o texto passa do limite de 1 MiB") : Either.right(text)

export const parseNonBlank = (text: string): Parsed<string> =>
  text.trim() === "" ? invalid("o texto não pode ficar em branco") : parseText(text)

/** An id that is shown on one line, kept untrimmed. */
export const parseSafe = (text: string): Parsed<string> =>
  isSafe(text) ? parseText(text) : invalid(`${quoted(text)} tem caracteres de controle ou invisíveis`)

/** A name or a title. */
export const parseLabel = (text: string): Parsed<string> => Either.flatMap(parseNonBlank(text.trim()), parseSafe)

/** One line of at most so many code points. */
export const parseLine = (text: string, maxLength: number): Parsed<string> =>
  [...text.trim()].length > maxLength ? invalid(`o texto passa de ${maxLength} caracteres`) : parseLabel(text)

export const byteLength = (text: string): number => new TextEncoder().encode(text).length

export interface FreeTextRules {
  readonly maxBytes: number
  /** Whether a carriage return may stand by itself. */
  readonly keepsReturns?: boolean
}

const removalAdvice: Readonly<Record<string, string>> = {
  "\r": "quebre as linhas com LF ou CRLF",
  "\u001b": "tire os códigos de cor do terminal",
}

/** Trimmed, with LF for CRLF, and with nothing unsafe but line breaks and tabs. It may be empty. */
export const parseFreeText = (typed: string, { maxBytes, keepsReturns }: FreeTextRules): Parsed<string> => {
  const text = typed.replaceAll("\r\n", "\n").trim()
  if (byteLength(text) > maxBytes) {
    return invalid(
      `o texto passa do limite de ${maxBytes % 1024 === 0 ? `${maxBytes / 1024} KiB` : `${maxBytes} bytes`}`,
    )
  }
  const unspaced = text.replace(keepsReturns ? /[\n\t\r]/g : /[\n\t]/g, " ")
  const found = [...unspaced.matchAll(unsafe)].find(({ index }) => !isSpelling(unspaced, index))
  if (found === undefined) return Either.right(text)
  const line = text.includes("\n") ? `, na linha ${text.slice(0, found.index).split("\n").length}` : ""
  return invalid(
    `o texto tem um caractere de controle ou invisível: ${escapeCharacter(found[0])}${line}`,
    removalAdvice[found[0]] ?? "tire-o do texto",
  )
}

export const parsePositive = (text: string): Parsed<number> => {
  const value = /^\d+$/.test(text) ? Number(text) : 0
  return value >= 1 && Number.isSafeInteger(value)
    ? Either.right(value)
    : invalid(`${quoted(text)} não é um inteiro positivo`)
}

const editDistance = (a: string, b: string): number => {
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index)
  for (const [row, left] of [...a].entries()) {
    const current = [row + 1]
    for (const [column, right] of [...b].entries()) {
      const replace = (previous[column] ?? 0) + (left === right ? 0 : 1)
      current.push(Math.min(replace, (previous[column + 1] ?? 0) + 1, (current[column] ?? 0) + 1))
    }
    previous = current
  }
  return previous.at(-1) ?? 0
}

/** The name that was most likely meant, if any is close. */
export const nearest = (typed: string, names: ReadonlyArray<string>): string | undefined => {
  const wanted = typed.toLowerCase().slice(0, 64)
  return names
    .map((name) => ({ name, distance: wanted.length > 2 && name.startsWith(wanted) ? 1 : editDistance(wanted, name) }))
    .filter(({ name, distance }) => distance <= Math.max(2, name.length / 3))
    .sort((a, b) => a.distance - b.distance)[0]?.name
}
