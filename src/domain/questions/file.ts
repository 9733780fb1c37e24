import * as Either from "effect/Either"
import type { OrqError } from "../errors.ts"
import { fixTheFile, formatPath, readYaml } from "../parsing/yaml.ts"
import { byteLength, quoted } from "../text.ts"
import type { StoryRef } from "../waves/refs.ts"
import { Fields, readHeader } from "./file-header.ts"
import { sectionProblems } from "./file-sections.ts"
import { authorizationOptions, type QuestionContent, validationOf } from "./question.ts"

export const maxFileBytes = 96 * 1024
const maxBodyBytes = 64 * 1024

export interface QuestionFile extends QuestionContent {
  readonly author: string
}

/** One sentence each, starting with `linha <n>: ` where there is a line. */
export type Problems = ReadonlyArray<string>

const placeOf = (line: number): string => `linha ${line}`

const atIndex = (index: number, reason: string): string => `${placeOf(index + 1)}: ${reason}`

const worded = ({ message, recovery }: OrqError): string =>
  recovery === undefined || recovery === fixTheFile ? message : `${message}; ${recovery}`

const linesOf = (bytes: Uint8Array): Either.Either<ReadonlyArray<string>, Problems> => {
  if (bytes.length > maxFileBytes) return Either.left(["o arquivo passa do limite de 96 KiB"])
  const lines = new TextDecoder().decode(bytes).split(/\r?\n/)
  const refuse = (character: string, reason: string): Either.Either<never, Problems> => {
    const index = lines.findIndex((line) => line.includes(character))
    return Either.left([atIndex(index, `${reason}; salve-o como texto UTF-8`)])
  }
  if (bytes.includes(0)) return refuse("\0", "o arquivo tem um byte NUL")
  const isUtf8 = Either.isRight(Either.try(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes)))
  return isUtf8 ? Either.right(lines) : refuse("\uFFFD", "o arquivo não está em UTF-8")
}

const isDelimiter = (line: string): boolean => line.trimEnd() === "---"

/** The index of the `---` that ends the header. */
const endOfHeader = (lines: ReadonlyArray<string>): Either.Either<number, Problems> => {
  const refuse = (reason: string): Either.Either<never, Problems> => Either.left([atIndex(0, reason)])
  const [first = ""] = lines
  if (first.includes("\r")) return refuse("há uma quebra de linha só com CR; salve com LF ou CRLF")
  if (!isDelimiter(first)) return refuse("o arquivo deve começar com uma linha ---, seguida do cabeçalho YAML")
  const end = lines.findIndex((line, index) => index > 0 && isDelimiter(line))
  if (end === -1) return refuse("falta a linha --- que fecha o cabeçalho")
  const isBlank = lines.slice(1, end).every((line) => line.trim() === "")
  return isBlank ? refuse("o cabeçalho está vazio; ele leva tipo, titulo e autor") : Either.right(end)
}

const requiredSections = ["Contexto", "Pergunta", "O que fica bloqueado", "Evidências"]

/** A pasted log may have one on every line. */
const mostControlsTold = 10

const controlProblems = (lines: ReadonlyArray<string>, at: typeof atIndex): Problems =>
  lines
    .flatMap((line, index) => {
      const [control] = /[^\P{Cc}\t]/u.exec(line) ?? []
      return control === undefined ? [] : [at(index, `há um caractere de controle, ${quoted(control)}`)]
    })
    .slice(0, mostControlsTold)

/** Gives every problem at once, unless the file cannot even be split into a YAML header and a body. */
export const parseQuestionFile = (story: StoryRef, bytes: Uint8Array): Either.Either<QuestionFile, Problems> =>
  Either.gen(function* () {
    const lines = yield* linesOf(bytes)
    const end = yield* endOfHeader(lines)
    // The first `---` is YAML too, and keeps the line numbers those of the file.
    const source = { file: "cabeçalho", text: `${lines.slice(0, end).join("\n")}\n`, placeOf }
    const { value, problemAt } = yield* Either.mapLeft(readYaml(Fields, source), (error) => [worded(error)])
    const { kind, title = "", author, options, flaws } = readHeader(value)

    const body = lines.slice(end + 1)
    const detail = body.join("\n").trim()
    const inBody: typeof atIndex = (index, reason) => atIndex(end + 1 + index, reason)
    const problems = [
      ...flaws.map(({ path, reason, recovery }) => worded(problemAt(path, `${formatPath(path)}: ${reason}`, recovery))),
      ...(byteLength(detail) > maxBodyBytes ? ["o corpo passa do limite de 64 KiB"] : []),
      ...controlProblems(body, inBody),
      ...sectionProblems(body, kind === "decisao" ? [...requiredSections, "Recomendação"] : requiredSections, inBody),
    ]
    if (problems.length > 0 || kind === undefined || author === undefined) return yield* Either.left(problems)

    const content =
      kind === "validacao"
        ? validationOf(story)
        : { kind, text: title, options: kind === "autorizacao" ? authorizationOptions : options }
    return { ...content, author, detail: `${detail}\n` }
  })

export const maskedFile = (file: QuestionFile, mask: (text: string) => string): QuestionFile => ({
  kind: file.kind,
  text: mask(file.text),
  author: mask(file.author),
  detail: file.detail && mask(file.detail),
  options: file.options?.map((each) => ({ ...each, title: mask(each.title), description: mask(each.description) })),
})

/** What a writer added to the end of a body after it was imported. Any other edit gives undefined. */
export const appendedText = (imported: string, present: string): string | undefined => {
  const start = imported.trimEnd()
  return (present.startsWith(start) && present.slice(start.length).trim()) || undefined
}
