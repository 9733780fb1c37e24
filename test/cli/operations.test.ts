import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { answerQuestion, resolve } from "../../src/operations/answer-question.ts"
import { cancel } from "../../src/operations/cancel-story.ts"
import { sendMessage } from "../../src/operations/messages.ts"
import { Environment } from "../../src/system/settings.ts"
import { servicesFor } from "../support/in-process.ts"
import { withWave } from "../support/orq.ts"

test("an operation masks secrets by itself, for callers other than the command line", async () => {
  const secret = "k3J9x-Qw81mZp0vTt5Lr"
  const orq = await withWave("215,216", "", { LOJA_API_TOKEN: secret })
  await orq.json("pend add 215 --tipo duvida qual?")
  const operations = Effect.all([
    answerQuestion({ story: { project: "loja", ref: 215 }, number: 1 }, { text: `talvez ${secret}`, by: "ana" }),
    resolve({ story: { project: "loja", ref: 215 }, number: 1 }, `use ${secret}`),
    sendMessage(1, `olhe ${secret}`, "ana"),
    cancel({ project: "loja", ref: 216 }, `vazou ${secret}`),
  ])
  await Effect.runPromise(
    operations.pipe(Effect.provide(servicesFor(orq.env)), Effect.provideService(Environment, orq.env)),
  )

  const { stdout } = await orq.run("diario")
  expect(stdout).toMatch(/"talvez .+"/)
  expect(stdout).toMatch(/"use .+"/)
  expect(stdout).toMatch(/"olhe .+"/)
  expect(stdout).toMatch(/"vazou .+"/)
  expect(stdout).not.toContain(secret)
})
