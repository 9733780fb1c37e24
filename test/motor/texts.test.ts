import { describe, expect, test } from "vitest"
import { followUpOf } from "../../src/domain/motor/brief.ts"
import { disarm } from "../../src/domain/motor/disarm.ts"
import { languageOf } from "../../src/domain/motor/language.ts"
import { mergeRequestBody } from "../../src/domain/motor/merge-request-body.ts"
import { reviewReplyBody } from "../../src/domain/motor/review-reply.ts"
import { subjectsOf } from "../../src/domain/motor/subject.ts"
import { gistOf } from "../../src/domain/motor/summary.ts"

const story = { key: "loja/7", ref: 7 }

describe("disarming", () => {
  test.each([
    ["Closes #7, #8", "Closes ref. #7, #8"],
    ["```\nFIXED: acme/app#7\n```", "```\nFIXED: ref. acme/app#7\n```"],
    ["implementing issue #7", "implementing ref. issue #7"],
    ["**Resolves** https://git.test/a/b/-/issues/7", "**Resolves** ref. https://git.test/a/b/-/issues/7"],
    ["fixes GH-7", "fixes ref. GH-7"],
    ["clo\u202eses #7", "closes ref. #7"],
    ["cc @all, (@acme/team) _@ana_ &#64;bia", "cc ＠all, (＠acme/team) _＠ana_ ＠bia"],
    ["[skip ci] [CI SKIP] [no ci] [skip-actions] [ci_skip]", "(skip ci) (CI SKIP) (no ci) (skip-actions) (ci_skip)"],
    ["***NO_CI***\nskip-checks:true", "(NO CI)\nskip checks:true"],
    ["/merge\r\n  /label ~x\n/clo\rse", "\\/merge\n  \\/label ~x\n\\/close"],
    ["Draft: a", '"Draft": a'],
    ["[WIP] a", '"[WIP]" a'],
    ["fixup! a", '"fixup!" a'],
  ])("%j", (text, expected) => expect([disarm(text), disarm(expected)]).toEqual([expected, expected]))

  test.each([
    "see #7, and the prefix #8",
    "fix UTF-8 in ana@acme.io",
    "https://npm.test/@acme/app",
    "/api/users is slow",
    "[skipped] [skip to the end]",
    "Drafts are wiped 👩‍💻",
  ])("leaves %j", (text) => expect(disarm(text)).toBe(text))
})

describe("the subject", () => {
  test.each([
    [undefined, undefined, "loja/7: Somar o frete."],
    [undefined, "Add shipping", "Add shipping"],
    [undefined, " \n", "loja/7: Somar o frete."],
    [undefined, "WIP: closes #7\n[skip ci]", '"WIP": closes ref. #7 (skip ci)'],
    ["feat: {titulo}", undefined, "feat: somar o frete"],
    ["feat: {titulo}", "API de frete", "feat: api de frete"],
    ["feat: {titulo}", "fix(frete)!: Somar", "fix(frete)!: somar"],
    ["feat({ref}): {titulo}", "feat(frete): somar", "feat(7): somar"],
    ["fix: {titulo}", "#8 quebra", "fix: ref. #8 quebra"],
    ["[{us}] {titulo} [skip ci]", "$& {us}", "[loja/7] $& {us} [skip ci]"],
  ])("from %j and %j", (template, agentTitle, expected) =>
    expect(subjectsOf({ template, story, storyTitle: "Somar o frete.", agentTitle })[0]).toBe(expected),
  )

  test("has other cases, and then a shorter form, for a hook that refuses the first", () => {
    const subjects = (agentTitle: string) => subjectsOf({ template: undefined, story, storyTitle: "", agentTitle })
    expect(subjects("fix: JWT has a TTL")).toEqual(["fix: jwt has a TTL", "fix: JWT has a TTL", "fix: jwt has a ttl"])
    expect(subjects(`fix: ${"word ".repeat(16)}`).map(({ length }) => length)).toEqual([84, 84, 70, 70])
  })

  test.each(["palavra ", "🚚", "closes #7 "])("fits 100 columns, with the whole template, for many %j", (word) => {
    const template = "feat: {titulo} ({us})"
    const [subject] = subjectsOf({ template, story, storyTitle: word.repeat(80), agentTitle: undefined })
    expect(subject.length).toBeLessThanOrEqual(100)
    expect(subject).toMatch(/^feat: \P{Surrogate}{40,}… \(loja\/7\)$/u)
  })
})

