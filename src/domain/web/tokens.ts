import type * as Duration from "effect/Duration"

export const tokenLifetimes = {
  /** In the link that `orq web` prints. */
  link: "1 hour",
  /** In the link that it hands to the browser's command line, which other users can read. It works once. */
  launch: "2 minutes",
  /** In the cookie that either link is exchanged for. */
  session: "90 days",
} as const satisfies Record<string, Duration.DurationInput>

export type TokenKind = keyof typeof tokenLifetimes
