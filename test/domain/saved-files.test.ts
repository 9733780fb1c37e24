import { writeFileSync } from "node:fs"
import { join } from "node:path"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { expect, test } from "vitest"
import { parseResources } from "../../src/domain/cleanup/resources.ts"
import { parseVerdict } from "../../src/domain/motor/verdict.ts"
import { parseToml } from "../../src/domain/plugin/toml.ts"
import { parseFreeText } from "../../src/domain/text.ts"
import { readInstructionsFile } from "../../src/store/projects/instructions-file.ts"
import { scratchDir } from "../support/orq.ts"

const readers = {
  "recursos.json": (text) => parseResources(text, { project: "loja", ref: 1 }, "recursos.json"),
  "config.toml": parseToml,
  "a reply": (text) => parseFreeText(text, { maxBytes: 100 }),
}

test.each([
  ["recursos.json", "", /está vazio/],
  ["recursos.json", "```json\n{}\n```", /Markdown \(linha 1\)/],
  ["recursos.json", '{\r\n  // a US\r\n  "ref": 1\r\n}', /comentários.*linha 2/],
  ["recursos.json", '{\n  "projeto": “loja”\n}', /aspas curvas.*linha 2/],
  ["recursos.json", '{\r\n  "ref": 1,\r\n}', /^(?!.*CR).*linha 3/],
  ["config.toml", "a = 1\nb =\u00a02", /linha 2.*não separável/],
  ["config.toml", "a = 1\rb = 2\r", /só com CR/],
  ["a reply", "saída:\n\u001b[31mfalhou", /linha 2.*códigos de cor/],
  ["a reply", "uma\routra", /LF ou CRLF/],
])("%s that holds %j is refused with the cause", (kind, text, cause) => {
  const { message, recovery } = Either.getOrThrow(Either.flip(readers[kind](text)))
  expect(`${message}; ${recovery}`).toMatch(cause)
})

test("a verdict's text loses its colour codes whole", () => {
  const verdict = parseVerdict(JSON.stringify({ motivo: "\u001b[1;31mfalhou\u001b[0m em [0m]" }), (text) => text)
  expect(verdict?.reason).toBe("falhou em [0m]")
})

test.each([
  ["with a BOM and CRLF", "\uFEFFNão mude\r\na API", /^Não mude\na API$/],
  ["in Latin-1", Buffer.from("Não mude", "latin1"), /não está em UTF-8$/],
  ["in UTF-16", Buffer.from("Keep the API", "utf16le"), /não está em UTF-8$/],
])("a project's instructions %s", (_, content, expected) => {
  const instructionsFile = join(scratchDir(), "regras.md")
  writeFileSync(instructionsFile, content)
  const read = Effect.mapError(readInstructionsFile({ slug: "loja", instructionsFile }), ({ message }) => message)
  expect(Effect.runSync(Effect.merge(read))).toMatch(expected)
})
