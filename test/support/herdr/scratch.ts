import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { join } from "node:path"

/** The name is short because a socket's whole path must fit in about 100 bytes. */
export const makeScratchHome = async () => realpath(await mkdtemp(join(tmpdir(), "herdr-")))

export const removeScratchHome = (home: string) => rm(home, { recursive: true, force: true, maxRetries: 3 })

const quote = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`

/** An executable that runs `command` with its own arguments added, whatever its caller's environment holds. */
export const writeLauncher = (path: string, command: string[]) =>
  writeFile(path, `#!/bin/sh\nexec ${command.map(quote).join(" ")} "$@"\n`, { mode: 0o755 })
