import * as Effect from "effect/Effect"
import type { OrqError } from "../../domain/errors.ts"
import { Settings } from "../../system/settings.ts"
import { warning } from "./doc.ts"
import type { Output } from "./output.ts"

/** A wrong setting must not keep anyone from finding out what is wrong, or from stopping what runs. */
const alwaysAllowed = new Set([
  "version",
  "completion",
  "guia",
  "plugin doctor",
  "daemon status",
  "daemon parar",
  "motor desligar",
  "motor parar",
])

/** Runs a command only if its settings mean what was typed. */
export const withCheckedSettings =
  (name: string, { mode, note }: Output) =>
  <R>(run: Effect.Effect<void, OrqError, R>): Effect.Effect<void, OrqError, R | Settings> =>
    Effect.gen(function* () {
      const { faults, warnings } = yield* Settings
      if (faults[0] && !alwaysAllowed.has(name)) return yield* faults[0]
      const remarks = [...faults.map(({ message }) => message), ...warnings]
      if (remarks.length === 0) return yield* run
      const warn = note(remarks.map(warning))
      // A program reads a failed command's whole stderr as JSON.
      yield* mode === "json" && name !== "daemon" ? Effect.zipRight(run, warn) : Effect.zipRight(warn, run)
    })
