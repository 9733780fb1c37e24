import * as Either from "effect/Either"
import { describe, expect, test } from "vitest"
import { declaredWaves, readWaveFile } from "../../src/domain/waves/file.ts"
import { waves } from "./support.ts"

const declare = (text: string) =>
  Either.flatMap(readWaveFile({ file: "f.yaml", text }), (document) => declaredWaves(document, undefined))
const accepted = (text: string) => Either.getOrThrowWith(declare(text), (error) => error)
const refused = (text: string) => Either.getOrThrow(Either.flip(declare(text)))

/** Its lines are numbered from 6. */
const wave = (...lines: string[]) => waves(["nome: noite", ...lines].join("\n    "))

const clean = wave("us:", "  - 215", "  - { ref: 216, depende: [215] }", "  - { ref: 217, depende: [215] }")

describe("a file as people save it reads like a clean one", () => {
  test.each(
    Object.entries({
      CRLF: clean.replaceAll("\n", "\r\n"),
      comments: `# plano #1 da noite\n#2 vem depois\n${clean.replace("- 215", "- 215 # 1º, ver #300")}`,
      "document markers": `---\n${clean}...\n`,
      "every form of ref": wave('us: ["#215", { ref: tg-216, depende: ["215"] }, { ref: Loja/TG-217, depende: 0215 }]'),
      "a quoted version": clean.replace("versao: 1", 'versao: "1"'),
      anchors: wave("us: [&a 215, { ref: 216, depende: &d [*a] }, { ref: 217, depende: *d }]"),
      "merge keys": wave("us: [215, &base { ref: 216, depende: [215] }, { <<: *base, ref: 217 }]"),
      "keys left empty": clean.replace("us:", "titulo:\n    max_paralelo:\n    us:"),
      "a repeated dependency": clean.replace("[215]", "[215, TG-215]"),
      "JSON with tabs": JSON.stringify(
        {
          versao: 1,
          projeto: "loja",
          ondas: [{ nome: "noite", us: [215, { ref: "216", depende: [215] }, { ref: 217, depende: [215] }] }],
        },
        null,
        "\t",
      ),
    }),
  )("%s", (_, text) => expect(accepted(text)).toEqual(accepted(clean)))

  test("text that looks like a number keeps its spelling", () =>
    expect(accepted(waves("{ nome: 1.10, titulo: 2026, us: [1] }"))).toMatchObject([{ name: "1.10", title: "2026" }]))

  test("so does text that looks like a boolean, while a switch may be written in any of YAML's ways", () => {
    const entries = ["{ nome: True, esperar_merge: TRUE, us: [1] }", "{ nome: b, esperar_merge: False, us: [2] }"]
    expect(accepted(waves(...entries))).toMatchObject([{ name: "True", waitForMerge: true }, { waitForMerge: false }])
  })

  test("a comment that cannot be part of a text needs no space", () => {
    const text = wave(
      "ate: merge #sempre",
      "us:",
      "  - ref: 1 #primeira",
      "    titulo: C#7 # nota",
      "    #descricao: x",
    )
    expect(accepted(text)).toMatchObject([{ limit: "merge", stories: [{ title: "C#7", description: null }] }])
  })

  test("a # inside text is no comment", () => {
    const text = wave("us:", "  - ref: 1", '    titulo: "ver #2"', "    descricao: |", "      #3", "      ver #4")
    expect(accepted(text)[0].stories).toMatchObject([{ title: "ver #2", description: "#3\nver #4\n" }])
  })

  test("a small anchor may be used by thousands of stories", () => {
    const stories = Array.from({ length: 3000 }, (_, index) => `{ ref: ${index + 3}, depende: *d }`)
    expect(accepted(wave(`us: [1, { ref: 2, depende: &d [1] }, ${stories}]`))[0].stories).toHaveLength(3002)
  })
})

