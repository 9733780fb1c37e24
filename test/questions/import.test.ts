import { execFileSync } from "node:child_process"
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs"
import { dirname, join } from "node:path"
import * as Effect from "effect/Effect"
import { expect, test } from "vitest"
import { read } from "../../src/store/db/database.ts"
import { findQuestion, readShownDetail } from "../../src/store/questions/questions.ts"
import { startForge } from "../support/forge/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { started, withWave } from "../support/orq.ts"
import { body, decision, drop, events, ofKind } from "./support.ts"

test("a file becomes one question, with a receipt that comes back and without its secrets", async () => {
  const secret = "k3J9x-Qw81mZp0vTt5Lr"
  const orq = await withWave("1", "", { ORQ_WEB_URL: "https://orq.test/", LOJA_API_TOKEN: secret })
  const file = drop(orq, `${decision.replace("SQLite", secret)}${secret}\n`)
  const receipt = { id: "TG-1#P1", chave: "loja/1#P1", url: "https://orq.test/p/loja/1/1" }
  const printed = { arquivo: file.path, ...receipt, alterado: false, erro: null }
  expect(await orq.json("pend importar", file.path)).toEqual({ ...printed, estado: "registrada" })
  expect(readFileSync(`${file.base}.registrada.json`, "utf8")).toBe(`${JSON.stringify(receipt, null, 2)}\n`)
  expect(statSync(`${file.base}.registrada.json`).mode & 0o777).toBe(0o644)
  expect(await orq.json("pend importar", file.path)).toEqual({ ...printed, estado: "ja_registrada" })
  rmSync(`${file.base}.registrada.json`)
  expect(await orq.json("pend importar work/loja/TG-1/pendencias/banco.md")).toMatchObject({ estado: "registrada" })

  const shown = await orq.json("pend ver 1#P1")
  expect(shown).toMatchObject({ ...receipt, slug: "banco", autor: "tg-1_impl", detalhe: `${body}[segredo]\n` })
  expect(JSON.stringify(shown)).not.toContain(secret)
  expect(await orq.json("pend list")).toEqual([expect.not.objectContaining({ detalhe: expect.anything() })])
  expect(events(orq, "pend.%")).toMatchObject([{ evento: "pend.add", origem: "arquivo", opcoes: 2 }])
})

test("an edit only marks the question, and a namesake in another round is a question of its own", async () => {
  const orq = await withWave("1")
  const importAt = (round: string, content: string) =>
    orq.json("pend importar", drop(orq, content, `loja/TG-1/impl/${round}/pendencias/banco`).path)
  await importAt("r1", decision)
  for (const _ of [1, 2]) {
    expect(await importAt("r1", "not even parsed")).toMatchObject({ id: "TG-1#P1", alterado: true })
    expect(await importAt("r2", ofKind("duvida"))).toMatchObject({ id: "TG-1#P2", alterado: false })
    expect(await importAt("r3", decision)).toMatchObject({ id: "TG-1#P1", alterado: false })
  }
  expect(await orq.json("pend list")).toMatchObject([
    { slug: "banco", texto: "Qual banco usar?", arquivo_alterado: true },
    { slug: "banco", texto: "Posso?", arquivo_alterado: false },
  ])
  await importAt("r1", decision)
  expect(events(orq, "pend.arquivo%").map(({ evento }) => evento)).toEqual([
    "pend.arquivo_alterado",
    "pend.arquivo_restaurado",
  ])
})

test("what is added to an imported file is shown below the question, without its secrets", async () => {
  const secret = "k3J9x-Qw81mZp0vTt5Lr"
  const orq = await withWave("1", "", { LOJA_API_TOKEN: secret })
  const shownAfter = async (content: string) => {
    await orq.json("pend importar", drop(orq, content).path)
    const { detalhe, acrescimo } = await orq.json("pend ver 1#P1")
    expect(detalhe).toBe(body)
    return acrescimo
  }
  expect(await shownAfter(decision)).toBeNull()
  expect(await shownAfter(`${decision}Só depois`)).toBe("Só depois")
  expect(await shownAfter(`${decision}Só depois do backup ${secret}\n`)).toBe("Só depois do backup [segredo]")
  expect((await orq.run("pend ver 1#P1 --output text")).stdout).toContain("Só depois do backup")
  const onScreens = Effect.flatMap(findQuestion({ project: "loja", ref: 1 }, 1), readShownDetail)
  expect(await Effect.runPromise(Effect.provide(read(onScreens), servicesFor(orq.env)))).toBe(
    `${body}\n## Acrescentado ao arquivo depois\n\nSó depois do backup [segredo]\n`,
  )
  expect(await shownAfter(decision)).toBeNull()
  expect(await shownAfter(`${decision.replace("Qual fica?", "Apago tudo?")}Sim.`)).toBeNull()
})

