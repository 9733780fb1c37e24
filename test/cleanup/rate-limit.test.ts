import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { openRequestsAt } from "../../src/controllers/cleanup/deliveries.ts"
import { forgeProjectFor } from "../../src/controllers/projects/forge.ts"
import { servicesFor } from "../support/in-process.ts"
import { story } from "./world.ts"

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
