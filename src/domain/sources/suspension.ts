import * as Duration from "effect/Duration"
import { failure, type SourceFailure } from "./source-failure.ts"

/** What a refusal silences: a tool, on one host if it talks to several. */
export interface CallScope {
  readonly tool: string
  readonly host?: string | undefined
}

export interface Suspension {
  readonly tool: string
  /** Empty when the whole tool is suspended. */
  readonly host: string
  readonly class: "autenticacao" | "limite_de_taxa"
  readonly message: string
  readonly since: string
  /** Epoch milliseconds. */
  readonly until: number
}

export const authenticationPause = Duration.toMillis("30 minutes")
const defaultRateLimitPause = Duration.toMillis("1 minute")
/** A server's idea of the reset is trusted only this far. */
const longestRateLimitPause = Duration.toMillis("24 hours")

export const covers = (suspension: Suspension, { tool, host = "" }: CallScope): boolean =>
  suspension.tool === tool && (suspension.host === "" || suspension.host === host)

/** Until when a failure suspends its scope; undefined if it does not. */
export const suspendedUntil = ({ class: kind, retryAt }: SourceFailure, now: number): number | undefined => {
  if (kind === "autenticacao") return now + authenticationPause
  if (kind !== "limite_de_taxa") return undefined
  return retryAt !== undefined && retryAt > now
    ? Math.min(retryAt, now + longestRateLimitPause)
    : now + defaultRateLimitPause
}

/** The `reason` of a failure that stands for a call that was not made. */
export const suspendedReason = "suspensa"

export const refusalOf = ({ tool, host, class: kind, message, until }: Suspension): SourceFailure =>
  failure(kind, `${tool} suspenso: ${host && !message.includes(host) ? `${host}: ` : ""}${message}`, {
    retryAt: until,
    reason: suspendedReason,
  })
