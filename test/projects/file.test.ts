import { readFileSync } from "node:fs"
import { join } from "node:path"
import * as Duration from "effect/Duration"
import * as Either from "effect/Either"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { parseProjects } from "../../src/domain/projects/projects.ts"
import { branchFrom, storyOfBranch } from "../../src/domain/projects/templates.ts"
import { violations } from "../support/json-schema.ts"
import { root } from "../support/orq.ts"

describe("projetos.yaml", () => {
  const example = readFileSync(join(root, "examples/projetos.yaml"), "utf8")
  const read = (text: string) => parseProjects("projetos.yaml", text, (path) => path)

  test("the example fits the published schema, and reads the same with Windows line ends", () => {
    expect(violations("projetos", parse(example))).toEqual([])
    const projects = Either.getOrThrow(read(example))
    expect(projects.get("dev")).toMatchObject({
      declaredBase: undefined,
      remote: "origin",
      agent: { argv: { 3: "10" } },
    })
    expect(Either.getOrThrow(read(example.replaceAll("\n", "\r\n")))).toEqual(projects)
  })

  test("a comment needs no space after its # where the value is no free text", () => {
    const lines = ["repo: /app", "agente:", "  tipo: codex", "  limite: 45m", "segredos:", "  KEY: op://dev/linear/key"]
    const file = (end: string, more: string[] = []) =>
      `versao: 1\nprojetos:\n  loja:\n${[...lines, ...more].map((line) => `    ${line}${end}\n`).join("")}`
    expect(Either.getOrThrow(read(file(" #x")))).toEqual(Either.getOrThrow(read(file(""))))
    expect(Either.isLeft(read(file("", ["titulo: Cor #fff {titulo}"])))).toBe(true)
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
    ["limite: 45m", "limite: 45", /:12: .*duração.*como 45m/],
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

describe("the optional keys", () => {
  const entry = (slug: string, line: string) => `  ${slug}:\n    repo: app\n    agente: { tipo: codex }\n    ${line}\n`
  const read = (...entries: Array<string>) =>
    parseProjects("projetos.yaml", `versao: 1\nprojetos:\n${entries.join("")}`, (path) => `/config/${path}`)
  const project = (line: string) => Either.getOrThrow(read(entry("loja", line))).get("loja")

  test("have defaults", () => {
    expect(project("")).toMatchObject({
      rounds: 3,
      parallel: 1,
      reactTo: [],
      bots: [],
      budget: {},
      branchTemplate: "orq/{projeto}-{ref}",
      mergeRequest: { draft: false, labels: [], reviewers: [] },
      allowed: [],
      reviewer: undefined,
    })
  })

  test.each([
    ["rodadas: '2'", { rounds: 2 }],
    ["orcamento: { us: 2.50, dia: '40,5' }", { budget: { story: 2.5, day: 40.5 } }],
    ["bots: ['@coderabbitai[bot]']", { bots: ["coderabbitai[bot]"] }],
    ["mr: { rascunho: TRUE }", { mergeRequest: { draft: true } }],
    ["instrucoes: regras.md", { instructionsFile: "/config/regras.md" }],
    ["mr: { rotulos: [2027], revisores: ['@ana'] }", { mergeRequest: { labels: ["2027"], reviewers: ["ana"] } }],
    ["revisor: { tipo: claude, limite: 10m }", { reviewer: { kind: "claude", argv: [], limit: Duration.minutes(10) } }],
  ])("%s is read", (line, fields) => {
    expect(project(line)).toMatchObject(fields)
  })

  test.each([
    ["rodadas: 0", /inteiro positivo/],
    ["paralelo: 1.5", /inteiro positivo/],
    ["reagir: [tudo]", /ci, revisao ou conflito/],
    ["orcamento: { us: -1 }", /maior que zero/],
    ["orcamento: { dia: 1.000 }", /ambíguo/],
    ["titulo: 'feat: {title}'", /"\{title\}" não é um dos campos/],
    ["branch: orq/fixa", /\{ref\} ou \{us\}/],
    ["branch: orq/{titulo}-{ref}", /não é um dos campos/],
    ["branch: a//{ref}", /não é um nome de branch/],
    ["branch: -{ref}", /não é um nome de branch/],
    ["base: v2\n    branch: v{ref}", /o motor cria para loja\/2/],
    ["base: dev\n    branch: dev/{ref}", /ao lado da base/],
    ["instrucoes: ''", /não é um caminho/],
    ["revisor: { tipo: comando }", /revisor: .*exige argv/],
  ])("%s is refused", (line, message) => {
    const refusal = Either.getOrThrow(Either.flip(read(entry("loja", line))))
    expect(refusal.message).toMatch(/^projetos.yaml:6: /)
    expect(refusal.message).toMatch(message)
  })

  test("two projects of one clone may not share their branches", () => {
    const twins = (line: string) => read(entry("loja", line), entry("api", line))
    expect(Either.getOrThrow(Either.flip(twins("branch: feat/{ref}"))).message).toMatch(/mesmas branches de loja/)
    expect(Either.isRight(twins("branch: feat/{us}"))).toBe(true)
  })
})

test.each([
  ["orq/{projeto}-{ref}", 1, "orq/loja-12"],
  ["feat/{us}", 1, "feat/loja/12"],
  ["c++/TG.{ref}", 3, "c++/TG.12-r3"],
])("the template %s in round %i gives %s, which leads back to its story", (template, round, branch) => {
  const story = { project: "loja", ref: 12 }
  expect(branchFrom(template, story, round)).toBe(branch)
  expect(storyOfBranch(template, "loja", branch)).toEqual(story)
  expect(storyOfBranch(template, "loja", `${branch}x`)).toBeUndefined()
})
