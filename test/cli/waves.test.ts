import { describe, expect, test } from "vitest"
import { violations } from "../support/json-schema.ts"
import { makeOrq, type Orq, withWave } from "../support/orq.ts"

const mr = "https://gitlab.test/loja/api/-/merge_requests/41"
const eventTypes = async (orq: Orq) => (await orq.json("diario --limite 0")).map((event) => event.tipo)

describe("coordinators", () => {
  test("an omitted field keeps its value, and a pane belongs to one coordinator", async () => {
    const orq = makeOrq()
    await orq.with({ HERDR_PANE_ID: "w1:p1" }).json("coord registrar a --workspace w1 --projeto LOJA")
    const kept = await orq.with({ HERDR_PANE_ID: "w9:p9" }).json("coord registrar a --pane", [""])
    expect(kept).toMatchObject({ nome: "a", pane_id: "w1:p1", workspace_id: "w1", projeto_padrao: "loja" })

    await orq.json("coord registrar", [" Ação B "], "--pane w1:p1")
    expect((await orq.json("coord list")).map((each) => [each.nome, each.pane_id])).toEqual([
      ["Ação B", "w1:p1"],
      ["a", null],
    ])
    expect((await orq.json("diario")).at(-1).detalhe.pane_liberado_de).toBe("a")
  })

  test("the current one comes from the flag, then the variable, then the pane", async () => {
    const orq = makeOrq()
    for (const name of ["flag", "variable", "pane"])
      await orq.json(`coord registrar ${name} --pane ${name}:1 --projeto p`)
    const inPane = orq.with({ HERDR_PANE_ID: "pane:1" })
    const withVariable = inPane.with({ ORQ_COORD: "variable" })

    expect((await withVariable.json("--coord flag onda criar x --us 1")).coordenador).toBe("flag")
    expect((await withVariable.json("onda criar x --us 2")).coordenador).toBe("variable")
    expect((await inPane.json("onda criar x --us 3")).coordenador).toBe("pane")
    expect(await orq.with({ HERDR_PANE_ID: "w7:p7" }).fails("onda ver")).toMatchObject({
      exit: 2,
      code: "coord_nao_resolvido",
    })
    expect(await orq.fails("us status 1 exec --coord nobody")).toMatchObject({ exit: 5, code: "nao_encontrado" })
  })

  test("a write with no current coordinator is signed by the wave's owner", async () => {
    const orq = (await withWave()).with({ ORQ_COORD: undefined })
    await orq.json("coord registrar outro")
    await orq.json("us status 215 plan")
    await orq.json("us status 215 exec --coord outro")
    expect((await orq.json("diario --us 215")).map((event) => event.coordenador)).toEqual(["loja", "outro"])
    expect(await orq.json("diario --coord outro --onda 1")).toHaveLength(1)
    expect(await orq.json("onda list --coord outro")).toEqual([])
  })

  test("each project keeps the tone of its arrival", async () => {
    const orq = await withWave("infra/1,2,api/3,infra/4")
    expect((await orq.json("snapshot")).projetos).toEqual([
      { projeto: "loja", indice: 0 },
      { projeto: "infra", indice: 1 },
      { projeto: "api", indice: 2 },
    ])
    expect(await eventTypes(orq)).toEqual([
      "coord.registrar",
      "projeto.tom",
      "projeto.tom",
      "projeto.tom",
      "onda.criar",
    ])
  })
})

