import { closeSync, openSync, readSync, statSync } from "node:fs"
import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { decodeText, onFile } from "./files.ts"
import { olderPart } from "./story-log.ts"

export const sizeOf = (file: string): number => statSync(file, { throwIfNoEntry: false })?.size ?? 0

const lastBytes = (file: string, count: number): Buffer => {
  const size = sizeOf(file)
  const bytes = Buffer.alloc(Math.min(count, size))
  if (bytes.length === 0) return bytes
  const descriptor = openSync(file, "r")
  try {
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, size - bytes.length))
  } finally {
    closeSync(descriptor)
  }
}

/** The end of a log, from the start of a line where there is one. It costs the same whatever the log's size. */
export const readLogTail = (file: string, maxBytes: number): Effect.Effect<string, OrqError> =>
  onFile(file, () => {
    const recent = lastBytes(file, maxBytes)
    const bytes = Buffer.concat([lastBytes(olderPart(file), maxBytes - recent.length), recent])
    return decodeText(bytes.length < maxBytes ? bytes : bytes.subarray(bytes.subarray(0, -1).indexOf("\n") + 1))
  }).pipe(Effect.map((text) => text.trimEnd()))
