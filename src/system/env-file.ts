import { lstatSync, readFileSync } from "node:fs"
import * as Either from "effect/Either"
import { type OrqError, problem } from "../domain/errors.ts"
import { printable } from "../domain/text.ts"
import { codeOf, decodeText, fileProblem } from "./files.ts"

export interface EnvAssignment {
  readonly value: string
  /** `orq.env:3`, with the file's whole path. */
  readonly place: string
}

export interface EnvFile {
  /** The last of a name wins. */
  readonly assignments: ReadonlyMap<string, EnvAssignment>
  readonly faults: ReadonlyArray<OrqError>
}

const assignment = /^(?:export\s+)?([^\s=]+)\s*=(.*)$/s
const quotedValue = /^\s*(["'])(.*?)\1\s*(?:\s#.*)?$/s

/** A `#` starts a comment only after white space and outside quotes, so `/a#b` stays whole. */
const readValue = (text: string): string | undefined =>
  /^\s*["']/.test(text) ? quotedValue.exec(text)?.[2] : text.replace(/\s#.*$/s, "").trim()

const notUtf8 = (place: string): OrqError =>
  problem("uso", `${place}: o arquivo não está em UTF-8`, "salve-o como UTF-8")

/** No message repeats a line, which may hold a secret. */
export const parseEnvFile = (file: string, text: string): EnvFile => {
  const assignments = new Map<string, EnvAssignment>()
  // UTF-16 has a zero byte beside every Latin letter.
  if (text.includes("\0")) return { assignments, faults: [notUtf8(file)] }
  const faults: Array<OrqError> = []
  for (const [index, untrimmed] of text.split(/\r\n?|\n/).entries()) {
    const line = untrimmed.trim()
    if (line === "" || line.startsWith("#")) continue
    const place = `${file}:${index + 1}`
    const [, name, rest = ""] = assignment.exec(line) ?? []
    const value = readValue(rest)
    if (name === undefined) {
      faults.push(problem("uso", `${place}: a linha não é NOME=valor`, "corrija-a, ou comece-a com #"))
    } else if (value === undefined) {
      faults.push(
        problem("uso", `${place}: ${printable(name)}: as aspas devem cercar o valor inteiro`, "feche as aspas no fim"),
      )
    } else if (value.includes("\uFFFD")) {
      faults.push(notUtf8(place))
    } else {
      assignments.set(name, { value, place })
    }
  }
  return { assignments, faults }
}

const empty: EnvFile = { assignments: new Map(), faults: [] }

/** Having no file is having no settings. One that is there and cannot be read, such as a broken link, is a fault. */
export const readEnvFile = (path: string | undefined): EnvFile => {
  if (path === undefined) return empty
  const read = (): EnvFile =>
    lstatSync(path, { throwIfNoEntry: false }) ? parseEnvFile(path, decodeText(readFileSync(path))) : empty
  return Either.getOrElse(Either.try({ try: read, catch: (thrown) => thrown }), (thrown) =>
    codeOf(thrown) === "ENOTDIR" ? empty : { ...empty, faults: [fileProblem(path, thrown)] },
  )
}
