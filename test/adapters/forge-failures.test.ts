import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import * as TestContext from "effect/TestContext"
import { describe, expect, it } from "vitest"
import type { Forge } from "../../src/adapters/forge/forge.ts"
import type { MergeRequestRef } from "../../src/domain/deliveries/merge-request.ts"
import type { FailureClass, FailureCode } from "../../src/domain/sources/source-failure.ts"
import type { Variables } from "../../src/system/settings.ts"
import { refOf, startAdapter, withEachClient } from "../support/forge/adapter.ts"
import { type Fault, RETRY_AFTER_SECONDS, storedToken } from "../support/forge/index.ts"

const github = refOf("https://ghe.test/acme/shop/pull/1")
const gitlab = refOf("https://gitlab.test/acme/shop/-/merge_requests/1")

/** On a clock that stands at zero, so that a time to retry is also the length of the wait. */
const observing = (ref: MergeRequestRef) => (forge: Forge) =>
  Effect.provide(forge.observe({ tool: ref.tool, host: ref.host, refs: [ref] }), TestContext.TestContext)

const resetAt = new Date(1_800_000)

const faults: ReadonlyArray<readonly [Fault, FailureClass, FailureCode]> = [
  ["unauthorized", "autenticacao", "autenticacao"],
  ["forbidden", "proibido", "falha_comando"],
  ["server-error", "indisponivel", "falha_comando"],
  ["html-as-json", "indisponivel", "falha_comando"],
  ["disconnect", "indisponivel", "falha_comando"],
  ["unknown-field", "indisponivel", "falha_comando"],
  ["html", "indisponivel", "resposta_invalida"],
]

const limits: ReadonlyArray<readonly [Fault, MergeRequestRef, number]> = [
  ["rate-limit", github, resetAt.getTime()],
  ["rate-limit-403", github, resetAt.getTime()],
  ["rate-limit-graphql", github, resetAt.getTime()],
  ["rate-limit-secondary", github, RETRY_AFTER_SECONDS * 1000],
  ["rate-limit-unannounced", github, 60_000],
  ["rate-limit", gitlab, resetAt.getTime()],
  ["rate-limit-429", gitlab, RETRY_AFTER_SECONDS * 1000],
  ["rate-limit-endpoint", gitlab, 60_000],
]

it("reports a missing client", async () => {
  const { failureOf } = await startAdapter("stand-in")
  expect(await failureOf(observing(github), { ORQ_GH_BIN: "/nonexistent/gh" })).toMatchObject({
    class: "ferramenta_ausente",
  })
})

withEachClient((clients) => {
  describe.each([github, gitlab])("$tool", (ref) => {
    it.each(faults)("classifies %s as %s, %s", async (fault, kind, code) => {
      const { server, failureOf } = await startAdapter(clients)
      server.fail(ref.host, fault)
      const cause = await failureOf(observing(ref))
      expect([cause.class, cause.code, cause.retryAt]).toEqual([kind, code, undefined])
      expect(server.requests).toHaveLength(1)
    })

    it("takes having no login for an authentication failure", async () => {
      const { server, failureOf } = await startAdapter(clients)
      server.logOut()
      expect(await failureOf(observing(ref))).toMatchObject({ class: "autenticacao" })
      expect(server.requests).toEqual([])
    })

    it("gives up on a server that never answers", async () => {
      const { server, failureOf } = await startAdapter(clients)
      server.fail(ref.host, "hang")
      const waiting = (forge: Forge) =>
        Effect.gen(function* () {
          const call = yield* Effect.fork(forge.get(ref))
          yield* Effect.promise(() => expect.poll(() => server.requests).toHaveLength(1))
          yield* TestClock.adjust("30 seconds")
          return yield* Fiber.join(call)
        }).pipe(Effect.provide(TestContext.TestContext))
      expect(await failureOf(waiting)).toMatchObject({ class: "indisponivel", code: "tempo_esgotado" })
    })
  })

  it.each(limits.map(([fault, ref, retryAt]) => ({ fault, ref, retryAt })))(
    "waits out $fault from $ref.tool",
    async ({ fault, ref, retryAt }) => {
      const { server, failureOf } = await startAdapter(clients)
      server.fail(ref.host, fault, { resetAt })
      expect(await failureOf(observing(ref))).toMatchObject({ class: "limite_de_taxa", retryAt })
    },
  )

  describe("the environment's token", () => {
    const token = "from-environment"
    const tokens = { GH_TOKEN: token, GH_ENTERPRISE_TOKEN: token, GITLAB_TOKEN: token, OAUTH_TOKEN: token }
    const routes: ReadonlyArray<readonly [string, Variables, string]> = [
      ["https://github.com/acme/shop/pull/1", {}, token],
      [github.url, {}, storedToken(github.host)],
      [github.url, { GH_HOST: "ghe.test" }, token],
      ["https://ghe.test:8443/acme/shop/pull/1", { ORQ_FORJAS: "ghe.test:8443" }, token],
      [gitlab.url, { GITLAB_HOST: "other-gitlab.test", NO_PROMPT: "1" }, storedToken(gitlab.host)],
      [gitlab.url, { GITLAB_HOST: "https://gitlab.test" }, token],
      [gitlab.url, { GITLAB_API_HOST: "other-gitlab.test" }, storedToken(gitlab.host)],
      [gitlab.url, { ORQ_FORJAS: "ghe.test, GitLab.test" }, token],
      [
        "https://gitlab.test:8443/acme/shop/-/merge_requests/1",
        { ORQ_FORJAS: "gitlab.test" },
        storedToken("gitlab.test:8443"),
      ],
    ]

    it.each(routes)("for %s with %j, the request carries %s", async (url, env, expected) => {
      const { server, run } = await startAdapter(clients)
      const ref = refOf(server.put(url).url)
      expect((await run((forge) => forge.get(ref), { ...tokens, ...env })).webUrl).toBe(url)
      expect(server.requests).toMatchObject([{ host: ref.host, token: expected }])
    })

    it("is named as the way out when a host that does not get it has no login", async () => {
      const { server, failureOf } = await startAdapter(clients)
      server.logOut()
      expect(await failureOf(observing(gitlab), tokens)).toMatchObject({
        class: "autenticacao",
        message: expect.stringContaining("ORQ_FORJAS"),
      })
      expect(server.requests).toEqual([])
    })
  })
})
