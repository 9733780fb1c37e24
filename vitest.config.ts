import { readFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { defineConfig } from "vitest/config"
import { BaseSequencer, type TestSpecification } from "vitest/node"

const asText = {
  name: "as-text",
  load: (id: string) => (/\.(sql|md)$/.test(id) ? `export default ${JSON.stringify(readFileSync(id, "utf8"))}` : null),
}

/** On a fresh clone files start by size, and these short ones would run on alone for a minute at the end. */
const longRunning = /\/((package|reinstall|crash|docker|property)\.system|simulation)\.test\.ts$/

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ moduleId }: TestSpecification) => (longRunning.test(moduleId) ? 0 : 1)
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b))
  }
}

// Tests mostly wait for other processes, so a small machine is better used by more workers than cores.
const workers = Math.max(3, availableParallelism() - 1)

export default defineConfig({
  plugins: [asText],
  test: {
    include: ["test/**/*.test.ts"],
    // A worker keeps its modules from one file to the next: loading Effect costs more than most files' tests.
    isolate: false,
    unstubEnvs: true,
    maxWorkers: workers,
    // The pool may retire an idle worker twice, which ends the whole run. With no spare worker it retires none.
    minWorkers: workers,
    sequence: { sequencer: LongestFirst },
    // Many tests start real processes; a generous deadline keeps a loaded machine from failing them.
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
  },
})
