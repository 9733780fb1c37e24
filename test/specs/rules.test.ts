import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { lookAlikeWarnings } from "../../src/domain/cleanup/look-alikes.ts"
import { mergeRequestNamer } from "../../src/domain/deliveries/merge-request-names.ts"
import { modelText } from "../../src/domain/herdr/token-text.ts"
import { workToResume } from "../../src/domain/motor/work.ts"
import { fitsBeside, linkTarget } from "../../src/domain/specs/files.ts"
import { parseFolder } from "../../src/domain/specs/folder.ts"
import { isFollowed, isTipDue } from "../../src/domain/specs/following.ts"
import { parseLifetime, parsePublicUrl } from "../../src/domain/specs/link.ts"
import { mentionedPaths } from "../../src/domain/specs/mentions.ts"
import { refOf } from "../support/forge/adapter.ts"

test("a folder is normalised, and never leaves the repository", () => {
  expect(Either.getOrThrow(parseFolder(" ./docs//frete grátis/./TG-1/ "))).toBe("docs/frete grátis/TG-1")
  const refused = ["", " ", ".", "./", "/docs", "../a", "a/../b", "a\\b", "a\u202eb", "a\nb"]
  expect(refused.filter((text) => Either.isRight(parseFolder(text)))).toEqual([])
})

test("a link's lifetime and its base are checked", () => {
  const accepted = (parse, texts: string[]) => texts.filter((text) => Either.isRight(parse(text)))
  const lifetimes = ["1m", "12h", "3650d", "3651d", "87601h", "0d", "-1d", "1.5h", "7", "7s", ""]
  expect(accepted(parseLifetime, lifetimes)).toEqual(["1m", "12h", "3650d"])
  const bases = ["ftp://a.test", "a.test", "https://", "https://u:p@a.test", "https://a.test?x", "https://a.test/#"]
  expect(accepted(parsePublicUrl, bases)).toEqual([])
  expect(Either.getOrThrow(parsePublicUrl("https://a.test:8443/specs//"))).toBe("https://a.test:8443/specs")
})

test.each([
  ["../regras.md#prazos", "docs/frete/regras.md"],
  ["./plano.md?plain=1", "docs/frete/TG-1/plano.md"],
  ["/docs/gloss%C3%A1rio.md", "docs/glossário.md"],
  ["../../../../fora.md", undefined],
  ["https://a.test/regras.md", undefined],
  ["//a.test/regras.md", undefined],
  ["#prazos", undefined],
])("the link %s names %s", (href, path) => {
  expect(linkTarget("docs/frete/TG-1/spec.md", href)).toBe(path)
})

test("only real links are mentions, in their order", () => {
  const content =
    "[b][r] `[x](../code.md)` [a](<../a b.md>)\n\n```\n[y](../fence.md)\n```\n\n[r]: ../b.md\n[u]: ../unused.md"
  expect(mentionedPaths([{ path: "e/us/spec.md", content }])).toEqual(["e/b.md", "e/a b.md"])
})

test("a file takes 1 MiB at most, and a spec 4; one that is left out takes none", () => {
  const mib = 1024 * 1024
  const three = [mib, mib, mib, 9 * mib].map((size) => ({ size, tooLarge: size > mib }))
  expect([fitsBeside([], mib + 1), fitsBeside(three, mib), fitsBeside([...three, { size: 1 }], mib)]).toEqual([
    false,
    true,
    false,
  ])
})

const now = Date.parse("2026-03-10T12:00:00Z")
const merged = { state: "mesclada", since: "2026-03-09T00:00:00Z" }
const ended = {
  endedAt: "2026-03-01T00:00:00Z",
  consultedAt: "2026-03-10T11:57:00Z",
  hasActiveLink: false,
  readingFailed: false,
  validating: [],
  mergeRequest: merged,
}

