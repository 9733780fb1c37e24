import { readFileSync, rmSync, statSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { parseVerdict, unreadableVerdict, type Verdict } from "../../domain/motor/verdict.ts"
import { decodeText, onFile } from "../../system/files.ts"

const maxVerdictBytes = 256 * 1024

export const verdictFile = (tmpFolder: string): string => join(tmpFolder, "veredito.json")

export const removeVerdict = (file: string): Effect.Effect<void, OrqError> =>
  onFile(file, () => rmSync(file, { force: true, recursive: true }))

/** Undefined if the agent left none. */
export const readVerdict = (file: string, mask: (text: string) => string): Effect.Effect<Verdict | undefined> =>
  onFile(file, () => {
    const stats = statSync(file, { throwIfNoEntry: false })
    if (stats === undefined) return undefined
    return stats.isFile() && stats.size <= maxVerdictBytes
      ? parseVerdict(decodeText(readFileSync(file)), mask)
      : unreadableVerdict(`${file} não é um arquivo de até 256 KiB`)
  }).pipe(Effect.catchAll(({ message }) => Effect.succeed(unreadableVerdict(message))))
