import { describe, expect, test } from "vitest"
import { pipelineOf, withoutSuperseded } from "../../src/adapters/forge/github/checks.ts"
import { urgentDeliveryConditions } from "../../src/domain/attention/shown-condition.ts"
import { ciFeedback, logTail, unhandledJobs } from "../../src/domain/deliveries/failed-jobs.ts"
import { unknownFacts } from "../../src/domain/deliveries/merge-request.ts"
import {
  forgeProjectOf,
  mergeRequestDestinations,
  parseRemotes,
  sshHostOf,
} from "../../src/domain/deliveries/remote.ts"
import { markedReply, peopleToCheck, reviewFeedback } from "../../src/domain/deliveries/reviews.ts"

describe("review threads", () => {
  const person = (login: string, bot = false) => ({ id: login, login, bot })
  const [member, outsider, robot] = [person("member"), person("outsider"), person("robot", true)]
  const by = (author, more = {}) => ({ author, body: `from ${author?.login}`, byOurAccount: false, ...more })
  const replyTo = (id: number) => by(member, { body: markedReply(`revisao:${id}`, "done"), byOurAccount: true })
  const threadOf = (comments) => ({
    threads: [{ id: "t", resolved: false, comments: comments.map((each, i) => ({ id: String(i + 1), ...each })) }],
    changeRequests: [],
    comments: [],
  })

  test.each([
    ["a member's comment", [by(member)], {}, 1],
    ["the owner's own comment", [by(member, { byOurAccount: true })], {}, 1],
    ["an outsider's", [by(outsider)], {}, null],
    ["a deleted account's", [by(undefined)], {}, null],
    ["a pending draft", [by(member, { pending: true })], {}, null],
    ["one that an outsider edited", [by(member, { editor: outsider })], {}, null],
    ["an outsider's that a member edited", [by(outsider, { editor: member })], {}, null],
    ["one that its author edited", [by(member, { editor: member })], {}, 1],
    ["a bot that may push but is not listed", [by(robot)], {}, null],
    ["a listed bot", [by(robot)], { bots: ["Robot[bot]"] }, 1],
    ["a user with a listed bot's name", [by(person("helper"))], { bots: ["helper[bot]"] }, null],
    ["a listed machine account", [by(person("helper"))], { bots: ["helper"] }, 1],
    ["one that was handled", [by(member), by(outsider)], { handled: ["revisao:1"] }, null],
    ["one that we answered", [by(member), replyTo(1)], {}, null],
    ["an outsider after our answer", [by(member), replyTo(1), by(outsider)], {}, null],
    ["a member after our answer", [by(member), replyTo(1), by(member)], {}, 3],
    ["a member while the agent worked", [by(member), by(member), replyTo(1)], {}, 2],
    ["an outsider's copy of our mark", [by(member), by(outsider, { body: replyTo(1).body })], {}, 1],
    ["a quotation of our answer", [by(member), replyTo(1), by(member, { body: `> ${replyTo(1).body}\nno` })], {}, 3],
  ])("%s", (_, comments, options, open) => {
    const items = reviewFeedback(threadOf(comments), [member, robot], { bots: [], handled: [], ...options })
    expect(items.map(({ evidence }) => evidence)).toEqual(open ? [`revisao:${open}`] : [])
    expect(items.map(({ text }) => text).join()).not.toContain("outsider")
  })

  test("each person is checked once, and nobody for an answered thread", () => {
    const options = { bots: [], handled: [] }
    const busy = threadOf([by(member), by(robot), by(member, { editor: outsider })])
    expect(peopleToCheck(busy, options)).toEqual([member, outsider])
    expect(peopleToCheck(threadOf([by(member), replyTo(1)]), options)).toEqual([])
  })

  test("a long thread keeps its end", () => {
    const comments = [...Array(20).fill(by(member, { body: "x".repeat(60_000) })), by(member, { body: "last" })]
    const [{ text }] = reviewFeedback(threadOf(comments), [member], { bots: [], handled: [] })
    expect(text.length).toBeLessThan(20_000)
    expect(text).toMatch(/last$/)
  })
})

