import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { parseMergeRequestUrl } from "../../src/domain/deliveries/merge-request.ts"
import { readyText } from "../../src/domain/herdr/token-text.ts"
import { parseText } from "../../src/domain/text.ts"
import { formatDuration, parseDuration } from "../../src/domain/time.ts"
import { parseStoryQuery } from "../../src/domain/waves/refs.ts"
import { storedMessage } from "../../src/store/sources/cache.ts"

test.each([
  ["007", undefined, 7],
  [" tg-7 ", undefined, 7],
  ["#7", undefined, 7],
  ["Loja-2/TG-7", "loja-2", 7],
  ["DEV-477", "dev", 477],
])("%j is a story ref", (text, project, ref) => {
  expect(Either.getOrThrow(parseStoryQuery(text))).toEqual({ project, ref })
})

test.each(["", "0", "-7", "+7", "1e3", "7.0", "/7", "a/b/7", "../7", "ação/7", "9007199254740993"])(
  "%j is not a story ref",
  (text) => {
    expect(parseStoryQuery(text)).toMatchObject({ left: { code: "uso" } })
  },
)

test.each([
  ["HTTP://Git.Test:8443/a/B%20c/-/merge_requests/007/diffs", "http://git.test:8443/a/B c/-/merge_requests/7", "glab"],
  ["https://ghe.test/a/b/pull/9/files?w=1#diff", "https://ghe.test/a/b/pull/9", "gh"],
])("%s is normalised", (text, url, tool) => {
  expect(Either.getOrThrow(parseMergeRequestUrl(text))).toMatchObject({ url, tool })
})

test.each([
  "ftp://h/a/b/pull/1",
  "https://h/a/pull/1",
  "https://h/a/b/c/pull/1",
  "https://h/a/../-/merge_requests/1",
  "https://h/a/%2e%2e/pull/1",
  "https://h/a/b/pull/0",
  "https://-h/a/b/pull/1",
  "https://h/a/%zz/pull/1",
])("%s is not an MR's URL", (text) => {
  expect(parseMergeRequestUrl(text)).toMatchObject({ left: { code: "uso" } })
})

test("a duration survives being written and read", () => {
  const roundTrip = (millis: number) =>
    Duration.toMillis(Either.getOrThrow(parseDuration(formatDuration(millis)))) === millis
  fc.assert(fc.property(fc.nat(), roundTrip), { seed: 1 })
  expect(Duration.toMillis(Either.getOrThrow(parseDuration("1h0m1.5s")))).toBe(3_601_500)
})

test("text is limited to 1 MiB of bytes", () => {
  expect(parseText("é".repeat(512 * 1024))._tag).toBe("Right")
  expect(parseText("é".repeat(512 * 1024 + 1))._tag).toBe("Left")
})

test("a stored message is cut at 500 bytes, between characters", () => {
  expect(storedMessage(` a${"🎉".repeat(200)}`)).toBe(`a${"🎉".repeat(124)}`)
})

test("the ready token fits Herdr's 80 code points and accounts for every MR", () => {
  const labels = fc.uniqueArray(fc.stringMatching(/^[a-zé]{0,20}[!#][1-9][0-9]{0,3}$/), {
    minLength: 1,
    maxLength: 60,
    size: "max",
  })
  const property = fc.property(labels, (all) => {
    const text = readyText([...all, ...all])
    const shown = text.split(" ").filter((word) => !word.startsWith("+"))
    expect([...text].length).toBeLessThanOrEqual(80)
    expect(shown).toEqual(all.slice(0, shown.length))
    expect(shown.length + Number(/ \+(\d+)$/.exec(text)?.[1] ?? 0)).toBe(all.length)
  })
  fc.assert(property, { seed: 1 })
  expect(readyText(["🎉".repeat(90), "!2"])).toBe("🎉".repeat(80))
})
