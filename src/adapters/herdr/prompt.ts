import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { SourceFailure } from "../../domain/sources/source-failure.ts"
import { Herdr } from "./herdr.ts"

/** `unconfirmed` was typed, and may or may not have reached the agent. After the last two, nothing was typed. */
export type PromptResult = "taken" | "unconfirmed" | "blocked" | "noAgent"

const resultOfRefusal: ReadonlyMap<string | undefined, PromptResult> = new Map([
  ["agent_prompt_stalled", "unconfirmed"],
  ["timeout", "unconfirmed"],
  ["agent_not_running", "unconfirmed"],
  ["agent_blocked", "blocked"],
  ["agent_not_found", "noAgent"],
  // As when the agent has exited to its shell, which would run the line.
  ["agent_not_ready", "noAgent"],
])

/** Above the 5 seconds in which Herdr expects a change of status, and below our limit for a call. */
const wait = { until: ["working"], timeout_ms: 8_000 }

/** Types a line and Enter at an agent, and waits to see it start working. A failure leaves the result unknown. */
export const promptAgent = (paneId: string, line: string): Effect.Effect<PromptResult, SourceFailure, Herdr> =>
  Effect.flatMap(Herdr, (herdr) =>
    herdr.request("agent.prompt", { target: paneId, text: line, wait }, Schema.Unknown),
  ).pipe(
    Effect.as<PromptResult>("taken"),
    Effect.catchAll((error) => {
      const result = resultOfRefusal.get(error.reason)
      return result === undefined ? error : Effect.succeed(result)
    }),
  )
