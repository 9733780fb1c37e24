import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { parse } from "yaml"
import { violations } from "../support/json-schema.ts"
import { makeOrq, type Orq, root, withWave } from "../support/orq.ts"
import { eventTypes, file, waves } from "./support.ts"

const apply = async (orq: Orq, text: string, ...flags: string[]) => {
  const { mudancas } = await orq.json("aplicar -f", file(orq, text), ...flags)
  return mudancas.map(({ tipo, us }) => (us ? `${tipo} ${us}` : tipo))
}

const lineup = async (orq: Orq, id = 1) =>
  (await orq.json(`onda ver ${id}`)).us.map(({ ref, status, cancelada }) => `${ref} ${status}${cancelada ? " x" : ""}`)

const examples = readdirSync(join(root, "examples")).filter((name) => name.startsWith("ondas"))

describe("aplicar", () => {
  test.each(examples)("examples/%s fits the schema, applies once, and exports as no change", async (name) => {
    const orq = makeOrq()
    const text = readFileSync(join(root, "examples", name), "utf8")
    expect(violations("ondas", parse(text))).toEqual([])
    expect(await apply(orq, text)).toEqual(expect.arrayContaining(["coord.registrar", "onda.criar"]))
    const events = eventTypes(orq)
    expect(await apply(orq, text)).toEqual([])
    const { stdout } = await orq.run("exportar")
    expect(violations("ondas", parse(stdout))).toEqual([])
    expect(await apply(orq, stdout)).toEqual([])
    expect(eventTypes(orq)).toEqual(events)
  })

  test("edits a running wave, and leaves statuses and other waves alone", async () => {
    const orq = await withWave("1,2,3", "--nome noite")
    await orq.json("onda criar Outra --us 9")
    await orq.json("us status 1 exec")
    const text = waves(
      "{ nome: noite, titulo: Nova, max_paralelo: 2, us: [4, { ref: 3, depende: [4], titulo: T }, 1] }",
    )
    const { stdout } = await orq.run("aplicar --dry-run --output text -f", file(orq, text))
    expect(stdout).toMatchInlineSnapshot(`
      "~ onda 1 (noite)
          titulo: Noite → Nova
          max_paralelo: (nada) → 2
      - loja/2 cancelada  onda 1 (noite)
      + loja/4  onda 1 (noite)
      ~ loja/3  onda 1 (noite)
          depende: (nada) → loja/4
          titulo: (nada) → T
      ~ onda 1 (noite) nova ordem
          us: loja/1, loja/3 → loja/3, loja/1
      5 mudanças; nada foi gravado (--dry-run)
      "
    `)
    expect(await lineup(orq)).toEqual(["1 exec", "2 wait", "3 wait"])

    await apply(orq, text)
    expect(await lineup(orq)).toEqual(["4 wait", "3 wait", "1 exec", "2 wait x"])
    expect(await lineup(orq, 2)).toEqual(["9 wait"])
    expect(eventTypes(orq).slice(-5)).toEqual([
      "us.cancelar",
      "onda.alterar",
      "onda.adicionar",
      "onda.reordenar",
      "us.alterar",
    ])
    expect(violations("snapshot", await orq.json("snapshot"))).toEqual([])
  })

  test("leaving out a story that has started needs --forcar, and listing it again brings it back", async () => {
    const orq = await withWave("1,2", "--nome noite")
    await orq.json("us status 1 rev")
    const without = waves("{ nome: dia, us: [7] }", "{ nome: noite, titulo: Noite, us: [2] }")
    const events = eventTypes(orq)
    for (const flags of [[], ["--dry-run"]]) {
      expect(await orq.fails("aplicar -f", file(orq, without), ...flags)).toMatchObject({
        exit: 4,
        code: "us_iniciada",
      })
    }
    expect(eventTypes(orq)).toEqual(events)
    await apply(orq, without, "--forcar")
    expect(await lineup(orq)).toEqual(["1 rev x", "2 wait"])
    expect(await apply(orq, waves("{ nome: noite, titulo: Noite, us: [1, 2] }"))).toEqual(["us.retomar loja/1"])
  })

  test("a new limit is refused while a story is done by the old one", async () => {
    const orq = await withWave("1,2", "--nome noite --ate plano")
    await orq.json("us status 1 done")
    const text = waves("{ nome: noite, titulo: Noite, ate: merge, us: [1, 2] }")
    expect(await orq.fails("aplicar -f", file(orq, text))).toMatchObject({ exit: 4, code: "transicao_invalida" })
    expect(await apply(orq, text, "--forcar")).toEqual(["onda.alterar"])
  })

  test("moves a story between the waves that it names, and takes none from another", async () => {
    const orq = await withWave("1,2", "--nome noite")
    const taking = file(orq, waves("{ nome: dia, us: [2] }"))
    expect(await orq.fails("aplicar --dry-run -f", taking)).toMatchObject({ exit: 4, code: "us_em_outra_onda" })
    await apply(orq, waves("{ nome: dia, us: [2] }", "{ nome: noite, us: [1] }"))
    expect([await lineup(orq, 1), await lineup(orq, 2)]).toEqual([["1 wait"], ["2 wait"]])
  })

  test("reads standard input, with a BOM and CRLF", async () => {
    const orq = makeOrq()
    const { child, ended } = orq.start("aplicar -f -")
    child.stdin.end(`\uFEFF${waves("{ nome: noite, us: [1] }").replaceAll("\n", "\r\n")}`)
    expect(await ended).toMatchObject({ exit: 0 })
    expect(await lineup(orq)).toEqual(["1 wait"])
  })

  test("a new coordinator gets the caller's pane only if it is free", async () => {
    const orq = makeOrq({ HERDR_PANE_ID: "w1:p1" })
    await apply(orq, waves("{ nome: noite, us: [1] }"))
    await apply(orq, "{ versao: 1, coordenador: pix, ondas: [] }")
    expect((await orq.json("coord list")).map(({ pane_id }) => pane_id)).toEqual(["w1:p1", null])
  })

  test.each([
    ["over 8 MiB", `# ${"x".repeat(8 * 1024 * 1024)}`, "ondas.yaml: o arquivo passa do limite de 8 MiB"],
    [
      "in Latin-1",
      Buffer.from(waves("{ nome: manhã, us: [1] }"), "latin1"),
      "ondas.yaml:5: o arquivo não está em UTF-8",
    ],
    ["in UTF-16", Buffer.from("versao: 1", "utf16le"), "ondas.yaml:1: o arquivo não está em UTF-8"],
    [
      "of another coordinator",
      waves("{ nome: a, us: [1] }"),
      'ondas.yaml:2: o arquivo não é de "pix", dado em --coord',
    ],
  ])("a file %s is refused before the database is opened", async (_, content, cause) => {
    const orq = makeOrq()
    expect(await orq.fails("aplicar --coord pix -f", file(orq, content))).toMatchObject({ exit: 2, code: "uso", cause })
    expect(existsSync(orq.stateDir)).toBe(false)
  })
})

