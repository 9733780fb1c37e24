import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"

/** Turns off V8's optimising compiler, which only costs memory in a long-lived and mostly idle process. */
export const disableOptimiser: Effect.Effect<void> = Effect.sync(() => setFlagsFromString("--no-opt"))
