import { spawnSync } from "node:child_process"
import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { frequentBundle, loadBundle } from "./bundle.ts"

/** V8 compiles a function on its first call, so the cache holds only what these commands reach. */
const rehearsal = [
  "coord registrar a --projeto a --pane w1:p1",
  "onda criar a --us 1,2 --depende 2:1",
  "us status 1 exec --pane w1:p2 --papel revisao --rodada 1",
  "onda proxima",
  "mr add 1 https://example.com/a/a/pull/1",
  "pend add 1 --tipo duvida a",
  "onda ver --output text",
  "tui --once",
  "tui",
  "pend resolver 1#P1",
  "us status 1 done",
  "onda proxima",
  "diario",
  "snapshot",
]

/** Writes the code caches for the running Node. It prints what the commands print, so run it with its output closed. */
const warmUp = async (): Promise<void> => {
  const scratch = mkdtempSync(join(tmpdir(), "orq-"))
  process.setMaxListeners(0)
  process.env = { HOME: scratch, ORQ_COORD: "a", NODE_OPTIONS: process.env.NODE_OPTIONS }
  try {
    const whole = loadBundle("main")
    for (const argv of rehearsal.map((line) => line.split(" "))) {
      // In a process of its own, since two bundles would share what Effect keeps in globals.
      if (frequentBundle(argv)) spawnSync(process.execPath, [__filename, ...argv], { env: process.env })
      await whole.main(argv)
    }
    whole.saveCache()
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

/** Adds what one command line reaches to its bundle's cache. */
const warmUpFrequent = async (name: string, argv: ReadonlyArray<string>): Promise<void> => {
  const bundle = loadBundle(name)
  await bundle.main(argv)
  bundle.saveCache()
}

const argv = process.argv.slice(2)
const frequent = frequentBundle(argv)
void (frequent ? warmUpFrequent(frequent, argv) : warmUp())
