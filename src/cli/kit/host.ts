import type { Variables } from "../../system/settings.ts"
import { processStreams, type StandardStreams } from "../../system/stdio.ts"

/** What a run takes from the process around it. Tests pass their own, to run a command without starting one. */
export interface Host {
  readonly env: Variables
  readonly streams: StandardStreams
  /** Calls back with each signal that asks us to stop. A program that holds nothing may leave them to the kernel. */
  readonly onSignal?: (stop: (signal: number) => void) => void
}

export const processHost = (): Host => ({ env: process.env, streams: processStreams })

const signals = { SIGHUP: 1, SIGINT: 2, SIGTERM: 15 }

export const onProcessSignal: NonNullable<Host["onSignal"]> = (stop) => {
  for (const [name, number] of Object.entries(signals)) process.on(name, () => stop(number))
  // A terminal that hung up, or a log that nobody reads, must not crash us before we have cleaned up.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined)
}
