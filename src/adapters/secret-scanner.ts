import { isBinary, isSample, type Objection } from "../domain/secrets/file-rules.ts"
import { privateKeysIn, tokensIn } from "../domain/secrets/token-shapes.ts"
import type { KnownTraces } from "../domain/secrets/traces.ts"

/** A credential in a text. Its `evidence` is the credential itself, and is never shown. */
export interface Credential extends Objection {
  readonly source: keyof KnownTraces | "shape"
}

/** A line break inside a long run of base64, as `base64` and PEM files have them. */
const wrapping = /\n(?<=[\w+/-]{40}\r?\n)[ \t]*|\r(?=\n)/g

/** The readings of some bytes in which a secret may show: as they are, unwrapped, and as UTF-16. */
const readingsOf = (text: string): ReadonlyArray<string> => [
  ...new Set([text, text.replace(wrapping, ""), text.includes("\0") ? text.replaceAll("\0", "") : text]),
]

const shaped = (evidence: string, reason: string): Credential => ({ source: "shape", evidence, reason })

const isPlaceholder = (path: string, value: string): boolean =>
  /x{16}|0{16}/i.test(value) && (isSample(path) || path.endsWith(".md"))

const credentialsInText = (text: string, traces: KnownTraces): ReadonlyArray<Credential> => {
  const readings = readingsOf(text)
  const known = (["declared", "inherited"] as const).flatMap((source) =>
    traces[source]
      .filter((trace) => readings.some((reading) => reading.includes(trace)))
      .map((evidence) => ({ source, evidence, reason: "contém o valor de um segredo" })),
  )
  const plain = text.includes("\0") ? `${text}\n${readings.at(-1)}` : text
  return [
    ...known,
    ...privateKeysIn(plain).map((key) => shaped(key, "contém uma chave privada")),
    ...tokensIn(plain).map((token) => shaped(token, "contém um token de acesso")),
  ]
}

export const credentialsInName = (path: string, traces: KnownTraces): ReadonlyArray<Credential> =>
  credentialsInText(path, traces).map((found) => ({ ...found, reason: `o nome ${found.reason}` }))

/** The known secrets, and then the well-known tokens, in a file's bytes or in a message. */
export const credentialsIn = async (
  path: string,
  bytes: Buffer,
  traces: KnownTraces,
): Promise<ReadonlyArray<Credential>> => {
  const text = bytes.toString()
  const { lint } = await import("./secretlint.ts")
  const linted = isBinary(bytes) ? [] : await lint(path, text)
  return [
    ...credentialsInText(text, traces),
    ...linted.map(({ rule, value }) => shaped(value, `contém uma credencial (${rule})`)),
  ].filter(({ source, evidence }) => source !== "shape" || !isPlaceholder(path, evidence))
}
