import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { openRequestsAt } from "../../src/controllers/cleanup/open-requests.ts"
import { forgeProjectFor } from "../../src/controllers/projects/forge.ts"
import { servicesFor } from "../support/in-process.ts"
import { clean, story } from "./world.ts"

async function rateLimited() {
  const { orq, forge, repo, checkout } = await story()
  repo.git("remote", "set-url", "origin", "https://github.com/loja/app")
  forge.fail("github.com", "rate-limit")
  const failureOf = (call) => Effect.runPromise(call.pipe(Effect.flip, Effect.provide(servicesFor(orq.env))))
  return { forge, checkout, failureOf }
}

describe("a forge that limits our calls while a remote is being identified", () => {
  test("is not taken for a plain git server, on which a branch has no MRs to lose", async () => {
    const { checkout, failureOf } = await rateLimited()

    const failure = await failureOf(openRequestsAt({ trigger: "daemon", deliveries: [] }, checkout))

    expect(failure.class).toBe("limite_de_taxa")
  })

  test("is not asked again by the next process", async () => {
    const { forge, checkout, failureOf } = await rateLimited()
    const asking = forgeProjectFor({ repo: checkout.repo, remote: "origin", tracker: "nenhum" }, {})
    await failureOf(asking)
    const calls = forge.requests.length

    expect((await failureOf(asking)).class).toBe("limite_de_taxa")
    expect(calls).toBeGreaterThan(0)
    expect(forge.requests).toHaveLength(calls)
  })
})

describe("the remote branch of a story with no MR", () => {
  const noClient = { ORQ_GH_BIN: "/nowhere/gh", ORQ_GLAB_BIN: "/nowhere/glab" }
  test.each([
    ["a forge that refuses the login", "github.com", "unauthorized", {}, "autenticacao"],
    ["a company's forge that is down", "gitlab.test", "disconnect", {}, "indisponivel"],
    ["a forge with no client here", "github.com", undefined, noClient, "unknown"],
    ["another host, with no login to it", "git.example.test", undefined, {}, "unknown"],
    [
      "another host, listed as a forge",
      "git.example.test",
      undefined,
      { ORQ_FORJAS: "git.example.test" },
      "autenticacao",
    ],
    ["another host, with no client here", "git.example.test", undefined, noClient, []],
  ])("on %s", async (_, host, fault, env, answer) => {
    const { orq, forge, repo, checkout } = await story({ env })
    repo.git("remote", "set-url", "origin", `https://${host}/loja/app`)
    if (fault) forge.fail(host, fault)
    const asking = openRequestsAt({ trigger: "daemon", deliveries: [] }, checkout).pipe(
      Effect.catchAll((failure) => Effect.succeed(failure.class)),
    )
    expect(await Effect.runPromise(Effect.provide(asking, servicesFor(orq.env)))).toEqual(answer)
  })

  test("waits for the login, and is left for good with no client", async () => {
    const { orq, forge, repo, left } = await story({ merge: false })
    repo.git("remote", "set-url", "origin", "https://github.com/loja/app")
    repo.git("config", `url.${repo.origin.path}.insteadOf`, "https://github.com/loja/app")
    orq.sql("DELETE FROM mr")
    await orq.json("us cancelar 1")
    forge.fail("github.com", "unauthorized")
    await clean(orq, "1 --descartar")
    expect(left()).toEqual(["branch_remota", "pasta_trabalho"])
    const { report } = await clean(orq.with(noClient), "1 --descartar")
    expect([report.completa, left()]).toEqual([true, ["branch_remota"]])
  })
})
