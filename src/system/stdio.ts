import { fstatSync, writeSync } from "node:fs"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"

// Node's own streams load its networking code for a pipe, which is a tenth of a short command's time.
// So they are touched only for a terminal, and for a write that the descriptor did not take whole.

export type Channel = "stdout" | "stderr"

const descriptors = { stdout: 1, stderr: 2 }

export const isTerminal = (channel: Channel): boolean =>
  fstatSync(descriptors[channel]).isCharacterDevice() && process[channel].isTTY === true

/** Waits until the text is handed over, so that no exit cuts it short. A reader that has left interrupts us. */
export const send = (channel: Channel, text: string): Effect.Effect<void> =>
  Effect.async((resume) => {
    const bytes = Buffer.from(text)
    const written = Either.getOrElse(
      Either.try(() => writeSync(descriptors[channel], bytes)),
      () => 0,
    )
    if (written === bytes.length) return resume(Effect.void)
    const stream = process[channel].once("error", () => undefined)
    stream.write(bytes.subarray(written), (error) =>
      resume(error && channel === "stdout" ? Effect.interrupt : Effect.void),
    )
  })
