import * as Clock from "effect/Clock"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { invalid, type Parsed } from "./errors.ts"
import { quoted } from "./text.ts"

/** RFC 3339 in UTC, in whole seconds, so that text order is time order. */
export const Timestamp = Schema.String.annotations({ jsonSchema: { type: "string", format: "date-time" } })
export const NullableTimestamp = Schema.NullOr(Timestamp)

export const timestamp = (millis: number): string => `${new Date(millis).toISOString().slice(0, 19)}Z`

export const currentTimestamp: Effect.Effect<string> = Effect.map(Clock.currentTimeMillis, timestamp)

/** False for a time in the future too, so that a clock set back cannot make anything fresh for ever. */
export const isWithin = (span: Duration.DurationInput, since: string, now: number): boolean => {
  const elapsed = now - Date.parse(since)
  return elapsed >= 0 && elapsed < Duration.toMillis(span)
}

const unitMillis: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1e3, m: 60e3, h: 3600e3 }
const durationPart = /(\d+\.?\d*|\.\d+)(ns|us|µs|ms|s|m|h)/g

/** Go's notation, such as `500ms` or `1h30m`. A negative duration reads as zero. */
export const parseDuration = (text: string): Parsed<Duration.Duration> => {
  const body = text.replace(/^[+-]/, "")
  if (body !== "0" && (body === "" || body.replace(durationPart, "") !== "")) {
    return invalid(`${quoted(text)} não é uma duração`, "escreva como 500ms, 5s ou 1h30m")
  }
  const parts = Array.from(
    body.matchAll(durationPart),
    ([, amount, unit = ""]) => Number(amount) * (unitMillis[unit] ?? 0),
  )
  const millis = parts.reduce((sum, part) => sum + part, 0)
  return Either.right(Duration.millis(text.startsWith("-") ? 0 : Math.ceil(millis)))
}

export const formatDuration = (duration: Duration.DurationInput): string => {
  const total = Duration.toMillis(duration)
  const parts = [
    [Math.floor(total / 3600e3), "h"],
    [Math.floor(total / 60e3) % 60, "m"],
    [Math.floor(total / 1e3) % 60, "s"],
    [Math.round(total % 1e3), "ms"],
  ] as const
  return parts.flatMap(([amount, unit]) => (amount > 0 ? [`${amount}${unit}`] : [])).join("") || "0s"
}

/** `29/12/2026 20:05`, in this machine's time zone. */
export const localTime = (at: string): string => {
  const date = new Date(at)
  if (Number.isNaN(date.getTime())) return at
  const [day, month, hour, minute] = [date.getDate(), date.getMonth() + 1, date.getHours(), date.getMinutes()].map(
    (part) => String(part).padStart(2, "0"),
  )
  return `${day}/${month}/${date.getFullYear()} ${hour}:${minute}`
}
