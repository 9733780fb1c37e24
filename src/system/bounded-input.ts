import { createReadStream } from "node:fs"
import { addAbortSignal } from "node:stream"
import * as Effect from "effect/Effect"
import type { OrqError } from "../domain/errors.ts"
import { Stdio } from "./stdio.ts"

/** Reads a file, or stdin for `-`. It stops just past the limit, so that an endless input is refused like a large one. */
export const readBounded = (
  path: string,
  limit: number,
  onFailure: (thrown: unknown) => OrqError,
): Effect.Effect<Buffer, OrqError> =>
  Effect.flatMap(Stdio, ({ stdin }) =>
    Effect.tryPromise({
      try: async (signal) => {
        const chunks: Array<Buffer> = []
        let size = 0
        for await (const chunk of addAbortSignal(signal, path === "-" ? stdin() : createReadStream(path))) {
          chunks.push(chunk)
          size += chunk.length
          if (size > limit) break
        }
        return Buffer.concat(chunks)
      },
      catch: onFailure,
    }),
  )
