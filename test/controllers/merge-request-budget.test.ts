import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { mergeRequestObserver } from "../../src/controllers/merge-request-observer.ts"
import { defaultPace } from "../../src/controllers/pace.ts"
import { runOnce } from "../../src/reconcile/attempt.ts"
import { Conditions } from "../../src/store/attention/conditions.ts"
import { startForge } from "../support/forge/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { started, withWave } from "../support/orq.ts"

test("a pass makes at most ten calls to a host, and the next starts with the MRs that it left out", async () => {
  const forge = await started(startForge())
  const orq = await withWave("1", "", forge.env)
  for (let i = 0; i < 66; i++) {
    const { url } = forge.put(`https://gitlab.test/acme/p${i}/-/merge_requests/1`, { unchecked: true })
    orq.sql(
      "INSERT INTO mr (projeto, ref, url, projeto_path, iid, iac, adicionada_em) VALUES ('loja', 1, ?, ?, 1, 0, ?)",
      url,
      `acme/p${i}`,
      "2026-01-01T00:00:00Z",
    )
  }
  const pass = Effect.gen(function* () {
    yield* runOnce(yield* mergeRequestObserver(defaultPace), yield* Conditions)
    return [forge.calls().length, orq.sql("SELECT 1 FROM mr WHERE estado IS NULL").length]
  }).pipe(Effect.provide(servicesFor(orq.env)))

  expect(await Effect.runPromise(pass)).toEqual([10, 12])
  orq.sql("UPDATE cache SET consultado_em = '2020-01-01T00:00:00Z'")
  expect(await Effect.runPromise(pass)).toEqual([20, 0])
})
