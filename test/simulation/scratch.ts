import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll } from "vitest"
import { Shell } from "./world/shell.ts"

/** In memory if possible: most of a history's time would otherwise go to flushing files. */
export const scratch = realpathSync(
  mkdtempSync(join(existsSync("/dev/shm") ? "/dev/shm" : tmpdir(), "orq-simulation-")),
)

export const shell = new Shell(scratch)

afterAll(() => {
  shell.close()
  rmSync(scratch, { recursive: true, force: true })
})