describe("creating a wave", () => {
  test("stores its order and dependencies, and one event", async () => {
    const orq = await withWave("215,TG-216,#217,,infra/7", "--depende 217:216+215,infra/7:215 --ate merge")
    const wave = await orq.json("onda ver")
    expect(wave.us.map((story) => [story.chave, story.posicao, story.status, story.depende_de])).toEqual([
      ["loja/215", 1, "wait", []],
      ["loja/216", 2, "wait", []],
      ["loja/217", 3, "wait", ["loja/215", "loja/216"]],
      ["infra/7", 4, "wait", ["loja/215"]],
    ])
    expect((await orq.json("diario --onda 1"))[0].detalhe).toEqual({
      titulo: "Noite",
      autorizacao_ate: "merge",
      ordem: "livre",
      us: ["loja/215", "loja/216", "loja/217", "infra/7"],
      depende_de: { "loja/217": ["loja/216", "loja/215"], "infra/7": ["loja/215"] },
    })
  })

  test("writes nothing when it is refused", async () => {
    const orq = await withWave("1")
    const before = await eventTypes(orq)
    const refusals = {
      "--us 5,TG-5": "mais de uma vez",
      "--us 5 --depende 5:5": "de si mesma",
      "--us 5 --depende 5:6": "não está na onda",
      "--us 5 --depende 6:5": "não está na lista",
      "--us 5,6,7 --depende 5:6,6:7,7:6": "loja/6 → loja/7 → loja/6",
      "--us 5,6 --ordem estrita --depende 5:6": "vem depois",
      [`--us ${Array.from({ length: 10_001 }, (_, index) => index + 2)}`]: "10.000",
    }
    for (const [flags, cause] of Object.entries(refusals)) {
      expect(await orq.fails(`onda criar x ${flags}`)).toMatchObject({ exit: 2, cause: expect.stringContaining(cause) })
    }
    expect(await orq.fails("onda criar x --us novo/9,1")).toMatchObject({ exit: 4, code: "us_em_outra_onda" })
    expect(await eventTypes(orq)).toEqual(before)
    expect(orq.sql("SELECT count(*) AS n FROM us")).toEqual([{ n: 1 }])
  })

  test("a story keeps its status under the same limit, and goes back to wait under another", async () => {
    const orq = await withWave("1,2", "--ate plano")
    await orq.json("us status 1 done --pane w1:p2")
    await orq.json("us status 2 done")
    await orq.json("onda encerrar 1")
    expect(await orq.fails("onda encerrar 1")).toMatchObject({ exit: 4, code: "onda_encerrada" })

    expect((await orq.json("onda criar b --us 2 --ate plano")).us[0].status).toBe("done")
    expect((await orq.json("onda criar c --us 1")).us[0]).toMatchObject({ status: "wait", pane_id: "w1:p2" })
    expect(await orq.json("diario --onda 3")).toMatchObject([
      { tipo: "onda.criar", detalhe: { movidas: ["loja/1 (da onda 1)"] } },
      { tipo: "us.status", us: "loja/1", detalhe: { de: "done", para: "wait", status: "wait" } },
    ])
    expect((await orq.json("onda ver 1")).us).toEqual([])
    expect(await orq.json("onda list --abertas")).toHaveLength(2)
    expect(await orq.fails("onda ver")).toMatchObject({ exit: 2, cause: expect.stringContaining("2, 3") })
  })
})

