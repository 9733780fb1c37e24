import { excerpt } from "../text.ts"
import { amended, StoryFailure, storyFailure, unclassified } from "./failures.ts"
import { type CauseKind, isFeedback } from "./turn.ts"
import type { TurnOutcome } from "./verdict.ts"

/** Undefined if the turn concluded, or met an outage. */
export const failureOf = (outcome: TurnOutcome): StoryFailure | undefined => {
  switch (outcome._tag) {
    case "Blocked": {
      const message = `o agente declarou bloqueio: ${excerpt(outcome.question, 2000)}`
      return new StoryFailure({ kind: "bloqueada", message, needsAnswer: true, asked: outcome })
    }
    case "Failed":
      return outcome.timedOut
        ? storyFailure("tempo_esgotado", outcome.cause)
        : unclassified(outcome.cause, outcome.signature)
    case "Capped":
      return storyFailure("orcamento", outcome.cause)
    default:
      return undefined
  }
}

/** Feedback is paid for once, so trying it again is for a person to decide. */
export const ofTurnFor = (cause: CauseKind, failure: StoryFailure): StoryFailure =>
  isFeedback(cause) ? amended(failure, { needsAnswer: true }) : failure
