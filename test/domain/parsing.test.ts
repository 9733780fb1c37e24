import { spawnSync } from "node:child_process"
import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { expect, test } from "vitest"
import { approvedHeadOf, noResources, withAdditions } from "../../src/domain/cleanup/resources.ts"
import { mergeRequestIdentity, parseMergeRequestUrl } from "../../src/domain/deliveries/merge-request-url.ts"
import { readyText } from "../../src/domain/herdr/token-text.ts"
import { branchNamePattern } from "../../src/domain/parsing/branch-name.ts"
import { parseLabel, parseText, printable } from "../../src/domain/text.ts"
import { formatDuration, parseDuration } from "../../src/domain/time.ts"
import { parseStoryQuery } from "../../src/domain/waves/refs.ts"
import { storedMessage } from "../../src/store/sources/cache.ts"

test.each([
  ["007", undefined, 7],
  [" tg-7 ", undefined, 7],
  ["#7", undefined, 7],
  ["Loja-2/TG-7", "loja-2", 7],
  ["DEV-477", "dev", 477],
  ["US-215", undefined, 215],
  ["us215", undefined, 215],
  ["História 215", undefined, 215],
  ["loja/US-215", "loja", 215],
  ["us/215", "us", 215],
  ["USA-215", "usa", 215],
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

test("every spelling of an MR has one identity, and no other MR has it", () => {
  const identities = (...urls: string[]) => new Set(urls.map(mergeRequestIdentity)).size
  const origins = [
    "https://git.test",
    "http://git.test",
    "https://GIT.test:443",
    "http://git.test:80",
    "https://git.test.",
  ]
  expect(identities(...origins.map((origin) => `${origin}/a/b/pull/1`), "https://git.test/A/B/Pull/01/files")).toBe(1)
  expect(identities("https://h/a/b.git/pull/1", "https://h/a/b/pull/1")).toBe(1)
  expect(identities("https://h/a/b.git/-/merge_requests/1", "https://h/a/b/-/merge_requests/1")).toBe(1)
  expect(identities("http://www.github.com/a/b/pull/1", "https://github.com/a/b/pull/1")).toBe(1)
  expect(
    identities(
      ...["h/a/b/pull/1", "h:8443/a/b/pull/1", "h/a/b/pull/11", "h/a/c/pull/1"].map((rest) => `https://${rest}`),
    ),
  ).toBe(4)
})

test("an approval holds for every spelling of its MR, and a new one replaces it", () => {
  const approve = (resources, url: string, sha: string) => withAdditions(resources, { approved: { [url]: sha } })
  const first = approve(noResources({ project: "a", ref: 1 }), "https://h/a/b/pull/1", "1111111")
  const second = approve(first, "http://h/A/B/pull/1", "2222222")
  expect([first, second].map((each) => approvedHeadOf(each, "https://h/a/B/pull/1"))).toEqual(["1111111", "2222222"])
})

test("a branch name is valid exactly when git says so", () => {
  const pieces = ["a", "ç", "🎉", ".lock", "HEAD", ..."./-+_@{}#$'~^:?*[]\\ \t"]
  const drawn = fc.sample(fc.array(fc.constantFrom("a", "b", "/", ...pieces), { minLength: 1, maxLength: 4 }), {
    seed: 1,
    numRuns: 80,
  })
  for (const name of [
    "feat/ação",
    "fix/a+b",
    "a.lock/b",
    "a/.b",
    "a//b",
    "a@{b",
    "a..b",
    "HEAD",
    ...drawn.map((each) => each.join("")),
  ]) {
    const accepted = spawnSync("git", ["check-ref-format", "--branch", name], { cwd: "/" }).status === 0
    // Alone, `@` passes that check and then means HEAD.
    expect(branchNamePattern.test(name), name).toBe(accepted && name !== "@")
  }
})

test.each([
  "\u{1F469}\u{1F3FD}\u200D\u{1F4BB} Dev",
  "\u{1F3F3}\uFE0F\u200D\u{1F308}",
  "\u{1F3F4}\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}",
  "\u0645\u06CC\u200C\u0631\u0648\u0645",
])("%s is a title, and is shown as typed", (title) => {
  expect([Either.getOrThrow(parseLabel(title)), printable(title)]).toEqual([title, title])
})

test.each([
  "lo\u200Dja",
  "\u{1F389}\u200Da",
  "a\u202Eb",
  "a\u{E0067}\u{E007F}",
  `\u{1F3F4}${"\u{E0067}".repeat(20)}\u{E007F}`,
])("%j hides something, and is no title", (title) => {
  expect(parseLabel(title)._tag).toBe("Left")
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
