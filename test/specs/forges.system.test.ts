import { symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { realClients, startForge } from "../support/forge/index.ts"
import { type Files, makeRepo } from "../support/git.ts"
import { started, withWave } from "../support/orq.ts"

const folder = "docs/frete grátis/TG-1"
const token = "a-secret-that-a-spec-quotes"

const inFolder = (files: Files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [join(folder, name), text]))

async function world(url: string, files: Files = { "spec.md": "# Frete\n" }) {
  const forge = await started(startForge({ clients: realClients ? "real" : "stand-in" }))
  const orq = await withWave("1", "", { ...forge.env, DEPLOY_TOKEN: token })
  const repo = makeRepo({ dir: orq.home })
  const branch = repo.addWorktree("spec")
  const push = (changes: Files) => {
    const head = branch.commit(inFolder(changes))
    branch.git("push", "--quiet", "origin", "spec")
    return head
  }
  const head = push(files)
  forge.putProject(url, { bare: repo.origin.path })
  forge.put(url, { head, sourceBranch: "spec", targetBranch: "main" })
  const register = (path = folder) => orq.json(`spec registrar 1 --mr ${url} --substituir --caminho`, [path])
  await register()
  const spec = async () => (await orq.json("onda ver 1")).us[0].spec
  const refresh = () => orq.json("atualizar --fonte mr --forcar")
  const validate = async (option?: number) => {
    const { chave } = await orq.json("pend add 1 --tipo validacao")
    if (option) await orq.json(`pend responder ${chave} --opcao ${option}`)
  }
  const versions = () => orq.sql("SELECT sha FROM spec_versao ORDER BY sha").map(({ sha }) => sha)
  return { forge, orq, repo, branch, head, push, register, spec, refresh, validate, versions }
}

const onGitHub = "https://github.com/loja/app/pull/1"

describe.each([onGitHub, "https://gitlab.test/loja/app/-/merge_requests/1"])("the spec of %s", (url) => {
  test("may be merged only while its folder is as approved", async () => {
    const { forge, orq, head, push, spec, refresh, validate } = await world(url, { "spec.md": "a", "../velho.md": "v" })
    await validate(1)
    push({ "decisoes.md": "aprovada", "../velho.md": null, "../novo.md": "v" })
    expect(await orq.json("spec conferir 1")).toMatchObject({
      pode_mesclar: true,
      conferencia: { sha_aprovado: head, fora_da_pasta: ["docs/frete grátis/novo.md", "docs/frete grátis/velho.md"] },
    })
    expect(orq.sql("SELECT * FROM spec_conferencia")).toEqual([])

    const moved = push({ "spec.md": "b", "anexos/decisoes.md": "x" })
    forge.route((_, { path }) => (path.includes("/compare") ? { status: 500, body: {} } : undefined))
    await refresh()
    expect(await spec()).toMatchObject({
      estado: "mudou",
      sha_cabeca: moved,
      conferencia: {
        mudou_na_pasta: ["anexos/decisoes.md", "spec.md"],
        fora_da_pasta_erro: expect.stringContaining("500"),
      },
    })

    push({ "spec.md": null, "decisoes.md": null, "anexos/decisoes.md": null })
    expect(await orq.fails("spec conferir 1")).toMatchObject({ exit: 4, code: "pasta_da_spec_ausente" })
    forge.logOut()
    expect(await orq.fails("spec conferir 1")).toMatchObject({ exit: 1, code: "forja_indisponivel" })
  })

  test("has its documents and its epic's cached, and no others", async () => {
    const { orq, forge, branch, push, refresh } = await world(url, {
      "decisoes.md": "",
      "anexo.md": "x".repeat(1024 * 1024 + 1),
      "spec.md": `\uFEFF# Ação ${token} [z](../z.md) [a](../a.md) [irmã](../TG-2/spec.md)`,
      "figura.png": "png",
      "sub/nota.md": "n",
      ...{ "../README.md": "épico", "../a.md": "a", "../z.md": "z", "../outro.md": "o", "../TG-2/spec.md": "i" },
    })
    symlinkSync("../outro.md", join(branch.path, folder, "atalho.md"))
    push({})
    await refresh()
    const files = orq.sql("SELECT * FROM spec_arquivo ORDER BY ordem")
    expect(files.map((file) => `${file.papel} ${file.caminho.split("/").at(-1)} ${file.grande_demais}`)).toEqual([
      ...["pasta spec.md 0", "pasta decisoes.md 0", "pasta anexo.md 1"],
      ...["epico README.md 0", "epico z.md 0", "epico a.md 0"],
    ])
    expect(files[0].conteudo).toMatch(/^# Ação \[segredo\] /)
    expect(files[2]).toMatchObject({ conteudo: "", tamanho: 1024 * 1024 + 1 })

    forge.requests.length = 0
    await refresh()
    expect(forge.requests.filter(({ path }) => !path.endsWith("graphql"))).toEqual([])
  })

  test("is read at its target's tip once merged, and no more after its wave", async () => {
    const { orq, forge, repo, spec, refresh, versions } = await world(url)
    forge.merge(url, { method: "squash", deleteBranch: true })
    const tip = repo.advance(inFolder({ "plano.md": "depois" }))
    await refresh()
    expect([(await spec()).estado, versions()]).toEqual(["mesclada", [tip]])
    await orq.json("onda encerrar 1")
    forge.requests.length = 0
    await refresh()
    expect(forge.requests).toEqual([])
  })
})

test("a validation keeps its version until it ends, and a replacement voids it even in the same second", async () => {
  const { orq, head, push, register, spec, refresh, validate, versions } = await world(onGitHub)
  await validate()
  const next = push({ "spec.md": "outra" })
  await refresh()
  expect([(await spec()).estado, versions()]).toEqual(["em_validacao", [head, next].sort()])
  await orq.json("pend responder 1#P1 --opcao 2")
  expect(await spec()).toMatchObject({ estado: "registrada", validacao: "TG-1#P1", sha_aprovado: null })
  await orq.json("pend responder 1#P1 --opcao 1")
  await orq.json("pend resolver 1#P1")
  expect(await spec()).toMatchObject({ estado: "aprovada", sha_aprovado: head })

  await register("docs/nada")
  orq.sql("UPDATE pendencia SET aberta_em = (SELECT atualizada_em FROM spec)")
  expect([(await spec()).validacao, versions()]).toEqual([null, []])
  await validate(1)
  await refresh()
  expect(await spec()).toMatchObject({ validacao: "TG-1#P2", conferencia_erro: { codigo: "pasta_da_spec_ausente" } })
  expect(orq.sql("SELECT sha, erro_codigo FROM spec_leitura")).toEqual([
    { sha: null, erro_codigo: "pasta_da_spec_ausente" },
  ])
})

test("the daemon notices a push after the approval", async () => {
  const { orq, push, spec, validate, versions } = await world(onGitHub)
  await validate(1)
  await orq.daemon("--intervalo-remoto 1s")
  await expect.poll(async () => (await spec()).conferencia?.pode_mesclar).toBe(true)
  const moved = push({ "spec.md": "outra" })
  await expect.poll(async () => [(await spec()).estado, versions().includes(moved)]).toEqual(["mudou", true])
})
