import { spawn } from "node:child_process"
import * as Effect from "effect/Effect"
import type { Variables } from "../settings.ts"

/** Does not wait for it, and says nothing if there is none: the link is on the screen anyway. */
export const openBrowser = (url: string, env: Variables): Effect.Effect<void> =>
  Effect.async((resume) => {
    spawn("xdg-open", [url], { env, detached: true, stdio: "ignore" })
      .once("spawn", () => resume(Effect.void))
      .once("error", () => resume(Effect.void))
      .unref()
  })
