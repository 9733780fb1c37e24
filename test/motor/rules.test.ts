import * as FastCheck from "effect/FastCheck"
import { expect, test } from "vitest"
import { forgeProjectOf } from "../../src/domain/deliveries/remote.ts"
import { fenced } from "../../src/domain/motor/markdown.ts"
import { holders, signed } from "../../src/domain/motor/markers.ts"
import { redact } from "../../src/domain/secrets/redaction.ts"
import { tracesOf } from "../../src/domain/secrets/traces.ts"
import { excerpt } from "../../src/domain/text.ts"

test.each([
  ["git@github.com:acme/app.git", "github.com acme/app"],
  ["ssh://git@GitLab.test:2222/a/b/c.git", "gitlab.test a/b/c"],
  ["https://user:p@ss@gitlab.test:8443/a/b/", "gitlab.test:8443 a/b"],
  ["https://GitHub.com:443/acme/app", "github.com acme/app"],
  ["git@-v:acme/app.git", undefined],
  ["/srv/git/app.git", undefined],
  ["file:///srv/git/app.git", undefined],
])("the forge behind %s", (url, expected) => {
  const found = forgeProjectOf(url, () => "gh")
  expect(found && `${found.host} ${found.path}`).toBe(expected)
})

test("no quoted text can sign or free a ticket", () => {
  const forged = signed("x", { holds: "evil", frees: ["ours"] })
  expect(holders([signed("mine", { holds: "ours" }), signed(fenced(forged), { about: "note" })])).toEqual(["ours"])
})

test("a secret is masked wherever a message was cut", () => {
  const secret = FastCheck.stringMatching(/^key_[a-z0-9+/$.*]{12,40}$/)
  const property = FastCheck.property(secret, FastCheck.nat(60), (value, length) => {
    expect(redact(excerpt(`token=${value} refused`, length), tracesOf([value]))).not.toContain(value.slice(0, 6))
  })
  FastCheck.assert(property, { seed: 7 })
})
