import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Either from "effect/Either"
import * as FastCheck from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { holders, signed } from "../../src/domain/motor/markers.ts"
import { redact, tracesOf } from "../../src/domain/motor/redaction.ts"
import { forgeProjectOf } from "../../src/domain/motor/remote.ts"
import { fenced } from "../../src/domain/motor/texts.ts"
import { parseProjects } from "../../src/domain/projects/projects.ts"
import { excerpt } from "../../src/domain/text.ts"
import { violations } from "../support/json-schema.ts"
import { root } from "../support/orq.ts"

describe("projetos.yaml", () => {
  const example = readFileSync(join(root, "examples/projetos.yaml"), "utf8")
  const read = (text: string) => parseProjects("projetos.yaml", text, (path) => path)

  test("the example fits the published schema, and reads the same with Windows line ends", () => {
    expect(violations("projetos", parse(example))).toEqual([])
    const projects = Either.getOrThrow(read(example))
    expect(projects.get("dev")).toMatchObject({ base: "main", remote: "origin", agent: { argv: { 3: "10" } } })
    expect(Either.getOrThrow(read(example.replaceAll("\n", "\r\n")))).toEqual(projects)
  })

  test("a program gets its words as they were typed", () => {
    const projects = Either.getOrThrow(read(example.replace("[npm, ci]", "[run, True, false, 007, 1.10, 5]")))
    expect(projects.get("loja")?.prepare).toEqual(["run", "True", "false", "007", "1.10", "5"])
  })

  test.each([
    ["tracker: nenhum", "traker: nenhum", /:8: .*chave desconhecida/],
    ["entrega: branch", "entrega: merge", /:9: .*branch.*pr/],
    ["[npm, ci]", "npm ci", /:10: .*lista/],
    ["[npm, ci]", "[]", /:10: /],
    ["base: main", "base: --upload-pack=x", /:7: .*branch válido/],
    ["base: main", "base: orq/loja-1", /:7: .*o motor cria/],
    ["limite: 45m", "limite: logo", /:12: .*duração/],
    ["argv: [./agente.sh], ", "", /:12: .*exige argv/],
    ["  dev:", "  LOJA:", /:15: .*mais de uma vez/],
    ["op://dev/linear/key", "lin_api_pasted", /:25: [^_]*_API_KEY: esperava uma referência op:\/\/cofre\/item\/campo$/],
  ])("%s written as %s is refused by line", (before, after, message) => {
    expect(Either.getOrThrow(Either.flip(read(example.replace(before, after))))).toMatchObject({
      code: "projetos_invalido",
      message: expect.stringMatching(message),
    })
  })
})

test.each([
  ["git@github.com:acme/app.git", "github.com acme/app"],
  ["ssh://git@GitLab.test:2222/a/b/c.git", "gitlab.test a/b/c"],
  ["https://user:p@ss@gitlab.test:8443/a/b/", "gitlab.test:8443 a/b"],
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