test("an error file is never older than the file, is not written in vain, and goes with the mistake", async () => {
  const orq = await withWave("1")
  const file = drop(orq, decision.replace("id: 5", "id: 1"))
  const { exit, stdout, stderr } = await orq.run("pend importar", file.path)
  expect([exit, JSON.parse(stdout).estado, JSON.parse(stderr).error.code]).toEqual([2, "erro", "pendencia_invalida"])
  expect(file.error()).toBe("banco.md não foi importado:\nlinha 10: opcoes[1].id: outra opção já tem o id 1\n")

  const written = () => statSync(`${file.base}.erro.txt`)
  const first = written()
  await orq.run("pend importar", file.path)
  expect(written().ino).toBe(first.ino)
  const later = new Date(Date.now() + 60_000)
  utimesSync(file.path, later, later)
  await orq.run("pend importar", file.path)
  expect(written().mtimeMs).toBeGreaterThanOrEqual(later.getTime())

  await orq.json("pend importar", drop(orq, decision).path)
  expect(file.error()).toBeUndefined()
})

test("a file is refused for its name, its story or its wave; a path of another shape is a usage error", async () => {
  const orq = await withWave("1")
  await orq.json("onda encerrar 1")
  for (const [name, code, error] of [
    ["loja/TG-1/pendencias/Minha dúvida", "pendencia_invalida", /o nome leva/],
    ["loja/TG-9/pendencias/a", "pendencia_invalida", /loja\/9 não encontrada/],
    ["loja/TG-1/pendencias/a", "pendencia_invalida", /foi encerrada/],
    ["loja/TG-1/impl/pendencias/a", "uso", /^$/],
    ["loja/TG-1/.impl/r1/pendencias/a", "uso", /^$/],
    ["../loja/TG-1/pendencias/a", "uso", /^$/],
  ] as const) {
    const file = drop(orq, decision, name)
    expect(await orq.fails("pend importar", [file.path]), name).toMatchObject({ exit: 2, code })
    expect(file.error() ?? "", name).toMatch(error)
  }
})

test("links work only while relative and inside the root, and a FIFO does not block", async () => {
  const orq = await withWave("1,2")
  const real = drop(orq, decision, "loja/TG-1/pendencias/.real")
  const outside = drop(orq, decision, "../outside/a")
  const at = (name: string) => join(dirname(real.path), name)
  symlinkSync("../pendencias/.real.md", at("inside.md"))
  symlinkSync(outside.path, at("inside.registrada.json"))
  expect(await orq.json("pend importar", at("inside.md"))).toMatchObject({ estado: "registrada" })

  symlinkSync(real.path, at("absolute.md"))
  symlinkSync("../../../../outside/a.md", at("leaves.md"))
  execFileSync("mkfifo", [at("fifo.md")])
  for (const [slug, cause] of [
    ["absolute", "symlink_fora_da_raiz"],
    ["leaves", "symlink_fora_da_raiz"],
    ["fifo", "não é um arquivo comum"],
  ]) {
    expect(await orq.fails("pend importar", at(`${slug}.md`))).toMatchObject({ code: "pendencia_invalida" })
    expect(readFileSync(at(`${slug}.erro.txt`), "utf8")).toContain(cause)
  }
  mkdirSync(join(orq.home, "work/loja/TG-2"))
  symlinkSync("../../../outside", join(orq.home, "work/loja/TG-2/pendencias"))
  expect(await orq.fails("pend importar work/loja/TG-2/pendencias/a.md")).toMatchObject({ code: "pendencia_invalida" })
  expect([readdirSync(dirname(outside.path)), readFileSync(outside.path, "utf8")]).toEqual([["a.md"], decision])
})

test("a validation needs a spec, is held while the forge is down, and is bound to the MR's head", async () => {
  const forge = await started(startForge())
  const orq = await withWave("1", "", forge.env)
  const file = drop(orq, ofKind("validacao"))
  expect(await orq.fails("pend add 1 --tipo validacao")).toMatchObject({ code: "uso" })
  const url = "https://github.com/acme/loja/pull/3"
  const at = "2020-01-01T00:00:00Z"
  orq.sql("INSERT INTO spec VALUES ('loja', 1, 'specs/1', ?, ?, ?, 1)", url, at, at)
  const { head } = forge.put(url)

  forge.fail("github.com", "disconnect")
  expect(await orq.json("pend importar", file.path)).toMatchObject({ estado: "retida" })
  expect([file.receipt(), file.error()]).toEqual([null, undefined])
  expect(await orq.fails("pend add 1 --tipo validacao")).toMatchObject({ exit: 1, code: "forja_indisponivel" })

  forge.heal("github.com")
  await orq.json("pend importar", file.path)
  await orq.json("pend add 1 --tipo validacao ignorado")
  const validation = { texto: "Spec da TG-1 pronta para validar", sha_validacao: head, opcoes: [{ id: 1 }, { id: 2 }] }
  expect(await orq.json("pend list")).toMatchObject([
    { ...validation, tem_detalhe: true },
    { ...validation, tem_detalhe: false },
  ])
})
