import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { isSameMergeRequest, parseMergeRequestUrl } from "../../src/domain/deliveries/merge-request-url.ts"
import { forgeProjectOf, sshHostOf } from "../../src/domain/deliveries/remote.ts"
import { isSafe } from "../../src/domain/text.ts"
import { formatQuery, parseQuestionQuery, parseStoryQuery, storyKey, storyOfKey } from "../../src/domain/waves/refs.ts"
import { accepted, around, forAll } from "./inputs.ts"

const slug = fc.stringMatching(/^[a-z0-9][a-z0-9_-]{0,8}$/)
const positive = fc.oneof(fc.integer({ min: 1, max: 999 }), fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }))

describe("refs", () => {
  const story = fc.record({ project: slug, ref: positive }, { noNullPrototype: true })
  const prefix = fc.constantFrom("", "#", "TG-", "tg", "US #", "história ", "TG-00")
  const typed = fc
    .tuple(story, prefix, fc.constantFrom("", "loja/", "dev-"))
    .map(([{ ref }, word, start]) => start + word + ref)

  test("every spelling names the same story and question", () =>
    forAll(fc.tuple(story, prefix, positive), ([{ project, ref }, word, number]) => {
      expect(storyOfKey(storyKey({ project, ref }))).toEqual({ project, ref })
      expect(accepted(parseStoryQuery(` ${word}${ref}\n`))).toEqual({ project: undefined, ref })
      const question = accepted(parseQuestionQuery(`${project.toUpperCase()}/${word}${ref}#P${number}`))
      expect(question).toEqual({ story: { project, ref }, number })
    }))

  test("any text is refused, or reads the same once orq has written it", () =>
    forAll(
      around(
        fc.oneof(
          typed,
          typed.map((ref) => `${ref}#P2`),
        ),
      ),
      (text) => {
        const query = accepted(parseStoryQuery(text)) ?? accepted(parseQuestionQuery(text))?.story
        if (query) expect(accepted(parseStoryQuery(formatQuery(query)))).toEqual(query)
      },
    ))
})

const host = fc.constantFrom("github.com", "gitlab.com", "git.acme.test")
const path = fc.tuple(slug, slug).map((names) => names.join("/"))

describe("MR URLs", () => {
  const url = fc
    .tuple(host, path, fc.constantFrom("pull", "-/merge_requests"), positive)
    .map((parts) => `https://${parts.join("/")}`)

  test("every spelling is the same MR, and the next number is another", () =>
    forAll(fc.tuple(url, fc.constantFrom("/", "/files", "?w=1", "#note_3", " \n")), ([plain, tail]) => {
      const withPort = plain.replace(/(?<=\/\/[^/]+)\//, ":443/")
      for (const text of [plain, plain + tail, withPort]) expect(accepted(parseMergeRequestUrl(text))?.url).toBe(plain)
      expect(isSameMergeRequest(plain, plain.toUpperCase().replace("HTTPS", "http"))).toBe(true)
      expect(isSameMergeRequest(plain, `${plain}0`)).toBe(false)
    }))

  test("any text is refused, or gives a URL that is safe to pass on and reads the same again", () =>
    forAll(around(url), (text) => {
      const ref = accepted(parseMergeRequestUrl(text))
      if (!ref) return
      expect(ref.url).toSatisfy(isSafe)
      expect(ref.host).not.toMatch(/^-|@/)
      expect(ref.path.split("/")).not.toContain("..")
      expect(accepted(parseMergeRequestUrl(ref.url))).toEqual(ref)
    }))
})

describe("remote URLs", () => {
  const projectOf = (url: string) => forgeProjectOf(url, () => "gh")
  const form = fc.constantFrom(
    ...["https://HOST/", "https://HOST:443/", "http://HOST:80/", "https://me:p@ss@HOST/", "git://HOST/"],
    ...["git@HOST:", "HOST:/", "ssh://git@HOST:2222/", "git+ssh://HOST/"],
  )
  const remote = fc
    .tuple(form, host, path, fc.constantFrom("", ".git", "/", ".git/"))
    .map(([start, host, path, end]) => ({ host, path, url: start.replace("HOST", host) + path + end }))

  test("every transport leads to the project that its MRs' URLs name", () =>
    forAll(remote, ({ url, host, path }) => expect(projectOf(url)).toEqual({ tool: "gh", host, path })))

  test("any text gives no host, or one that no program takes for an option", () =>
    forAll(around(remote.map(({ url }) => url)), (text) => {
      for (const name of [projectOf(text)?.host, sshHostOf(text)]) expect(name ?? "none").toMatch(/^[\w.][\w.:-]*$/)
    }))
})
