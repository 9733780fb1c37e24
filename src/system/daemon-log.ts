import { copyFileSync, fstatSync, ftruncateSync } from "node:fs"
import { join } from "node:path"

export const daemonLogFile = (stateDir: string): string => join(stateDir, "daemon.log")

const maxBytes = 5 * 1024 * 1024

/**
 * Moves a full log to `<path>.1`. It copies and empties rather than renames, because the descriptor is also where
 * Node reports a crash, and that cannot be reopened.
 */
export const rotateIfFull = (descriptor: number, path: string): void => {
  if (fstatSync(descriptor).size <= maxBytes) return
  try {
    copyFileSync(`/proc/self/fd/${descriptor}`, `${path}.1`)
  } finally {
    ftruncateSync(descriptor)
  }
}
