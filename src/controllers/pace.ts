import * as Duration from "effect/Duration"

/** How often the daemon looks when nothing wakes it. */
export interface Pace {
  /** For what is on this machine. */
  readonly tick: Duration.Duration
  /** For forges and trackers, and the work that follows from them. */
  readonly remote: Duration.Duration
}

export const defaultPace: Pace = { tick: Duration.seconds(5), remote: Duration.seconds(15) }