test.each([
  ["merged and read, in a closed wave", {}, false],
  ["in an open wave", { endedAt: null }, true],
  ["with an active link", { hasActiveLink: true }, true],
  ["with an open validation", { validating: ["abc"] }, true],
  ["never read", { consultedAt: null }, true],
  ["merged since it was read", { consultedAt: "2026-03-08T00:00:00Z" }, true],
  ["whose MR is still open", { mergeRequest: { state: "aberta" } }, true],
  ["whose MR was left open long ago", { mergeRequest: { state: "aberta" }, endedAt: "2026-01-01T00:00:00Z" }, false],
  ["whose MR was closed", { mergeRequest: { state: "fechada" } }, false],
])("whether a spec %s is followed", (_, facts, followed) => {
  expect(isFollowed({ ...ended, ...facts }, now)).toBe(followed)
})

test("a merged spec's branch is asked every five minutes", () => {
  expect([isTipDue(ended, now), isTipDue(ended, now + 120_000)]).toEqual([false, true])
})

test("an MR's name has as much of its project as tells it from the others", () => {
  const mrs = [
    "https://a.test/loja/api/-/merge_requests/1",
    "https://a.test/loja/api/-/merge_requests/2",
    "https://a.test/loja/web/-/merge_requests/2",
    "https://a.test/loja/api/-/merge_requests/3",
    "https://a.test/infra/api/-/merge_requests/3",
    "https://github.com/loja/api/pull/1",
  ].map(refOf)
  const names = ["!1", "api!2", "web!2", "loja/api!3", "infra/api!3", "api#1"]
  expect(mrs.map(mergeRequestNamer([...mrs, ...mrs]))).toEqual(names)
})

test("a model's token has its maker's letter", () => {
  const models = ["Claude-opus-4", "gpt-5", "deepseek-v3", "glm-4", "kimi-k2", "gemini-2", "llama-3"]
  expect(models.map(modelText).join()).toBe(
    "[C] opus-4,[O] gpt-5,[D] deepseek-v3,[Z] glm-4,[K] kimi-k2,[G] gemini-2,llama-3",
  )
})

test("cleanup warns of what is named like the story's and is not on record", () => {
  const paths = ["/w/TG-21", "/w/TG-21-r2", "/w/TG-215", "/TG-21/other"]
  const listed = [...paths.map((path) => ({ path })), { path: "/w/TG-21-gone", prunable: true }]
  const panes = ["tg-21_impl", "tg-21_rev", "loja-tg-21_x", "infra-tg-21_x", "tg-215_impl", undefined]
  const warnings = lookAlikeWarnings(
    { project: "loja", ref: 21, panes: ["tg-21_impl"] },
    {
      checkouts: [{ repository: Either.right({ worktree: { path: "/w/TG-21", listed } }) }],
      panes: Either.right([...panes.map((name) => ({ id: "w1:p1", name })), { name: "tg-21_loja", dispatched: true }]),
    },
  )
  expect(warnings.map((warning) => warning.split(" ")[2])).toEqual(["/w/TG-21-r2", "tg-21_rev", "loja-tg-21_x"])
})

test("a story's code starts on another branch than its spec's", () => {
  const project = { base: "main", repo: "/app", remote: "origin", branchTemplate: "TG-{ref}" }
  const story = (...mergeRequests: object[]) => ({ project: "loja", ref: 1, branches: [], mergeRequests })
  const spec = (state: string) => ({
    ...refOf("https://github.com/a/b/pull/1"),
    ofSpec: true,
    sourceBranch: "TG-1",
    state,
  })
  const started = { ...workToResume(story(), project, undefined), start: "abc" }
  expect([
    workToResume(story(spec("aberta")), project, undefined).round,
    workToResume({ ...story(spec("aberta")), status: "plan" }, project, started).round,
    workToResume({ ...story(spec("aberta")), status: "wait" }, project, started).round,
    workToResume(story(spec("mesclada")), project, started).round,
  ]).toEqual([2, 1, 2, 2])
})
