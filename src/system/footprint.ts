import { setFlagsFromString } from "node:v8"
import * as Effect from "effect/Effect"

/** For what stays open all day, mostly idle: an optimising compiler would only cost it memory. */
export const stayLight: Effect.Effect<void> = Effect.sync(() => setFlagsFromString("--no-opt"))
