import { chmodSync, existsSync, writeFileSync } from "node:fs"
import type * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { onFile } from "../system/files.ts"

const unusedName = (stem: string, attempt = 1): string => {
  const name = `${stem}${attempt === 1 ? "" : `-${attempt}`}.bak`
  return existsSync(name) ? unusedName(stem, attempt + 1) : name
}

/** Saves `content` as `<stem>.bak`, or `<stem>-2.bak` and so on, never over an earlier copy. Gives the path. */
export const backUp = (stem: string, content: Buffer, mode: number): Effect.Effect<string, OrqError> =>
  onFile(`${stem}.bak`, () => {
    const backup = unusedName(stem)
    writeFileSync(backup, content, { flag: "wx", mode })
    chmodSync(backup, mode)
    return backup
  })
