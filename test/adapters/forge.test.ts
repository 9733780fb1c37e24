import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { batchesOf } from "../../src/adapters/forge/batches.ts"
import type { Forge } from "../../src/adapters/forge/forge.ts"
import type { ObservedMergeRequest } from "../../src/domain/deliveries/merge-request.ts"
import { refOf, startAdapter, withEachClient } from "../support/forge/adapter.ts"
import type { Facts } from "../support/forge/index.ts"

const pull = (number: number, path = "acme/shop"): string => `https://github.com/${path}/pull/${number}`
const merge = (number: number, path = "acme/team/shop"): string =>
  `https://gitlab.test/${path}/-/merge_requests/${number}`

const observing = (urls: ReadonlyArray<string>) => (forge: Forge) =>
  Effect.map(Effect.forEach(batchesOf(urls.map(refOf)), forge.observe), (answers) =>
    Object.fromEntries(
      answers.flatMap((answer) => [...answer].map(([url, reading]) => [url, Either.merge(reading)] as const)),
    ),
  )

const cases: ReadonlyArray<readonly [Partial<Facts>, Partial<ObservedMergeRequest>]> = [
  [{}, { state: "aberta", pipeline: "sem", approval: "nao_exigida", conflict: false }],
  [{ draft: true, ready: true }, { state: "draft" }],
  [
    { ready: true, pipeline: "sucesso", approval: "aprovada" },
    { state: "pronta", pipeline: "sucesso", approval: "aprovada" },
  ],
  [
    { pipeline: "falhou", approval: "pendente" },
    { state: "aberta", pipeline: "falhou", approval: "pendente" },
  ],
  [{ pipeline: "rodando" }, { pipeline: "rodando" }],
  [{ pipeline: "pendente" }, { pipeline: "pendente" }],
  [{ conflict: true }, { state: "aberta", conflict: true }],
  [{ state: "locked" }, { state: "aberta" }],
  [{ state: "merged" }, { state: "mesclada" }],
  [{ state: "closed", draft: true }, { state: "fechada" }],
  [
    { title: 'Ação "já" 🚀', head: "a".repeat(40), sourceBranch: "us/1", targetBranch: "develop" },
    { title: 'Ação "já" 🚀', head: "a".repeat(40), sourceBranch: "us/1", targetBranch: "develop" },
  ],
]

describe("batches", () => {
  it("hold each MR once and never mix hosts or tools", () => {
    const others = ["https://ghe.test/acme/shop/pull/1", "https://github.com/acme/shop/-/merge_requests/1"]
    const batches = batchesOf([pull(1), merge(1), ...others, pull(2, "acme/api"), pull(1)].map(refOf))
    expect(batches.map(({ tool, host, refs }) => [tool, host, refs.map(({ url }) => url)])).toEqual([
      ["gh", "github.com", [pull(1), pull(2, "acme/api")]],
      ["glab", "gitlab.test", [merge(1)]],
      ["gh", "ghe.test", [others[0]]],
      ["glab", "github.com", [others[1]]],
    ])
  })

  it("number at most 10 for 200 MRs, however these are spread over 4 projects", () => {
    for (let small = 1; small <= 66; small++) {
      const refs = Array.from({ length: 200 }, (_, i) => {
        const project = i < 3 * small ? i % 3 : 3
        return refOf(`https://host${small % 2 === 0 ? project : 0}.test/g/p${project}/-/merge_requests/${i + 1}`)
      })
      const batches = batchesOf(refs)
      expect(batches.length).toBeLessThanOrEqual(10)
      expect(batches.flatMap((batch) => batch.refs)).toHaveLength(200)
    }
  })

  it("share 10 calls with their rechecks, and each gets its turn", () => {
    const refs = Array.from({ length: 200 }, (_, i) => refOf(merge(i + 1, `acme/p${i % 30}`)))
    const passes = Array.from({ length: 10 }, (_, pass) => batchesOf(refs, pass).map(({ rechecks }) => rechecks))
    for (const shares of passes) expect(shares.reduce((calls, rechecks) => calls + 1 + rechecks, 0)).toBe(10)
    expect(passes[0]).toContain(0)
    for (const i of passes[0].keys()) expect(passes.some((shares) => shares[i] > 0)).toBe(true)
  })
})