test.each([
  ["Add shipping to the total", "en"],
  ["Somar o frete no total", "pt"],
  ["Corrigir `for item in the list`", "pt"],
  ["CSV", "pt"],
])("%j is in %s", (text, language) => expect(languageOf(text)).toBe(language))

test("a turn that a person asks for before the delivery is told to describe the whole change", () => {
  const turn = { kind: "pedido", causes: [], requested: true } as const
  expect([false, true].map((isDelivered) => followUpOf(turn, isDelivered).includes("mudança inteira"))).toEqual([
    true,
    false,
  ])
})

test.each([
  ["Sums it.\nAnd more.", "Sums it."],
  ["## Checklist\nPlease check:\n- [x] Docs\n## What is new?\n<!-- Say\nwhy. -->\nSums it.", "Sums it."],
  ["## Type\n- [x] Fix\n## Motivation\nSums it.", "Sums it."],
  ["## Summary", undefined],
])("the gist of %j is %j", (summary, gist) => expect(gistOf(summary)).toBe(gist))

describe("the MR's body", () => {
  const text = { title: "Add shipping to the total", description: "Closes #7", url: "https://tracker.test/7" }
  const template = "## Type\n\n- [ ] Fix\n\n## Description\n<!-- Say why. -->\n\n## Checklist\n\n- [ ] Docs"

  test("has the notices, the summary in the template, the check and the folded story, in the story's language", () => {
    const notices = [{ kind: "testsDeleted", paths: ["a.test.ts"] }] as const
    const body = mergeRequestBody({ story, text, template, notices, summary: "Sums it.", verified: ["npm", "test"] })
    expect(body.trim().split("\n\n")).toEqual([
      "> **Warning:** this change deletes tests in `a.test.ts`.",
      ...["## Type", "- [ ] Fix", "## Description\n<!-- Say why. -->", "Sums it.", "## Checklist", "- [ ] Docs"],
      "**Verified:** `npm test` passed.",
      "<details>\n<summary>The story</summary>",
      ...["```text\nAdd shipping to the total", "Closes ref. #7\n```", "</details>"],
      "Delivery of `loja/7` by orq.",
      text.url,
    ])
  })

  test.each([
    ["## What is the current behavior?", "## What is the new behavior?"],
    ["### What type of PR is this?", "### What this PR does"],
    ["**Describe how you tested it**", "**Summary**"],
    ["## O que acontecia antes", "## O que muda"],
  ])("passes over %j for %j", (other, wanted) => {
    const body = mergeRequestBody({ story, text, template: `${other}\n\n${wanted}`, summary: "Sums it." })
    expect(body).toContain(`${wanted}\n\nSums it.`)
  })

  test("puts a section that the agent filled in where the template has it, and loses none of its own", () => {
    const summary = "Sums it.\n\n## Checklist\n\n- [x] Docs\n\n## Risks\n\n```sh\n# Type\n```"
    expect(mergeRequestBody({ story, text, template: `${template}\n\n## Notes\n\n## Links`, summary })).toMatch(
      "## Type\n\n- [ ] Fix\n\n## Description\n<!-- Say why. -->\n\nSums it.\n\n## Risks\n\n```sh\n# Type\n```\n\n" +
        "## Checklist\n\n- [x] Docs\n\n## Notes\n\n## Links\n\n**Not verified:**",
    )
  })

  test("does not repeat a template that the agent filled in", () => {
    const summary = "## Description\n\nSums it.\n\n## Checklist\n\n- [x] Docs"
    expect(mergeRequestBody({ story, text, template, summary })).toMatch(`${summary}\n\n**Not verified:**`)
  })

  test.each([
    ["```js\nopen", "```"],
    ["<!-- open", "-->"],
  ])("closes what %j leaves open", (summary, closer) =>
    expect(mergeRequestBody({ story, text, summary })).toContain(`${summary}\n${closer}\n\n`),
  )

  test("fits GitHub's limit", () => {
    const long = "word ".repeat(50_000)
    const body = mergeRequestBody({
      story,
      text: { ...text, description: long },
      summary: long,
      template: `# A\n${long}`,
    })
    expect(body.length).toBeLessThan(65_536)
  })
})

test("a reply to a review says where the change is, and commands nothing", () => {
  const text = { title: "Somar o frete", description: "", url: undefined }
  expect(reviewReplyBody({ text, summary: "/approve\n@ana", head: "abc1234" })).toBe(
    "Resposta do agente, pelo orq. A mudança está em abc1234.\n\n\\/approve\n＠ana\n",
  )
})
