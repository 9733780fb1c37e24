import * as Duration from "effect/Duration"
import * as Order from "effect/Order"
import { deliveriesOf, isFinished } from "../deliveries/delivery.ts"
import type { Story } from "../waves/story.ts"
import type { Claim } from "./claim.ts"

export const silenceLimit = Duration.hours(2)
export const maxReleasesPerPass = 5

export type ReaperDecision =
  | { readonly action: "manter"; readonly reason: string }
  | { readonly action: "avisar" | "liberar"; readonly reason: string }

export const keep = (reason: string): ReaperDecision => ({ action: "manter", reason })

/** What the reaper does with a claim, going by this machine alone. */
export const decideOnClaim = (claim: Claim, story: Story, alive: boolean, now: number): ReaperDecision => {
  if (claim.owner !== "motor" || (story.paneId && story.status !== "wait")) return keep("está com uma pessoa")
  if (alive) return keep("o processo está vivo")
  if (deliveriesOf(story).some((delivery) => !isFinished(delivery))) return keep("tem uma entrega aberta")

  const lastSign = Order.max(Order.string)(claim.lastSignAt, story.updatedAt)
  const isOld = (time: string): boolean => now - Date.parse(time) >= Duration.toMillis(silenceLimit)
  if (!isOld(lastSign)) return keep(`deu sinal de vida em ${lastSign}`)
  // A sign of life since the warning voids it.
  if (claim.warnedAt === null || claim.warnedAt < lastSign) {
    return { action: "avisar", reason: `sem sinal de vida desde ${lastSign}` }
  }
  return isOld(claim.warnedAt)
    ? { action: "liberar", reason: `sem sinal de vida desde ${lastSign}, avisada em ${claim.warnedAt}` }
    : keep(`avisada em ${claim.warnedAt}`)
}
