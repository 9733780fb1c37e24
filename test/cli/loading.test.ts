import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { runProgram } from "../../src/cli/kit/run.ts"
import { processStreams } from "../../src/system/stdio.ts"

test("a command that cannot be loaded, as without its addon, ends in an ordinary error", async () => {
  const commands = { daemon: () => Promise.reject(new Error("o addon do flock falta")) }
  const program = { topics: [{ title: "Daemon", commands }], migrationWarnings: () => Effect.succeed([]) }
  const printed = { stdout: "", stderr: "" }
  const write: typeof processStreams.write = (channel, text, done) => {
    printed[channel] += text
    done()
  }
  const streams = { ...processStreams, isTerminal: () => false, write }

  expect(await runProgram(program, ["daemon", "--detach"], { env: {}, streams })).toBe(1)
  expect(JSON.parse(printed.stderr).error).toMatchObject({ code: "inesperado", cause: "o addon do flock falta" })
})