describe("failed jobs", () => {
  const at = "2026-01-02T03:04:05.6789012Z "

  test.each([
    [`\uFEFF${at}##[group]Run tests\r\n${at}\u001b[31;1m  [bad]\u001b[0m\r\n`, "Run tests\n  [bad]"],
    [`${at}##[error]exit 1\n${at}Post job cleanup.\n${at}git config`, "##[error]exit 1"],
    [`section_start:1:script\r\u001b[0KRunning\n${at}01O boom\nsection_end:2:script\r\u001b[0K`, "Running\nboom"],
    ["10%\r50%\r100%\nbell\u0007\u202e", "100%\nbell"],
    [`${"early\n".repeat(5000)}${"y".repeat(95)}\nend`, `${"y".repeat(95)}\nend`],
  ])("the tail of log %#", (log, tail) => expect(logTail(log, 100)).toBe(tail))

  test.each([
    [`${at}##[error]The runner has received a shutdown signal. This can happen when…`, 0],
    ["##[error]The hosted runner: GitHub Actions 3 lost communication with the server.", 0],
    ["##[error]The job was not started because recent account payments have failed", 0],
    [`${at}expected "The runner has received a shutdown signal"\n${at}##[error]exit 1`, 1],
    ["", 1],
  ])("only a runner's own error line excuses a job: %#", (log, count) =>
    expect(ciFeedback("h", [{ run: "1", name: "a", log }])).toHaveLength(count),
  )

  test("a run is handled once for each head, whatever the other runs do", () => {
    const [a, b, c] = ["1", "ci/a, b", "3"].map((run) => ({ run, name: "job", log: "" }))
    const handled = ciFeedback("h1", [a, b]).map(({ evidence }) => evidence)
    expect(unhandledJobs("h1", [b, c], handled)).toEqual([c])
    expect(unhandledJobs("h2", [b], handled)).toEqual([b])
  })

  test("a large matrix is bounded, and names the jobs that it leaves out", () => {
    const jobs = Array.from({ length: 40 }, (_, i) => ({
      run: "1",
      name: `job${i}`,
      log: "some output\n".repeat(9999),
    }))
    const [{ text }] = ciFeedback("h", jobs)
    expect(text.length).toBeLessThan(26_000)
    expect(text).toMatch(/job39$/)
  })

  const run = (conclusion: string | undefined, day: number | undefined, event = "push") => ({
    name: "test",
    conclusion,
    startedAt: day && `2026-01-0${day}T00:00:00Z`,
    checkSuite: { workflowRun: { event } },
  })

  test.each([
    ["a retry passed", [run("SUCCESS", 2), run("FAILURE", 1)], "sucesso"],
    ["a retry failed", [run("FAILURE", 2), run("SUCCESS", 1)], "falhou"],
    ["a retry is queued", [run(undefined, undefined), run("FAILURE", 1)], "rodando"],
    ["a duplicate was cancelled before it started", [run("SUCCESS", 1), run("CANCELLED", undefined)], "sucesso"],
    ["a retry went stale", [run("STALE", 2), run("FAILURE", 1)], "pendente"],
    ["only another event's run passed", [run("FAILURE", 1), run("SUCCESS", 2, "pull_request")], "falhou"],
  ])("GitHub's checks when %s", (_, checks, pipeline) => expect(pipelineOf(withoutSuperseded(checks))).toBe(pipeline))
})

test.each([
  [{ pipeline: "sucesso" }, ["sem_aprovacao"]],
  [{ pipeline: "sem" }, ["sem_aprovacao"]],
  [{ pipeline: "rodando" }, []],
  [{ pipeline: "falhou" }, ["pipeline_falhou"]],
  [{ pipeline: "sucesso", state: "draft" }, []],
  [{ pipeline: "sucesso", conflict: true }, ["conflito"]],
  [{ pipeline: "sucesso", changesRequested: true }, ["mudancas_pedidas"]],
  [{ state: "pronta", approval: "nao_exigida", changesRequested: true }, ["mudancas_pedidas"]],
])("an unapproved MR with %j needs a person for %j", (facts, reasons) => {
  const link = { url: "https://github.com/a/b/pull/1", path: "a/b", number: 1, error: null }
  const mr = { ...unknownFacts, ...link, state: "aberta", approval: "pendente", ...facts }
  const story = { key: "shop/1", status: "done", mergeRequests: [mr], branches: [] }
  expect(urgentDeliveryConditions(story, []).map(({ reason }) => reason)).toEqual(reasons)
})

describe("remotes", () => {
  test.each([
    ["ssh://git@ssh.github.com:443/a/b.git", "github.com", "ssh.github.com"],
    ["git@altssh.gitlab.com:a/b", "gitlab.com", "altssh.gitlab.com"],
    ["git@Work:a/b.git", "work", "Work"],
    ["https://www.github.com/a/b", "github.com", undefined],
  ])("%s", (url, host, sshHost) => {
    expect([forgeProjectOf(url, () => "gh")?.host, sshHostOf(url)]).toEqual([host, sshHost])
  })

  test.each([
    ["", "gh", "U"],
    ["remote.mine.gh-resolved base", "gh", "M"],
    ["remote.mine.gh-resolved base", "glab", "U"],
    ["remote.origin.gh-resolved github.com/c/d", "gh", "c/d"],
    ["remote.origin.glab-resolved base:c/d/e", "glab", "c/d/e"],
    ["remote.origin.glab-resolved head", "glab", "U"],
  ])("with %j, %s sends a fork's MR to %s", (config, tool, expected) => {
    const listing = "mine\tM (fetch)\norigin\tO (fetch)\nupstream\tU (fetch) [blob:none]"
    const [{ path, urls }] = mergeRequestDestinations(parseRemotes(config, listing), tool)
    expect(path ?? urls[0]).toBe(expected)
  })
})
