import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs"
import { basename, dirname, join, parse } from "node:path"
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { type ErrorCode, messageOf, type OrqError, problem } from "../domain/errors.ts"

/** The `code` of an error from Node or SQLite. */
export const codeOf = (thrown: unknown): string =>
  Predicate.hasProperty(thrown, "code") && Predicate.isString(thrown.code) ? thrown.code : ""

const causes: Record<string, string> = {
  EACCES: "sem permissão",
  EPERM: "sem permissão",
  EROFS: "o sistema de arquivos é somente leitura",
  ENOENT: "não existe",
  ENOTDIR: "parte do caminho não é um diretório",
  EEXIST: "já existe algo com esse nome",
  EISDIR: "é um diretório",
}

export const fileProblem = (path: string, thrown: unknown, code: ErrorCode = "arquivo_inacessivel"): OrqError =>
  ["ENOSPC", "EDQUOT"].includes(codeOf(thrown))
    ? problem("disco_cheio", `${path}: o disco está cheio`)
    : problem(code, `${path}: ${causes[codeOf(thrown)] ?? messageOf(thrown)}`)

/** Runs file system calls about `path`, turning what they throw into an error that names the cause. */
export const onFile = <A>(path: string, calls: () => A, code?: ErrorCode): Effect.Effect<A, OrqError> =>
  Effect.try({ try: calls, catch: (thrown) => fileProblem(path, thrown, code) })

const isDirectory = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false

/** Node's recursive `mkdir` spins for ever, deaf to signals, where a parent exists and takes no entry, as `/proc` does. */
const makeDirectory = (path: string): void => {
  if (isDirectory(path)) return
  if (!existsSync(dirname(path))) makeDirectory(dirname(path))
  try {
    mkdirSync(path, 0o700)
  } catch (thrown) {
    // Another process may have made it meanwhile.
    if (!isDirectory(path)) throw thrown
  }
}

export const ensureDirectory = (path: string, code?: ErrorCode): Effect.Effect<void, OrqError> =>
  onFile(path, () => makeDirectory(path), code)

export const readBytesIfExists = (path: string): Effect.Effect<Buffer | undefined, OrqError> =>
  onFile(path, () => {
    try {
      return readFileSync(path)
    } catch (thrown) {
      if (codeOf(thrown) === "ENOENT") return undefined
      throw thrown
    }
  })

/** UTF-8, without the BOM that some editors add. */
export const decodeText = (bytes: Uint8Array): string => new TextDecoder().decode(bytes)

export const readTextIfExists = (path: string): Effect.Effect<string | undefined, OrqError> =>
  Effect.map(readBytesIfExists(path), (bytes) => bytes && decodeText(bytes))

/** Readers see the old content or the new, never a mix, even after a crash. */
export const writeAtomically = (
  path: string,
  content: string | Uint8Array,
  mode = 0o600,
): Effect.Effect<void, OrqError> =>
  onFile(path, () => {
    const temporary = join(dirname(path), `.${parse(basename(path)).name}-${process.pid}.tmp`)
    try {
      const descriptor = openSync(temporary, "w", mode)
      try {
        writeFileSync(descriptor, content)
        fsyncSync(descriptor)
      } finally {
        closeSync(descriptor)
      }
      renameSync(temporary, path)
    } finally {
      rmSync(temporary, { force: true })
    }
  })
