import { refuse } from "../protocol.ts"

const SOURCE = /^[A-Za-z0-9:._-]{1,80}$/
const NAME = /^[A-Za-z0-9_-]{1,32}$/
const MAX_TTL_MS = 86_400_000
const MAX_CODE_POINTS = 80
const MAX_PER_REPORT = 16
const MAX_KEPT = 32
const MAX_SEQUENCED_SOURCES = 32

export interface TokenReport {
  source: string
  tokens: Record<string, string | null>
  seq: number | undefined
  ttlMs: number | undefined
}

/** Unlike `String.trim`, Unicode's white space takes in U+0085 and leaves out the byte order mark. */
export const trim = (value: string) => value.replace(/^\p{White_Space}+|\p{White_Space}+$/gu, "")

export const firstCodePoints = (value: string, limit: number) => [...value].slice(0, limit).join("")

const normalise = (value: string) => trim(firstCodePoints(trim(value).replace(/\p{Cc}/gu, ""), MAX_CODE_POINTS))

function validate({ source, tokens, ttlMs }: TokenReport) {
  const names = Object.keys(tokens)
  if (!SOURCE.test(trim(source))) refuse("invalid_metadata_source")
  if (ttlMs !== undefined && (ttlMs < 1 || ttlMs > MAX_TTL_MS)) refuse("invalid_metadata_ttl")
  if (names.length > MAX_PER_REPORT || !names.every((name) => NAME.test(name))) refuse("invalid_metadata_token")
}

/** The tokens of one pane or workspace. They are keyed by name alone: any source overwrites any other. */
export class Tokens {
  #held = new Map<string, { value: string; expiresAt: number }>()
  readonly #lastSeq = new Map<string, number>()

  /** Applies the whole report or none of it, and tells whether anything changed. */
  apply(report: TokenReport, now: number): boolean {
    validate(report)
    const source = trim(report.source)
    const { seq, ttlMs = Number.POSITIVE_INFINITY } = report
    if (seq !== undefined && seq <= (this.#lastSeq.get(source) ?? -1)) return false

    const next = new Map(this.#held)
    let changed = false
    for (const [name, raw] of Object.entries(report.tokens)) {
      const value = normalise(raw ?? "")
      const previous = next.get(name)
      if (value === "") {
        changed = next.delete(name) || changed
      } else {
        changed ||= previous?.value !== value || Number.isFinite(previous.expiresAt) || Number.isFinite(ttlMs)
        next.set(name, { value, expiresAt: now + ttlMs })
      }
    }
    if (next.size > MAX_KEPT) refuse("metadata_token_limit")
    if (seq !== undefined) this.#recordSeq(source, seq)
    this.#held = next
    return changed
  }

  /** Tells whether anything expired. */
  expire(now: number): boolean {
    const before = this.#held.size
    for (const [name, { expiresAt }] of this.#held) if (expiresAt <= now) this.#held.delete(name)
    return this.#held.size < before
  }

  /** Herdr leaves an empty map out of its replies. */
  view(): Record<string, string> | undefined {
    if (this.#held.size === 0) return undefined
    return Object.fromEntries([...this.#held].map(([name, { value }]) => [name, value]))
  }

  #recordSeq(source: string, seq: number) {
    if (!this.#lastSeq.has(source) && this.#lastSeq.size >= MAX_SEQUENCED_SOURCES) {
      refuse("metadata_sequence_source_limit")
    }
    this.#lastSeq.set(source, seq)
  }
}
