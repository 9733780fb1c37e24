import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import { invalid, type Parsed } from "../errors.ts"
import { quoted } from "../text.ts"
import { parseDuration } from "../time.ts"

/** A point in the past, in epoch milliseconds, given the present. */
export type Moment = (now: number) => number

const clockTime = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/
const dateTime = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?))?$/

/** The last time that the local clock read so. */
const lastReading =
  (hours: number, minutes: number, seconds: number): Moment =>
  (now) => {
    const date = new Date(now)
    date.setHours(hours, minutes, seconds, 0)
    return date.getTime() > now ? date.setDate(date.getDate() - 1) : date.getTime()
  }

/** `Date` would roll 30 February over into March. */
const isRealDate = (date: string): boolean => new Date(date).toJSON()?.startsWith(date) === true

/** A duration back from now (`90m`, `2d`), a time of day (`09:30`) or a date; local, unless it states its zone. */
export const parseMoment = (typed: string): Parsed<Moment> => {
  const text = typed.trim()
  const [, hours, minutes, seconds = 0] = clockTime.exec(text) ?? []
  if (hours !== undefined) return Either.right(lastReading(Number(hours), Number(minutes), Number(seconds)))

  const [, date = "", time = "00:00"] = dateTime.exec(text.toUpperCase()) ?? []
  const instant = Date.parse(`${date}T${time}`)
  if (isRealDate(date) && !Number.isNaN(instant)) return Either.right(() => instant)

  const inHours = text.replace(/^-/, "").replace(/^(\d+)d/, (_, days) => `${Number(days) * 24}h`)
  return Either.match(parseDuration(inHours), {
    onRight: (span) => Either.right((now: number) => Math.max(0, now - Duration.toMillis(span))),
    onLeft: () => invalid(`${quoted(typed)} não é um instante`, "escreva como 90m, 2d, 09:30 ou 2026-03-01T09:30"),
  })
}
