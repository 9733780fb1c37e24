import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { parseQuestionFile } from "../../src/domain/questions/file.ts"
import { body, decision, ofKind } from "./support.ts"

const parse = (content: string | Buffer) =>
  Either.merge(parseQuestionFile({ project: "loja", ref: 1 }, Buffer.from(content)))

const options = [
  { id: 1, title: "Postgres", description: "Já está em produção", recommended: true },
  { id: 5, title: "SQLite", description: "", recommended: false },
]
const header = { kind: "decisao", text: "Qual banco usar?", author: "tg-1_impl", options }

test.each([
  ["as it is", decision],
  ["with a BOM and CRLF", `\uFEFF${decision.replaceAll("\n", "\r\n")}`],
  ["with no final newline", decision.trimEnd()],
  ["with blanks after the dashes and around the body", `${decision.replaceAll("---\n", "--- \n\n")}\n\n`],
  ["with the values as people type them", decision.replace("decisao", "Decisão").replace("true", "True")],
  ["with a folded title", decision.replace("titulo: Qual banco", "titulo: >\n  Qual banco\n ")],
])("a file reads the same %s", (_, content) => {
  expect(parse(content)).toEqual({ ...header, detail: body })
})

test.each([
  "## EVIDENCIAS",
  "## Evidências do erro 📎",
  "## 🔍 4. Evidências",
  "##   evidências  (logs e links)",
  "## **Evidências:** ##",
  "## Evidências".normalize("NFD"),
  "```\n## Evidências\n```\n1. ~~~sh\n   ~~~\n## Evidências",
])("%j is a heading", (heading) => {
  expect(parse(decision.replace("## Evidências", heading))).toMatchObject(header)
})

test("each kind has its options", () => {
  const titles = (content: string) => parse(content).options.map(({ id, title }) => `${id} ${title}`)
  expect(titles(ofKind("duvida").replace(/## Recomendação.*/s, ""))).toEqual([])
  expect(titles(ofKind("autorizacao"))).toEqual(["1 Autorizo", "2 Não autorizo"])
  const validation = decision.replace("decisao", "validacao").replace(/^titulo.*\n/m, "")
  expect(titles(validation)).toEqual(["1 Aprovar", "2 Pedir ajustes"])
  expect(parse(validation).text).toBe("Spec da TG-1 pronta para validar")
})

const edited = (from: string | RegExp, to: string) => decision.replace(from, to)

test.each([
  [`\n${decision}`, /^linha 1: .*começar com/],
  [edited("\n---\n", "\n"), /^linha 1: falta a linha ---/],
  [decision.replaceAll("\n", "\r"), /^linha 1: .*só com CR/],
  [Buffer.from(decision, "utf16le"), /^linha 1: .*NUL/],
  [Buffer.from(decision, "latin1"), /^linha 8: .*UTF-8/],
  [decision + "x".repeat(96 * 1024), /96 KiB/],
  [decision + "ç".repeat(32 * 1024), /64 KiB/],
  [edited("Qual banco", "Banco: qual"), /^linha 3: YAML inválido/],
  [edited("usar?", "usar na #12?"), /^linha 3: sem aspas/],
  [edited("usar?", "x".repeat(200)), /^linha 3: titulo: .*200/],
  [edited("decisao", "enquete"), /^linha 2: tipo: /],
  [edited("decisao", "autorizacao"), /^linha 5: opcoes: .*não leva/],
  [ofKind("decisao"), /opcoes: .*de 2 a 10/],
  [edited(/ {2}- id: 5.*\n.*\n/, "").replace("decisao", "duvida"), /^linha 5: opcoes: .*ou nenhuma/],
  [edited("id: 5", "id: 0"), /^linha 10: opcoes\[1\].id: /],
  [edited("id: 5", "id: 1"), /^linha 10: .*já tem o id 1/],
  [edited("SQLite", "SQLite\n    recomendada: true"), /^linha 12: .*já é a recomendada/],
  [edited("descricao", "descrição"), /^linha 8: .*você quis dizer descricao/],
  [edited(/id: 5\n.*/, "{ id: 5, titulo: Sim, com backup }"), /^linha 10: .*o texto que tem vírgula/],
  [edited("Qual fica?", " "), /^linha 16: .*Pergunta" está vazia/],
  [edited("## Contexto", "## Contextos"), /^falta a seção "## Contexto"$/],
  [edited("## Pergunta", "### Pergunta"), /^linha 16: falta a seção "## Pergunta"/],
  [edited("src/frete.ts", "```"), /^linha 23: falta a seção "## Recomendação"; o bloco de código/],
  [edited("src/frete.ts", "\u001b[31mfalhou"), /^linha 23: .*controle/],
])("flaw %# is told alone, with its line", (content, problem) => {
  expect(parse(content)).toEqual([expect.stringMatching(problem)])
})

test("every problem comes at once", () => {
  expect(parse(edited("autor:", "author:").replace("id: 5", "id: x").replace("## Contexto\n", ""))).toEqual([
    "linha 4: author: chave desconhecida; você quis dizer autor?",
    "linha 2: autor: falta o valor",
    'linha 10: opcoes[1].id: "x" não é um inteiro positivo',
    'falta a seção "## Contexto"',
  ])
})
