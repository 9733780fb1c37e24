import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { Forge } from "../../src/adapters/forge/forge.ts"
import { findDelivery } from "../../src/controllers/projects/propose.ts"
import { failure } from "../../src/domain/sources/source-failure.ts"

test.each([
  ["glab", { entrega: "pr" }],
  ["gh", { entrega: "pr", forja: "github" }],
  ["neither", { entrega: "branch" }],
])("a host with no forge's name, whose project %s knows", (knownBy, expected) => {
  const project = { tool: "glab", host: "code.test", path: "acme/loja" }
  const forge = {
    locate: () => Effect.succeed(project),
    resolveProject: ({ tool = "glab" }) =>
      tool === knownBy ? Effect.succeed(project) : Effect.fail(failure("autenticacao", "no login")),
  } as unknown as Forge
  const found = findDelivery({ repo: "/loja", remote: "origin", base: "main" })
  expect(Effect.runSync(Effect.provideService(found, Forge, forge))).toEqual(expected)
})
