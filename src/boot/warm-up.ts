import { mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { cacheFile, loadBundle } from "./bundle.ts"

/** V8 compiles a function on its first call, so the cache holds only what these commands reach. */
const rehearsal = [
  "coord registrar a --projeto a --pane w1:p1",
  "onda criar a --us 1,2 --depende 2:1",
  "us status 1 exec --pane w1:p2 --papel revisao --rodada 1",
  "us status 1 rev --output text",
  "mr add 1 https://example.com/a/a/pull/1",
  "pend add 1 --tipo duvida a",
  "onda ver --output text",
  "tui --once",
  "pend resolver 1#P1",
  "us status 1 done",
  "onda proxima",
  "diario",
  "snapshot",
]

/** Writes the code cache for the running Node. It prints what the commands print, so run it with its output closed. */
const warmUp = async (): Promise<void> => {
  const scratch = mkdtempSync(join(tmpdir(), "orq-"))
  process.env = { HOME: scratch, ORQ_COORD: "a" }
  process.setMaxListeners(0)
  try {
    const { program, script } = loadBundle()
    for (const line of rehearsal) await program.main(line.split(" "))
    writeFileSync(`${cacheFile}.${process.pid}`, script.createCachedData())
    renameSync(`${cacheFile}.${process.pid}`, cacheFile)
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

void warmUp()
