import {
  closeSync,
  fchmodSync,
  fstatSync,
  futimesSync,
  lstatSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs"
import { join } from "node:path"
import type * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import type { OrqError } from "../../domain/errors.ts"
import { maxFileBytes } from "../../domain/questions/file.ts"
import { errorName, markdownName, type QuestionPath, receiptName } from "../../domain/questions/file-path.ts"
import { pathOf, withConfined } from "../../system/confined.ts"
import { onFile } from "../../system/files.ts"

interface FileContent {
  /** Cut just past the limit. */
  readonly bytes: Buffer
  readonly modifiedAt: number
}

export const absolutePath = (root: string, { folder, slug }: QuestionPath): string =>
  join(root, ...folder, markdownName(slug))

const contentOf = (root: string, { folder }: QuestionPath, name: string): FileContent =>
  withConfined(root, [...folder, name], (descriptor) => {
    const stats = fstatSync(descriptor)
    if (!stats.isFile()) throw new Error("não é um arquivo comum")
    const buffer = Buffer.alloc(Math.min(stats.size, maxFileBytes + 1))
    return { bytes: buffer.subarray(0, readSync(descriptor, buffer)), modifiedAt: stats.mtimeMs }
  })

const contentIfAny = Option.liftThrowable(contentOf)

export const readQuestionFile = (root: string, path: QuestionPath): Effect.Effect<FileContent, OrqError> =>
  onFile(markdownName(path.slug), () => contentOf(root, path, markdownName(path.slug)))

/** Leaves `text` in a file beside the question's, no older than `notBefore`. Gives whether it had to write. */
const ensureBeside = (root: string, path: QuestionPath, name: string, text: string, notBefore = 0): boolean => {
  const isCurrent = ({ bytes, modifiedAt }: FileContent): boolean =>
    bytes.toString() === text && modifiedAt >= notBefore
  if (Option.exists(contentIfAny(root, path, name), isCurrent)) return false
  withConfined(root, path.folder, (folder) => {
    // The daemon and `pend importar` may write at once.
    const temporary = pathOf(folder, `.${name}.${process.pid}.tmp`)
    try {
      rmSync(temporary, { force: true })
      const descriptor = openSync(temporary, "wx")
      try {
        writeFileSync(descriptor, text)
        fchmodSync(descriptor, 0o644)
        const justAfter = (notBefore + 1) / 1000
        if (fstatSync(descriptor).mtimeMs < notBefore) futimesSync(descriptor, justAfter, justAfter)
      } finally {
        closeSync(descriptor)
      }
      renameSync(temporary, pathOf(folder, name))
    } finally {
      rmSync(temporary, { force: true })
    }
  })
  return true
}

export interface Receipt {
  readonly id: string
  readonly chave: string
  readonly url: string
}

/** Gives whether the receipt was missing or different. */
export const writeReceipt = (root: string, path: QuestionPath, receipt: Receipt): Effect.Effect<boolean, OrqError> =>
  onFile(join(root, ...path.folder, receiptName(path.slug)), () => {
    // First, so that whoever sees the receipt finds no error beside it.
    withConfined(root, path.folder, (folder) => rmSync(pathOf(folder, errorName(path.slug)), { force: true }))
    return ensureBeside(root, path, receiptName(path.slug), `${JSON.stringify(receipt, null, 2)}\n`)
  })

/** Writers ignore an error file that is older than their own, so the same text is written again after each edit. */
export const writeErrorFile = (root: string, path: QuestionPath, text: string): Effect.Effect<void, OrqError> =>
  onFile(join(root, ...path.folder, errorName(path.slug)), () => {
    const { mtimeMs } = withConfined(root, path.folder, (folder) => lstatSync(pathOf(folder, markdownName(path.slug))))
    ensureBeside(root, path, errorName(path.slug), text, mtimeMs)
  })
