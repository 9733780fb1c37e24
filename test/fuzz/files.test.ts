import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, test } from "vitest"
import { stringify } from "yaml"
import { parseQuestionFile } from "../../src/domain/questions/file.ts"
import { isSafe } from "../../src/domain/text.ts"
import { parseEnvFile } from "../../src/system/env-file.ts"
import { body, decision, ofKind } from "../questions/support.ts"
import { around, forAll, withWrongField } from "./inputs.ts"

const savedOnWindows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`

describe("question files", () => {
  const parse = (content: string | Uint8Array) => parseQuestionFile({ project: "loja", ref: 1 }, Buffer.from(content))
  const header = (titulo: string) => ({
    ...{ tipo: "decisao", titulo, autor: "a" },
    opcoes: [1, 2].map((id) => ({ id, titulo, descricao: titulo, recomendada: id === 1 })),
  })
  const file = fc.oneof(
    { weight: 4, arbitrary: around(fc.constantFrom(decision, ofKind("autorizacao"), ofKind("validacao"))) },
    withWrongField(header("a")).map((json) => `---\n${json}\n---\n${body}`),
  )

  test("any bytes give a question fit to show, or problems fit to print", () =>
    forAll(fc.oneof({ weight: 9, arbitrary: file }, fc.uint8Array()), (content) => {
      const lines = Either.match(parse(content), {
        onLeft: (problems) => problems,
        onRight: ({ text, author, options = [] }) => [text, author, ...options.map(({ title }) => title)],
      })
      expect(lines).not.toEqual([])
      expect(lines.filter((line) => line === "" || !isSafe(line))).toEqual([])
    }))

  test("a title that a YAML library wrote comes back as it was, also with a BOM and CRLF", () =>
    forAll(fc.tuple(fc.stringMatching(/^[!-~ç]([ -~ç]{0,20}[!-~])?$/), fc.boolean()), ([title, onWindows]) => {
      const text = `---\n${stringify(header(title))}---\n${body}`
      expect(Either.merge(parse(onWindows ? savedOnWindows(text) : text))).toMatchObject({
        text: title,
        detail: body,
        options: [1, 2].map((id) => ({ id, title, description: title })),
      })
    }))
})

describe("orq.env", () => {
  const valuesIn = (text: string) => {
    const { assignments, faults } = parseEnvFile("orq.env", text)
    return { values: new Map([...assignments].map(([name, { value }]) => [name, value])), faults }
  }
  const written = fc.oneof(
    fc.stringMatching(/^[\w/][\w/#=:$ç'"\\-]{0,12}$/).map((value) => ({ value, text: value })),
    fc.stringMatching(/^[ !#-~]{0,12}$/).map((value) => ({ value, text: `"${value}"` })),
    fc.stringMatching(/^[ -&(-~]{0,12}$/).map((value) => ({ value, text: `'${value}'` })),
  )
  const line = fc
    .tuple(
      fc.constantFrom("", "  ", "export ", "\n# a=b\n"),
      fc.stringMatching(/^ORQ_[A-C]$/),
      fc.constantFrom("=", " = "),
      written,
      fc.constantFrom("", "\t", ` # it's "so"`),
    )
    .map(([start, name, sign, { value, text }, end]) => ({ name, value, text: start + name + sign + text + end }))
  const lines = fc.array(line, { maxLength: 4 })
  const textOf = (all: Array<{ text: string }>) => all.map(({ text }) => text).join("\n")

  test("values come back as they were written, and the last of a name wins", () =>
    forAll(lines, (all) => {
      const expected = { values: new Map(all.map(({ name, value }) => [name, value])), faults: [] }
      expect(valuesIn(textOf(all))).toEqual(expected)
      expect(valuesIn(savedOnWindows(textOf(all)))).toEqual(expected)
    }))

  test("a bad line is a usage error that is fit to print, and spoils no other line", () =>
    forAll(around(lines.map(textOf)), (text) => {
      const { values, faults } = valuesIn(`${text}\nLAST=1`)
      for (const fault of faults) expect(fault).toMatchObject({ _tag: "OrqError", code: "uso" })
      expect(faults.map(({ message }) => message).filter((message) => !isSafe(message))).toEqual([])
      expect(values.get("LAST")).toBe(text.includes("\0") ? undefined : "1")
    }))
})
