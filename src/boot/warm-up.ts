import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { loadBundle } from "./bundle.ts"
import { frequentCommands } from "./frequent-commands.ts"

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
  try {
    // The small bundle goes first, since the two would share what Effect keeps in globals.
    const frequent = loadBundle("frequent")
    const whole = loadBundle("main")
    for (const bundle of [frequent, whole]) {
      process.env = { HOME: mkdtempSync(join(scratch, "home-")), ORQ_COORD: "a" }
      for (const line of rehearsal) {
        const isFrequent = frequentCommands.some((name) => line.startsWith(name))
        await (isFrequent ? bundle : whole).main(line.split(" "))
      }
      bundle.saveCache()
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true })
  }
}

void warmUp()
