import { fstatSync, writeSync } from "node:fs"
import type { Readable } from "node:stream"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { problem } from "../domain/errors.ts"

export type Channel = "stdout" | "stderr"

export interface StandardStreams {
  readonly stdin: () => Readable
  readonly isTerminal: (stream: Channel | "stdin") => boolean
  /** The width of the terminal on stdout, if there is one. */
  readonly columns: () => number | undefined
  /** Calls back once the whole text has been handed over, or could not be. */
  readonly write: (channel: Channel, text: string, done: (error?: NodeJS.ErrnoException | null) => void) => void
}

const descriptors = { stdin: 0, stdout: 1, stderr: 2 }

// A direct write costs less than one through Node's streams, which get only what the descriptor did not take.
export const processStreams: StandardStreams = {
  stdin: () => process.stdin,
  isTerminal: (stream) => fstatSync(descriptors[stream]).isCharacterDevice() && process[stream].isTTY === true,
  columns: () => process.stdout.columns || undefined,
  write: (channel, text, done) => {
    const bytes = Buffer.from(text)
    const written = Either.getOrElse(
      Either.try(() => writeSync(descriptors[channel], bytes)),
      () => 0,
    )
    if (written === bytes.length) done()
    else process[channel].once("error", () => undefined).write(bytes.subarray(written), done)
  },
}

/** The standard streams, as the entry point provides them. */
export class Stdio extends Context.Reference<Stdio>()("Stdio", {
  defaultValue: (): StandardStreams => processStreams,
}) {}

/**
 * Waits until the text is handed over, so that no exit cuts it short. If stdout's reader has left, that interrupts
 * us; any other failure on stdout ends the command with an error. A failure on stderr has nowhere to be told.
 */
export const send = (streams: StandardStreams, channel: Channel, text: string): Effect.Effect<void> =>
  Effect.async((resume) =>
    streams.write(channel, text, (error) => {
      if (!error || channel === "stderr") resume(Effect.void)
      else if (error.code === "EPIPE" || error.code === "ECONNRESET") resume(Effect.interrupt)
      else resume(Effect.die(problem("saida_falhou", `não foi possível escrever a saída: ${error.message}`)))
    }),
  )