const bomb = Array.from({ length: 30 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`).join("\n")

test.each([
  ["an unknown key", wave("us: [1]", "max_paralello: 2"), 7, "max_paralello: chave desconhecida"],
  ["a status", wave("us:", "  - ref: 1", "    status: done"), 8, "status: chave desconhecida"],
  ["a switch in Portuguese", wave("us: [1]", "esperar_merge: sim"), 7, "true ou false"],
  ["a prototype key", wave("us: [1]", "__proto__: { ate: merge }"), 7, "chave desconhecida"],
  ["a repeated key", wave("us: [1]", "us: [2]"), 7, 'a chave "us" aparece mais de uma vez'],
  ["a repeated story", wave("us:", "  - 1", "  - TG-1"), 8, "loja/1 aparece mais de uma vez"],
  ["a repeated wave", waves("{ nome: a, us: [1] }", "{ nome: a, us: [2] }"), 6, 'a onda "a" aparece mais de uma vez'],
  ["a story in two waves", waves("{ nome: a, us: [1] }", "{ nome: b, us: [1] }"), 6, 'já aparece na onda "a"'],
  [
    "a cycle",
    wave("us:", "  - { ref: 1, depende: [2] }", "  - { ref: 2, depende: [1] }"),
    7,
    "loja/1 → loja/2 → loja/1",
  ],
  ["a dependency on nothing", wave("us:", "  - 1", "  - { ref: 2, depende: [9] }"), 8, "loja/9, que não está na onda"],
  ["a later dependency", wave("ordem: estrita", "us: [{ ref: 1, depende: [2] }, 2]"), 7, "vem depois"],
  ["#215 as an item", wave("us:", "  - 1", "  - #215"), 8, "lê #215 como um comentário"],
  ["#215 as a value", wave("us:", "  - ref: 1", "    depende: #215"), 8, "lê #215"],
  ["#215 in a list that stays valid", wave("us: [1, #215", "  2]"), 6, "lê #215"],
  ["#215 on a line of a list", wave("us: [", "  #215,", "  2]"), 7, "lê #215"],
  ["#215 with CRLF", wave("us: [", "  #215", "  ]").replaceAll("\n", "\r\n"), 7, "lê #215"],
  [
    "a colour cutting a description",
    wave("us:", "  - ref: 1", "    descricao: Use a cor #fff no botão"),
    8,
    "#fff no botão",
  ],
  ["a channel as a whole title", wave("us:", "  - ref: 1", "    titulo: #vendas fora do ar"), 8, "#vendas"],
  ["a text's second line", wave("us:", "  - ref: 1", "    descricao: Use a cor", "      #fff no botão"), 9, "#fff"],
  ["an anchor eating a word", wave("titulo: &nbsp; no rodapé", "us: [1]"), 6, "âncora"],
  ["a lone ! before a title", wave("titulo: ! urgente", "us: [1]"), 6, "tag"],
  ["#215 cutting a title", wave("titulo: Corrigir #215 hoje", "us: [1]"), 6, "lê #215"],
  ["a wrong choice", wave("ate: pronto", "us: [1]"), 6, 'deve ser plano, mr-pronta ou merge, e não "pronto"'],
  ["a cap of zero", wave("max_paralelo: 0", "us: [1]"), 6, "não é um inteiro positivo"],
  ["a bad ref", wave("us:", "  - 1", "  - 2.5"), 8, "ref de US inválida"],
  ["no stories", wave(), 5, "us: falta o valor"],
  ["no name", waves("{ us: [1] }"), 5, "falta o nome"],
  ["no project", "versao: 1\nondas:\n  - { nome: a, us: [1] }", 3, "TG-1 está sem projeto"],
  ["a later version", "ondas: []\nversao: 2", 2, "versao: deve ser 1, e não 2"],
  ["an escape in a title", wave('titulo: "a\\e[2J"', "us: [1]"), 6, "caracteres de controle"],
  ["old Mac line ends", `# noite\r${clean}`, 1, "só com CR"],
  ["a no-break space", clean.replace("versao: ", "versao:\u00a0"), 1, "um espaço comum"],
  ["a Markdown fence", `\`\`\`yaml\n${clean}\`\`\`\n`, 1, "são do Markdown"],
  ["JSON with a comment", '// noite\n{\n"versao": 1, "ondas": []\n}', 1, "comentários com //"],
  ["a colon beside curly quotes", wave("titulo: “Frete”: por CEP", "us: [1]"), 6, "texto que tem dois-pontos"],
  ["tabs", `${wave()}\tus: [1]`, 6, "indente com espaços"],
  ["a title that starts with a sign", wave("titulo: @loja", "us: [1]"), 6, 'começa com um sinal (em "@loja")'],
  ["a title that starts like a list", wave("titulo: [API] Frete", "us: [1]"), 6, "ponha-o entre aspas"],
  ["a backslash in quotes", wave('titulo: "C:\\dados"', "us: [1]"), 6, "use aspas simples"],
  ["a missing comma", wave("us: [{ ref: 1 } { ref: 2 }]"), 6, "uma vírgula"],
  ["an unclosed quote", wave('titulo: "Frete', "us: [1]"), 6, "falta fechar as aspas"],
  ["a title that starts like a tag", wave("titulo: !32 quebrou", "us: [1]"), 6, "como uma tag"],
  ["a merge of text", wave("<<: comum", "us: [1]"), 5, "<< só aceita um mapa"],
  ["two documents", `${clean}---\n${clean}`, 10, "um documento só"],
  ["nothing", "# só um comentário\n", 1, "está vazio"],
  ["an alias with no anchor", wave("us: *lista"), 6, "*lista não tem uma âncora"],
  ["an alias to itself", wave("us: &a [*a]"), 6, "*a não tem uma âncora"],
  ["an alias bomb", `k0: &k0 [a]\n${bomb}`, 7, "aliases expandem o arquivo além de 8 MiB"],
  ["endless nesting", `ondas: ${"[".repeat(20_000)}`, 1, "YAML inválido"],
  ["10,001 stories", wave(`us: [${Array.from({ length: 10_001 }, (_, n) => n + 1)}]`), 6, "limite de 10.000"],
])("%s is refused with its line", (_, text, line, reason) => {
  const { code, message } = refused(text)
  expect(code).toBe("uso")
  expect(message).toContain(`f.yaml:${line}: `)
  expect(message).toContain(reason)
})

test.each([
  [clean.replace("versao", "“versao”"), "aspas curvas"],
  [wave("us: [1]").replace("    us", "    \u00a0us"), "espaço não separável"],
  [wave("us: [{ ref: 1, titulo: Frete, CEP e peso }]"), "o texto que tem vírgula"],
  [wave("us: [{ ref: 1, titulo: “Frete”, status: done }]"), "as chaves aceitas aqui"],
])("an unknown key comes with its likely cause: %#", (text, advice) => expect(refused(text).recovery).toContain(advice))

test("a misspelt key gets a suggestion", () =>
  expect(refused(wave("us: [{ ref: 1, depend: [2] }]")).recovery).toBe("você quis dizer depende?"))

test("a file within 8 MiB that is too dense to parse is refused", () =>
  expect(refused(wave(`us: [${"1,".repeat(250_000)}]`)).message).toContain("passa do limite de 400.000"))