describe("the next story", () => {
  test("in strict order there is one at a time", async () => {
    const orq = await withWave("215,216", "--ordem estrita")
    expect(await orq.json("onda proxima")).toMatchObject({ us: { id: "TG-215" }, elegiveis: ["loja/215"], motivo: "" })
    await orq.json("us status 215 exec")
    expect(await orq.json("onda proxima")).toMatchObject({ us: null, motivo: expect.stringContaining("TG-215 (exec)") })
  })

  test("in free order, those that wait for a dependency are named", async () => {
    const orq = await withWave("1,2,3", "--depende 1:3")
    expect(await orq.json("onda proxima")).toMatchObject({
      us: { ref: 2 },
      elegiveis: ["loja/2", "loja/3"],
      bloqueadas: [{ us: "TG-1", motivo: expect.stringContaining("loja/3 (wait)") }],
      encerramento: null,
    })
  })

  test("a finished wave lists what keeps it open, and an MR never seen counts as unmerged", async () => {
    const orq = await withWave("215")
    await orq.json(`mr add 215 ${mr}`)
    await orq.json("pend add 215 --tipo duvida qual?")
    await orq.json("us status 215 done")
    const { encerramento } = await orq.json("onda proxima")
    expect(encerramento).toMatchObject({ pronta: false, comando: null })
    expect(encerramento.faltam).toEqual([
      expect.stringMatching(/^loja\/215: MR https:\S+41 .*falta conferir/),
      expect.stringMatching(/^loja\/215#P1: /),
    ])

    await orq.json("pend resolver", [encerramento.faltam[1].split(":")[0]])
    orq.sql("UPDATE mr SET estado = 'fechada'")
    expect((await orq.json("onda proxima")).encerramento).toMatchObject({
      pronta: true,
      comando: "orq onda encerrar 1",
    })
    await orq.json("onda encerrar 1")
    expect(await orq.json("onda proxima 1")).toMatchObject({ us: null, encerramento: null })
  })

  test("MRs do not hold a planning wave", async () => {
    const orq = await withWave("215", "--ate plano")
    await orq.json(`mr add 215 ${mr}`)
    await orq.json("us status 215 done")
    const { encerramento } = await orq.json("onda proxima")
    expect(encerramento).toMatchObject({ pronta: true, passo: expect.stringContaining("onda de implementação") })
  })
})

describe("a story", () => {
  test("changes only what differs, and leaves done only by force", async () => {
    const orq = await withWave()
    await orq.json("us status 215 exec --pane w1:p3 --papel implementacao --rodada 1")
    expect((await orq.json("us status 215 exec --rodada 1")).alterada).toBe(false)
    expect((await orq.json("us status 215 done --rodada 2")).us).toMatchObject({ pane_id: "w1:p3", rodada: 2 })
    expect(await orq.fails("us status 215 rev")).toMatchObject({ exit: 4, code: "transicao_invalida" })
    await orq.json("us status --forcar 215 rev")
    expect((await orq.json("diario --us 215")).map((event) => event.detalhe)).toEqual([
      { status: "exec", de: "wait", para: "exec", pane_id: "w1:p3", papel: "implementacao", rodada: 1 },
      { status: "done", de: "exec", para: "done", rodada: 2 },
      { status: "rev", de: "done", para: "rev", forcado: true },
    ])
  })

  test("a bare ref prefers the coordinator's open waves, then its project", async () => {
    const orq = await withWave("a/1,loja/1,a/2,b/2")
    await orq.json("coord registrar outro --projeto loja")
    await orq.json("onda criar x --us c/1 --coord outro")
    expect((await orq.json("us status 1 plan")).us.chave).toBe("loja/1")
    expect((await orq.json("us status 1 plan --coord outro")).us.chave).toBe("c/1")
    expect(await orq.fails("us status TG-2 plan")).toMatchObject({
      exit: 2,
      code: "ref_ambigua",
      cause: expect.stringContaining("a/2, b/2"),
    })
    expect(await orq.fails("us status 3 plan")).toMatchObject({ exit: 5 })
  })

  test("links an MR once, however its URL is written", async () => {
    const orq = await withWave()
    const added = await orq.json("mr add 215 https://GitLab.test/basis/IaC/rede/-/merge_requests/041/diffs?x=1#n")
    const url = "https://gitlab.test/basis/IaC/rede/-/merge_requests/41"
    expect(added).toMatchObject({ criada: true, mr: { url, iid: 41, iac: true, estado: null } })
    expect((await orq.json(`mr add 215 ${url}`)).criada).toBe(false)
    expect(await orq.json(`mr rm 215 ${url}`)).toEqual(added.mr)
    expect(await orq.fails(`mr rm 215 ${url}`)).toMatchObject({ exit: 5 })
    expect((await eventTypes(orq)).slice(3)).toEqual(["mr.add", "mr.rm"])
  })

  test("numbers its questions for life, and resolves each once", async () => {
    const orq = await withWave()
    await orq.json("pend add 215 --tipo decisao a --pane w1:p3")
    expect(await orq.json("pend resolver 215#1 --resposta sim")).toMatchObject({
      id: "TG-215#P1",
      aberta: false,
      resposta: "sim",
    })
    expect(await orq.fails("pend resolver TG-215#P1")).toMatchObject({ exit: 4, code: "pendencia_resolvida" })
    expect(await orq.fails("pend resolver TG-215#P9")).toMatchObject({ exit: 5 })
    expect((await orq.run("pend add 215 --tipo duvida b --output text")).stdout).toBe("TG-215#P2\n")

    await orq.json("onda encerrar 1")
    expect((await orq.json("pend list --abertas --onda 1")).map((each) => each.id)).toEqual(["TG-215#P2"])
    expect(await orq.json("snapshot")).toMatchObject({
      coordenadores: [{ ondas: [] }],
      pendencias_abertas: [{ numero: 2 }],
    })
  })
})

test("the diary gives the newest events, oldest first", async () => {
  const orq = await withWave()
  await orq.json("us status 215 plan")
  expect((await orq.json("diario --limite 2")).map((event) => event.id)).toEqual([3, 4])
  expect(await orq.json("diario --limite -1")).toHaveLength(4)
})

test("the snapshot and the error envelope match their published schemas", async () => {
  const orq = await withWave()
  await orq.json("us status 215 exec --pane w1:p3")
  await orq.json(`mr add 215 ${mr}`)
  await orq.json("pend add 215 --tipo duvida x")
  await orq.json("atualizar")
  const snapshot = await orq.json("snapshot --json --incluir-encerradas --output text")
  expect(violations("snapshot", snapshot)).toEqual([])
  expect(violations("snapshot", { ...snapshot, gerado_em: 1 })).not.toEqual([])
  expect(violations("erro", JSON.parse((await orq.run("onda ver 9")).stderr))).toEqual([])

  const [story] = snapshot.coordenadores[0].ondas[0].us
  expect(Object.keys(story).slice(0, 19).join(" ")).toBe(
    "id chave projeto ref onda_id posicao depende_de status pane_id papel rodada modelo esforco espera_motivo atualizado_em mrs pendencias herdr taiga",
  )
  expect(Object.keys(story.mrs[0]).slice(0, 8).join(" ")).toBe(
    "url projeto_path iid iac estado adicionada_em atualizado_em erro",
  )
})

test("whoever still writes to a cancelled story is warned", async () => {
  const orq = await withWave("1")
  expect((await orq.run("us status 1 exec")).stderr).toBe("")
  await orq.json("us cancelar 1")
  for (const line of ["us status 1 rev", "pend add 1 --tipo duvida qual?"]) {
    expect(await orq.run(line)).toMatchObject({
      exit: 0,
      stderr: expect.stringMatching(/^aviso: loja\/1 foi cancelada/),
    })
  }
})

test("a question has a pane only if --pane names one, as in the Go orq", async () => {
  const orq = (await withWave("1")).with({ HERDR_PANE_ID: "w1:p7" })
  const origin = async (flags: string[]) => (await orq.json("pend add 1 --tipo duvida qual?", flags)).pane_origem
  expect([await origin([]), await origin(["--pane", "w1:p2"])]).toEqual([null, "w1:p2"])
})
