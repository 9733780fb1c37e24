import * as Encoding from "effect/Encoding"
import { shortestSecret } from "./variables.ts"

export interface KnownTraces {
  /** Of what a person has called a secret, such as a project's `segredos`. */
  readonly declared: ReadonlyArray<string>
  /** Of the variables that orq takes for secrets. */
  readonly inherited: ReadonlyArray<string>
}

const shortestLine = 16

/** Base64 writes three bytes at a time, so a secret reads in three ways, by how many bytes come before it. */
const inBase64 = (secret: string): ReadonlyArray<string> => {
  const bytes = new TextEncoder().encode(secret).length
  const whole = Encoding.encodeBase64(secret)
  // The characters at either end also depend on the neighbouring bytes.
  const inner = [0, 1, 2].map((before) =>
    Encoding.encodeBase64(" ".repeat(before) + secret).slice(
      Math.ceil((before * 8) / 6),
      Math.floor(((before + bytes) * 8) / 6),
    ),
  )
  const wrapped = [/.{64}/g, /.{76}/g].flatMap((line) => whole.match(line) ?? [])
  return [whole, ...inner, ...wrapped].flatMap((text) => [text, text.replaceAll("+", "-").replaceAll("/", "_")])
}

const inHex = (secret: string): ReadonlyArray<string> => {
  const hex = Encoding.encodeHex(secret)
  return [hex, hex.toUpperCase()]
}

/** What the usual URL encoders escape: RFC 3986's, Python's, the two of JavaScript, and that of forms. */
const escapedInUrls = [/[^\w.~-]/gu, /[^\w.~/-]/gu, /[^\w.~!'()*-]/gu, /[^\w.~!'()*;/?:@&=+$,#-]/gu, /[^\w.*-]/gu]

const inUrls = (secret: string): ReadonlyArray<string> =>
  escapedInUrls
    .map((escaped) => secret.replace(escaped, (character) => Encoding.encodeHex(character).replace(/../g, "%$&")))
    .flatMap((text) => [text, text.replace(/%../g, (code) => code.toUpperCase())])
    .flatMap((text) => [text, text.replaceAll("%20", "+")])

const asJsonString = (text: string): string => JSON.stringify(text).slice(1, -1)

const asUnicodeEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`

/** As JavaScript, Python, Go and PHP write it, and inside JSON that is itself in a string. */
const inJson = (secret: string): ReadonlyArray<string> => {
  const plain = asJsonString(secret)
  const ascii = plain.replace(/[^ -~]/g, asUnicodeEscape)
  return [plain, ascii, plain.replace(/[<>&]/g, asUnicodeEscape), ascii.replaceAll("/", "\\/"), asJsonString(plain)]
}

/** Output is read by line, so each long line of a secret gives it away too. */
const longLines = (secret: string): ReadonlyArray<string> =>
  secret
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length >= shortestLine && !line.startsWith("-----"))

/** Every text that gives one of these secrets away, longest first. */
export const tracesOf = (secrets: Iterable<string>): ReadonlyArray<string> => {
  const traces = Array.from(new Set(secrets), (secret) => secret.trim())
    .filter(({ length }) => length >= shortestSecret)
    .flatMap((secret) => [secret, ...[longLines, inBase64, inHex, inUrls, inJson].flatMap((forms) => forms(secret))])
  return [...new Set(traces)].sort((a, b) => b.length - a.length)
}
