import { createHash } from "node:crypto"
import * as Effect from "effect/Effect"
import { describe, expect, test } from "vitest"
import { openSpecLink } from "../../src/operations/spec-links.ts"
import { pull, storeOf } from "../declare/support.ts"
import { servicesFor } from "../support/in-process.ts"
import { type Orq, withWave } from "../support/orq.ts"

const events = async (orq: Orq, prefix: string) =>
  (await orq.json("diario")).filter(({ tipo }) => tipo.startsWith(prefix)).map(({ tipo, detalhe }) => [tipo, detalhe])

const first = async (orq: Orq) => (await orq.json("onda ver 1")).us[0]

async function withSpec(flags = "") {
  const orq = await withWave("1,2", flags, { ORQ_WEB_PUBLICO_URL: "https://specs.test/" })
  const registered = await orq.json(`spec registrar 1 --caminho ./docs/a/ --mr ${pull(1)}`)
  return { orq, registered }
}

describe("a spec", () => {
  test("is registered once, and replaced only when asked", async () => {
    const { orq, registered } = await withSpec()
    expect(registered).toMatchObject({
      spec: { caminho: "docs/a", mr_url: pull(1), estado: "registrada", versao: 1, validacao: null },
      mr_ligada: true,
      substituiu: false,
      anterior: null,
    })
    const again = `spec registrar 1 --caminho docs/b --mr ${pull(2)}`
    expect(await orq.fails(again)).toMatchObject({ exit: 4, code: "spec_ja_registrada" })
    expect((await first(orq)).mrs).toHaveLength(1)
    expect(await orq.json("spec conferir TG-1")).toMatchObject({ us: "TG-1", aprovada: false, conferencia: null })
    expect(await orq.fails("spec conferir 2")).toMatchObject({ exit: 5 })

    await orq.json("spec link gerar 1 --para Ana")
    expect(await orq.json(again, "--substituir")).toMatchObject({
      spec: { caminho: "docs/b", versao: 2, registrada_em: registered.spec.registrada_em },
      anterior: { caminho: "docs/a", estado: "", versao: 1 },
      links_ativos: 1,
    })
    const anterior = { caminho: "docs/a", mr_url: pull(1) }
    expect((await events(orq, "spec.registrar"))[1][1]).toEqual({
      ...{ caminho: "docs/b", mr_url: pull(2), mr_ligada: true, substituiu: true },
      ...{ anterior, versao: 2, links_ativos: 1 },
    })
  })

  test("has MRs, present or past, that deliver nothing but hold the wave open", async () => {
    const { orq } = await withSpec("--depende 2:1 --esperar-merge")
    const store = storeOf(orq)
    await orq.json(`spec registrar 1 --caminho docs/a --mr ${pull(2)} --substituir`)
    await store.observe(pull(1), { state: "mesclada" })
    await store.observe(pull(2), { state: "pronta" })
    await orq.json("us status 1 done")
    expect(await orq.fails("esperar 1 --por mr=mesclada --limite 1ms")).toMatchObject({ code: "tempo_esgotado" })
    expect(JSON.stringify(await orq.json("atencao"))).not.toContain(pull(2))
    expect((await orq.json("onda proxima")).elegiveis).toEqual(["loja/2"])

    await orq.json(`mr add 1 ${pull(3)}`)
    await store.observe(pull(3), { state: "fechada" })
    await store.observe(pull(2), { state: "fechada" })
    expect((await first(orq)).mrs.map((mr) => mr.de_spec)).toEqual([true, true, false])
    expect((await orq.json("onda proxima")).elegiveis).toEqual([])

    await store.observe(pull(2), { state: "aberta" })
    await orq.json("us status 2 done")
    expect((await orq.json("onda proxima")).encerramento.faltam).toEqual([expect.stringContaining(pull(2))])
    expect((await orq.json("explicar 1")).motivos).toMatchObject([{ motivo: "mr_da_spec_aberta" }])
  })
})