describe("exportar", () => {
  test("names by id a wave that has no name, which a file can then name", async () => {
    const orq = await withWave("1,2,3")
    await orq.json("us cancelar 2")
    expect((await orq.json("exportar --output json")).ondas).toEqual([
      { id: 1, titulo: "Noite", ate: "mr-pronta", ordem: "livre", us: [1, 3] },
    ])
    expect(await apply(orq, waves("{ id: 1, nome: noite, titulo: Noite, us: [1, 3] }"))).toEqual(["onda.alterar"])
    expect((await orq.run("exportar --onda 1")).stdout).toContain("- nome: noite\n")
    await orq.json("onda encerrar 1")
    expect(await orq.fails("exportar --onda 1")).toMatchObject({ code: "onda_encerrada" })
    expect((await orq.fails("aplicar -f ondas.yaml")).cause).toContain("ondas.yaml:5: 1 não é o id de uma onda aberta")
  })
})

describe("onda adicionar", () => {
  test("puts stories where asked, with their dependencies", async () => {
    const orq = await withWave("1,2")
    const wave = await orq.json("onda adicionar 1 3 infra/4 --apos 1 --depende 1 --depende 2:4")
    expect(wave.us.map(({ chave, posicao, depende_de }) => [chave, posicao, ...depende_de])).toEqual([
      ["loja/1", 1],
      ["loja/3", 2, "loja/1"],
      ["infra/4", 3, "loja/1"],
      ["loja/2", 4, "infra/4"],
    ])
  })

  test("writes nothing that would not make sense", async () => {
    const orq = await withWave("1,2,3", "--ordem estrita")
    await orq.json("us cancelar 3")
    await orq.json("onda criar Outra --us 9")
    const events = eventTypes(orq)
    const refusals = {
      "4 2": "us_ja_na_onda",
      "4 3": "us_cancelada",
      "4 9": "us_em_outra_onda",
      "4 4": "uso",
      "4 --depende 3": "uso",
      "4 --apos 1 --depende 2": "uso",
    }
    for (const [words, code] of Object.entries(refusals)) {
      expect((await orq.fails("onda adicionar 1", words)).code, words).toBe(code)
    }
    expect(eventTypes(orq)).toEqual(events)
    await orq.json("onda encerrar 1")
    expect((await orq.fails("onda adicionar 1 4")).code).toBe("onda_encerrada")
  })
})