withEachClient((clients) => {
  it("spends at most 10 calls on 200 unchecked GitLab MRs of many projects", async () => {
    const { server, run } = await startAdapter(clients)
    const urls = Array.from(
      { length: 200 },
      (_, i) => server.put(merge(i + 1, `acme/p${i % 12}`), { unchecked: true }).url,
    )
    expect(await run(observing(urls))).toMatchObject(Object.fromEntries(urls.map((url) => [url, { webUrl: url }])))
    expect(server.calls()).toHaveLength(10)
  })

  it("asks an older GitLab again without the field that it lacks", async () => {
    const { server, run } = await startAdapter(clients)
    server.put(merge(1), { ready: true })
    const errors = [{ message: "Field 'reviewState' doesn't exist on type 'UserMergeRequestInteraction'" }]
    server.route((_, { body }) => (body.includes("reviewState") ? { status: 200, body: { errors } } : undefined))
    expect(await run(observing([merge(1)]))).toMatchObject({ [merge(1)]: { state: "pronta", changesRequested: false } })
  })

  it("has GitLab run the merge checks that nobody asked for, with one more call for their project", async () => {
    const { server, run } = await startAdapter(clients)
    const urls = [
      server.put(merge(1), { unchecked: true, ready: true }),
      server.put(merge(2), { unchecked: true, conflict: true }),
      server.put(merge(1, "acme/api"), { unchecked: true, state: "closed" }),
    ].map(({ url }) => url)

    // The batch's own readings stand, whatever becomes of the extra call.
    server.fail("gitlab.test", "disconnect", { method: "GET" })
    expect(await run(observing(urls))).toMatchObject({ [merge(1)]: { state: "aberta", conflict: null } })
    server.heal("gitlab.test")
    await run(observing(urls))
    expect(await run(observing(urls))).toMatchObject({
      [merge(1)]: { state: "pronta" },
      [merge(2)]: { conflict: true },
    })
    expect(server.calls()).toHaveLength(5)
  })

  describe.each([
    { forge: "GitHub", url: pull },
    { forge: "GitLab", url: merge },
  ])("$forge", ({ url }) => {
    const project = refOf(url(1))
    const request = { source: "us/loja-215", target: "main", title: "Export", body: "Details" }

    it("gives the state and health of every MR from one process", async () => {
      const { server, run } = await startAdapter(clients)
      const urls = cases.map(([facts], i) => server.put(url(i + 1), facts).url)
      expect(await run(observing(urls))).toMatchObject(
        Object.fromEntries(cases.map(([, expected], i) => [url(i + 1), { ...expected, webUrl: url(i + 1) }])),
      )
      expect(server.calls()).toHaveLength(1)
    })

    it("claims no conflict, and no lack of one, before the forge has checked", async () => {
      const { server, run } = await startAdapter(clients)
      server.put(url(1), { conflict: true, unchecked: true })
      expect(await run(observing([url(1)]))).toMatchObject({ [url(1)]: { state: "aberta", conflict: null } })
    })

    it("reads 200 MRs of 4 projects with at most 10 processes", async () => {
      const { server, run } = await startAdapter(clients)
      const all = Array.from({ length: 200 }, (_, i) => server.put(url(i + 1, `acme/p${i < 6 ? i % 3 : 3}`)))
      expect(await run(observing(all.map((mr) => mr.url)))).toMatchObject(
        Object.fromEntries(all.map((mr) => [mr.url, { head: mr.head }])),
      )
      expect(server.calls().length).toBeLessThanOrEqual(10)
    })

    it("fails a missing MR or project alone", async () => {
      const { server, run } = await startAdapter(clients)
      server.put(url(1))
      const missing = [url(2), url(2 ** 31), url(1, "acme/gone")]
      expect(await run(observing([...missing, url(1)]))).toMatchObject({
        ...Object.fromEntries(missing.map((gone) => [gone, { class: "nao_encontrado" }])),
        [url(1)]: { state: "aberta" },
      })
    })

    it("gets one MR in one call, as it is now", async () => {
      const { server, run, failureOf } = await startAdapter(clients)
      const { head } = server.put(url(1), { ready: true })
      expect(await run((forge) => forge.get(project))).toMatchObject({ state: "pronta", conflict: false, head })
      server.put(url(1), { state: "merged" })
      const merged = await run((forge) => forge.get(project))
      expect(merged).toMatchObject({ state: "mesclada", sourceBranch: "change-1", targetBranch: "main" })
      expect(await failureOf((forge) => forge.get(refOf(url(2))))).toMatchObject({ class: "nao_encontrado" })
      expect(server.requests).toHaveLength(3)
    })

    it("finds a branch's open MR, then its latest, and never a fork's", async () => {
      const { server, run } = await startAdapter(clients)
      const sourceBranch = "branch-1&state=closed#x"
      const find = () => run((forge) => forge.findByBranch(project, sourceBranch))
      server.put(url(8), { sourceBranch, fork: true })
      server.put(url(9))
      expect(await find()).toBeUndefined()
      server.put(url(1), { sourceBranch })
      server.put(url(2), { sourceBranch, state: "merged" })
      expect(await find()).toMatchObject({ ref: refOf(url(1)), observed: { state: "aberta" } })
      server.put(url(1), { state: "closed" })
      expect(await find()).toMatchObject({ ref: refOf(url(2)), observed: { state: "mesclada" } })
    })

    it("creates an MR with its text kept out of the arguments", async () => {
      const { server, run } = await startAdapter(clients)
      server.putProject(url(1))
      const text = { title: '[wip] --draft "$(id)" 🚀', body: "@notes.txt\n\n`:branch` {owner}" }
      const created = await run((forge) => forge.create(project, { ...request, ...text }))
      expect(created).toMatchObject({ ref: project, observed: { state: "aberta", title: text.title } })
      expect(server.get(url(1))).toMatchObject({ ...text, sourceBranch: request.source, targetBranch: "main" })
      expect(JSON.stringify(server.calls())).not.toMatch(/wip|notes/)
    })

    it("ends with one MR when an answer is lost or the creation is repeated", async () => {
      const { server, run } = await startAdapter(clients)
      server.putProject(url(1))
      server.fail(project.host, "lost-answer", { times: 1 })
      expect((await run((forge) => forge.create(project, request))).ref).toEqual(project)
      expect((await run((forge) => forge.create(project, request))).ref).toEqual(project)
      expect(server.list()).toHaveLength(1)
    })

    it("blames a refused creation on that MR alone, in the forge's words", async () => {
      const { server, failureOf } = await startAdapter(clients)
      server.putProject(url(1))
      expect(await failureOf((forge) => forge.create(project, { ...request, source: "main" }))).toMatchObject({
        class: "proibido",
        message: expect.stringMatching(/No commits between|same project\/branch/),
      })
    })
  })

  it("tells on GitHub what the token may not read from what does not exist", async () => {
    const { server, run } = await startAdapter(clients)
    server.put(pull(1), { ready: true, pipeline: "sucesso", checksHidden: true })
    server.putProject(pull(1, "acme/sso"), { forbidden: true })
    expect(await run(observing([pull(1), pull(1, "acme/sso")]))).toMatchObject({
      [pull(1)]: { state: "pronta", pipeline: null },
      [pull(1, "acme/sso")]: { class: "proibido", message: expect.stringContaining("SAML") },
    })
  })

  it.each([
    [8, 8],
    [50, 3],
  ])("stays within GitLab's query budget with %i MRs in %i projects", async (count, projects) => {
    const { server, run } = await startAdapter(clients)
    const urls = Array.from({ length: count }, (_, i) => server.put(merge(i + 1, `acme/p${i % projects}`)).url)
    expect(await run(observing(urls))).toMatchObject(Object.fromEntries(urls.map((url) => [url, { webUrl: url }])))
  })

  it("runs no GitLab quick action, and shortens text that a forge would refuse", async () => {
    const { server, run } = await startAdapter(clients)
    server.putProject(merge(1))
    const body = `/merge\r\n\r/close\nsee a/b\n${"x".repeat(100_000)}`
    const title = `two\nlines ${"y".repeat(300)}`
    await run((forge) => forge.create(refOf(merge(1)), { source: "us/1", target: "main", title, body }))
    const created = server.get(merge(1))
    expect(created?.state).toBe("open")
    expect(created?.body.slice(0, 27)).toBe("\\/merge\r\n\r\\/close\nsee a/b\nx")
    expect(created?.body.length).toBeLessThan(65_536)
    expect(created?.title).toMatch(/^two lines y{1,244}…$/)
  })
})
