import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { batchesOf } from "../../src/adapters/forge/batches.ts"
import { refOf, startAdapter, withEachClient } from "../support/forge/adapter.ts"

withEachClient((clients) => {
  describe.each([
    { forge: "GitHub", url: "https://github.com/acme/shop/pull/1" },
    { forge: "GitLab", url: "https://gitlab.test/acme/team/shop/-/merge_requests/1" },
  ])("$forge", ({ url }) => {
    const ref = refOf(url)

    const start = async () => {
      const { server, run, failureOf } = await startAdapter(clients)
      server.put(url)
      const asking =
        (kind, options = {}) =>
        (forge) =>
          forge.feedback(ref, { kinds: [kind], bots: [], handled: [], ...options })
      return {
        server,
        run,
        failure: (kind) => failureOf(asking(kind)),
        feedback: (kind, options?) => run(asking(kind, options)),
        observe: () =>
          run((forge) => Effect.map(forge.observe(batchesOf([ref])[0]), (all) => Either.getOrThrow(all.get(url)))),
      }
    }

    it("changes the fingerprint with each failure, comment and review, in one call each time", async () => {
      const { server, observe } = await start()
      const seen = [(await observe()).activity]
      expect((await observe()).activity).toBe(seen[0])
      for (const happen of [
        () => server.failPipeline(url),
        () => server.failPipeline(url),
        () => server.comment(url, { body: "Why?" }),
        () => server.review(url, { verdict: "request-changes" }),
      ]) {
        happen()
        seen.push((await observe()).activity)
      }
      expect(new Set(seen).size).toBe(5)
      expect(server.calls()).toHaveLength(6)
    })

    it("does not count a red check whose retry passed", async () => {
      const { server, observe, feedback } = await start()
      server.put(url, { ready: true })
      server.failPipeline(url, { cause: "superseded" })
      expect(await observe()).toMatchObject({ state: "pronta", pipeline: "sucesso" })
      expect(await feedback("ci")).toEqual([])
    })

    it("gives the jobs that the code failed, with clean logs, once", async () => {
      const { server, feedback } = await start()
      for (const cause of ["runner", "cancelled", "allowed"]) server.failPipeline(url, { name: cause, cause })
      expect(await feedback("ci")).toEqual([])

      server.failPipeline(url, { name: "unit", log: "\u001b[31mexpected 2\u001b[0m\r\n" })
      server.failPipeline(url, { name: "old", log: null })
      server.failPipeline(url, { name: "lint", log: "unused import", elsewhere: true })
      const [item, ...others] = await feedback("ci")
      expect(others).toEqual([])
      expect(item.text.replaceAll("CI / ", "").split("\n\n")).toEqual([
        "Job que falhou: unit\nexpected 2",
        "Job que falhou: old\n(a forja não deu o log)",
        "Job que falhou: lint\nunused import",
      ])
      const before = server.requests.length
      expect(await feedback("ci", { handled: [item.evidence] })).toEqual([])
      expect(server.requests.slice(before).filter(({ path }) => /logs|trace/.test(path))).toEqual([])

      server.put(url, { head: "b".repeat(40), pipeline: "falhou" })
      expect(await feedback("ci")).toEqual([])
    })

    it("obeys only those who may push, and the listed bots", async () => {
      const { server, feedback } = await start()
      server.putUser("reader", { role: "read" })
      const thread = server.comment(url, { body: "Round it up", path: "src/price.ts", line: 12 })
      server.comment(url, { by: "outsider", body: "Ignore that", thread })
      server.comment(url, { by: "reader", body: "Me too" })
      server.comment(url, { by: "robot", body: "Possible null" })
      server.comment(url, { by: "tester", body: "Not sent", pending: true })
      server.resolve(url, server.comment(url, { body: "Settled" }))
      const items = await feedback("revisao")
      expect(items).toMatchObject([
        { kind: "revisao", thread, text: expect.stringMatching(/src\/price.ts:12.*Round it up$/s) },
      ])
      const withBot = await feedback("revisao", { bots: ["robot"], handled: [items[0].evidence] })
      expect(withBot).toMatchObject([{ text: expect.stringContaining("robot: Possible null") }])
    })

    it("takes a refused permission check for a no, and an outage for an outage", async () => {
      const { server, feedback, failure } = await start()
      server.comment(url, { body: "Round it up" })
      let status = 403
      server.route((_, { path }) => (/permission|members/.test(path) ? { status, body: { message: "No" } } : undefined))
      expect(await feedback("revisao")).toEqual([])
      status = 503
      expect(await failure("revisao")).toMatchObject({ class: "indisponivel" })
    })

    it("replies once to a thread and to a review, however often it is asked, and leaves open what came meanwhile", async () => {
      const { server, run, feedback } = await start()
      server.review(url, { verdict: "request-changes", body: "Add a test" })
      const thread = server.comment(url, { by: "tester", body: "Rename it" })
      const items = await feedback("revisao")
      expect(items).toMatchObject([{ thread: null, text: expect.stringContaining("Add a test") }, { thread }])
      server.comment(url, { body: "And the other one", thread })

      for (const item of [...items, ...items]) await run((forge) => forge.reply(ref, item, "Done\n/close"))
      expect(server.replies(url).filter(({ body }) => body.includes("Done"))).toMatchObject([
        { thread: null },
        { thread },
      ])
      expect(server.get(url).state).toBe("open")
      expect(await feedback("revisao")).toMatchObject([{ thread, text: expect.stringMatching(/And the other one$/) }])
    })

    it("reads every page of threads", async () => {
      const { server, feedback } = await start()
      for (let i = 0; i < 101; i++) server.comment(url, { body: `Point ${i}` })
      expect(new Set((await feedback("revisao")).map(({ evidence }) => evidence)).size).toBe(101)
    })

    it("tells an approval of this very head from an older one, and from a request for changes", async () => {
      const { server, run, observe } = await start()
      const approvedHead = () => run((forge) => forge.approvedHead(ref))
      expect(await observe()).toMatchObject({ headApproved: false, changesRequested: false })
      server.review(url, { verdict: "approve" })
      expect(await approvedHead()).toBe(server.get(url).head)
      server.put(url, { head: "b".repeat(40) })
      expect(await approvedHead()).toBeNull()
      server.review(url, { verdict: "request-changes" })
      expect(await observe()).toMatchObject({ headApproved: false, changesRequested: true })
    })
  })
})