test("a comparison that the Go orq stored is read, and only for the commit that is approved", async () => {
  const { orq } = await withSpec()
  const stored = {
    sha_aprovado: "a1",
    sha_cabeca: "b2",
    pode_mesclar: false,
    mudou_na_pasta: ["spec.md"],
    fora_da_pasta: null,
  }
  orq.sql(
    "INSERT INTO spec_conferencia (projeto, ref, valor, consultado_em) VALUES ('loja', 1, ?, '')",
    JSON.stringify(stored),
  )
  orq.sql(`INSERT INTO pendencia (projeto, ref, numero, tipo, texto, aberta, aberta_em, respondida_em, resposta_opcao, sha_validacao)
    SELECT projeto, ref, 1, 'validacao', 'Spec', 1, atualizada_em, atualizada_em, 1, 'a1' FROM spec`)
  expect((await first(orq)).spec).toMatchObject({ estado: "mudou", conferencia: { ...stored, fora_da_pasta: [] } })
  expect((await orq.json("explicar 1")).motivos.map(({ motivo }) => motivo)).toContain("spec_mudou")
  orq.sql("UPDATE pendencia SET sha_validacao = 'b2'")
  expect((await first(orq)).spec).toMatchObject({ estado: "aprovada", conferencia: null, sha_cabeca: null })
})

describe("a public link", () => {
  const open = (orq: Orq, url: string) =>
    Effect.runPromise(Effect.provide(openSpecLink(url.slice(url.lastIndexOf("/") + 1)), servicesFor(orq.env)))

  test("shows its code once, stores only the hash, and opens until it is revoked", async () => {
    const { orq } = await withSpec()
    const link = await orq.json("spec link gerar loja/1 --expira 2h --para", ["  Ana   Lima "])
    const [, code] = /^https:\/\/specs\.test\/s\/([\w-]{43})$/.exec(link.url) ?? []
    const hash = createHash("sha256").update(code).digest("hex")
    expect(link).toMatchObject({ us: "loja/1", id: 1, rotulo: "Ana Lima" })
    expect(Date.parse(link.expira_em) - Date.parse(link.criado_em)).toBe(7_200_000)
    expect(orq.sql("SELECT hash FROM spec_link")).toEqual([{ hash }])

    expect(await open(orq, link.url)).toMatchObject({ state: "em validação", version: 1, files: [] })
    await storeOf(orq).observe(pull(1), { state: "mesclada" })
    expect((await open(orq, link.url))?.state).toBe("aprovada")
    expect(await open(orq, hash)).toBeUndefined()

    expect(await orq.fails("spec link revogar 2 1")).toMatchObject({ code: "nao_encontrado" })
    expect(await orq.json("spec link revogar 1 1")).toMatchObject({ estado: "revogado", acessos: 2 })
    expect(await orq.fails("spec link revogar 1 1")).toMatchObject({ exit: 4, code: "link_ja_revogado" })
    expect(await open(orq, link.url)).toBeUndefined()
    const shown = JSON.stringify([await orq.json("diario"), await orq.json("spec link listar 1"), await first(orq)])
    expect([shown.includes(code), shown.includes(hash)]).toEqual([false, false])
  })

  test("expires at its second, and needs a spec and an address", async () => {
    const { orq } = await withSpec()
    const { url } = await orq.json("spec link gerar 1 --para Ana --expira 1m --url-publica http://b.test")
    orq.sql("UPDATE spec_link SET expira_em = criado_em")
    expect(await open(orq, url)).toBeUndefined()
    const unpublished = orq.with({ ORQ_WEB_PUBLICO_URL: undefined, ORQ_WEB_URL: "https://orq.test" })
    expect(await unpublished.fails("spec link gerar 1 --para Ana")).toMatchObject({
      exit: 2,
      code: "url_publica_ausente",
    })
    expect(await orq.fails("spec link gerar 2 --para Ana")).toMatchObject({ code: "uso" })
    expect(await orq.fails("spec link listar 2")).toMatchObject({ code: "nao_encontrado" })
    expect((await orq.json("spec link listar 1")).links).toMatchObject([{ estado: "expirado", acessos: 0 }])
  })
})
