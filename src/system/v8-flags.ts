import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"

/** Turns off V8's optimising compiler, which only costs memory in a long-lived and mostly idle process. */
export const disableOptimiser: Effect.Effect<void> = Effect.sync(() => setFlagsFromString("--no-opt"))

/** Left alone, V8 grows the heap at each burst of work and keeps it for minutes. */
export const keepHeapSmall: Effect.Effect<void> = Effect.sync(() => {
  setFlagsFromString("--optimize-for-size")
  setFlagsFromString("--semi-space-growth-factor=1")
})

/** For a busy process: left alone, V8 lets the heap reach four times what is in use, and each fork pays for that. */
export const limitHeapGrowth: Effect.Effect<void> = Effect.sync(() => setFlagsFromString("--heap-growing-percent=50"))
