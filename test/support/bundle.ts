import { createRequire } from "node:module"
import { constants } from "node:os"
import { Readable } from "node:stream"
import { onTestFinished } from "vitest"
import type { Host } from "../../src/cli/kit/host.ts"

const require = createRequire(import.meta.url)

export interface Call {
  readonly env: Host["env"]
  readonly cwd: string
  readonly stdin?: string | Buffer
  /** Whether the standard streams claim to be a terminal. */
  readonly terminal?: boolean
}

let running = false

/** A process has one working directory, so it runs one command at a time. */
export const isRunningInProcess = () => running

/** Runs a command in the test's own process. It calls the bundle, which loads far faster than the sources do. */
export async function runInProcess(argv: string[], { env, cwd, stdin = "", terminal = false }: Call) {
  const { main }: typeof import("../../src/cli/main.ts") = require("../../dist/main.cjs")
  const output = { stdout: "", stderr: "" }
  let stop = (_signal: number) => {}
  const host: Host = {
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    streams: {
      stdin: () => Readable.from([Buffer.from(stdin)]),
      isTerminal: () => terminal,
      columns: () => undefined,
      write(channel, text, done) {
        output[channel] += text
        done()
      },
    },
    onSignal(handler) {
      stop = handler
    },
  }
  const before = process.cwd()
  process.chdir(cwd)
  running = true
  const ended = main(argv, host).finally(() => {
    running = false
    process.chdir(before)
  })
  onTestFinished(async () => {
    stop(constants.signals.SIGTERM)
    await ended
  })
  return { exit: await ended, signal: null, ...output }
}
