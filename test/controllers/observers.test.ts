import { mkdirSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Logger from "effect/Logger"
import * as LogLevel from "effect/LogLevel"
import * as TestClock from "effect/TestClock"
import { expect, test } from "vitest"
import { refresh } from "../../src/controllers/refresh.ts"
import { startForge } from "../support/forge/index.ts"
import { servicesFor } from "../support/in-process.ts"
import { started, withWave } from "../support/orq.ts"
import { startTaiga } from "../support/taiga/index.ts"

const onGitlab = "https://gitlab.test/loja/api/-/merge_requests/1"
const onOtherGitlab = "https://other-gitlab.test/loja/api/-/merge_requests/2"
const onGithub = "https://github.com/acme/loja/pull/3"

async function world(...urls: string[]) {
  const forge = await started(startForge())
  const taiga = await started(startTaiga())
  const orq = await withWave("1,infra/2", "", { ...forge.env, ...taiga.env })
  taiga.put("loja", 1, { subject: "Frete" })
  for (const url of urls) {
    forge.put(url)
    await orq.json(`mr add 1 ${url}`)
  }
  const story = async () => (await orq.json("onda ver 1")).us[0]
  return { forge, taiga, orq, story }
}

/** A test that moves the clock between passes; `pass` gives [queried, fresh, suspended]. */
const overTime = (name: string, urls: string[], body: (context) => Generator<never, void, never>) =>
  it.effect(name, () =>
    Effect.gen(function* () {
      const context = yield* Effect.promise(() => world(...urls))
      yield* TestClock.setTime(Math.floor(Date.now() / 1000) * 1000)
      const pass = (source: "mr" | "taiga", { force = false } = {}) =>
        refresh([source], force).pipe(
          Effect.map(({ sources }) => Object.values(sources.get(source) ?? {}).slice(0, 3)),
          Effect.provide(servicesFor(context.orq.env)),
        )
      const snapshot = Effect.promise(() => context.orq.json("snapshot"))
      yield* Effect.gen(() => body({ ...context, pass, snapshot }))
    }).pipe(Logger.withMinimumLogLevel(LogLevel.None)),
  )

overTime("an MR is asked again after 60 s and a story after 5 min, or when forced", [onGitlab], function* ({ pass }) {
  expect([yield* pass("mr"), yield* pass("taiga")]).toEqual([
    [1, 0, 0],
    [2, 0, 0],
  ])
  yield* TestClock.adjust("59 seconds")
  expect(yield* pass("mr")).toEqual([0, 1, 0])
  yield* TestClock.adjust("1 second")
  expect([yield* pass("mr"), yield* pass("taiga")]).toEqual([
    [1, 0, 0],
    [0, 2, 0],
  ])
  yield* TestClock.adjust("4 minutes")
  expect(yield* pass("taiga")).toEqual([2, 0, 0])
  expect(yield* pass("taiga", { force: true })).toEqual([2, 0, 0])
})

overTime("a 401 suspends its host alone, for 30 min", [onGitlab, onOtherGitlab], function* ({ forge, pass, snapshot }) {
  forge.fail("other-gitlab.test", "unauthorized")
  yield* pass("mr")
  forge.heal("other-gitlab.test")
  expect(yield* snapshot).toMatchObject({
    fontes: { mr: { erro: { codigo: "autenticacao", mensagem: expect.stringMatching(/^glab suspenso: /) } } },
    condicoes: [{ controlador: "mr", chave: "other-gitlab.test", motivo: "autenticacao" }],
  })
  yield* TestClock.adjust("29 minutes")
  expect(yield* pass("mr")).toEqual([1, 0, 1])
  expect(forge.requests.filter(({ host }) => host === "other-gitlab.test")).toHaveLength(1)
  yield* TestClock.adjust("61 seconds")
  expect(yield* pass("mr")).toEqual([2, 0, 0])
  expect((yield* snapshot).condicoes).toEqual([])
})

overTime(
  "a rate limit holds until the server's reset, even when forced",
  [onGithub],
  function* ({ forge, pass, snapshot }) {
    forge.fail("github.com", "rate-limit", { resetAt: new Date(Date.now() + 600_000), times: 1 })
    yield* pass("mr")
    expect((yield* snapshot).fontes.mr.erro).toMatchObject({ codigo: "falha_comando", classe: "limite_de_taxa" })
    yield* TestClock.adjust("9 minutes")
    expect(yield* pass("mr", { force: true })).toEqual([0, 0, 1])
    yield* TestClock.adjust("2 minutes")
    expect(yield* pass("mr")).toEqual([1, 0, 0])
  },
)

test("forcing overrides an earlier refusal, but one in the same run stops the tool", async () => {
  const { orq, taiga } = await world()
  taiga.fail("unauthorized")
  expect((await orq.json("atualizar --fonte taiga")).fontes.taiga).toMatchObject({ consultadas: 1, suspensas: 1 })
  expect(orq.sql("SELECT ferramenta, codigo FROM suspensao")).toEqual([{ ferramenta: "taiga", codigo: "autenticacao" }])
  await orq.json("atualizar --fonte taiga --forcar")
  expect(taiga.calls()).toHaveLength(2)

  taiga.heal()
  expect(await orq.json("atualizar --fonte taiga --forcar")).toEqual({
    fontes: {
      taiga: {
        consultadas: 2,
        em_dia: 0,
        suspensas: 0,
        erros: [{ chave: "infra/2", erro: expect.objectContaining({ codigo: "nao_encontrado", em: "" }) }],
      },
    },
    tokens: null,
  })
  expect((await orq.json("snapshot")).fontes.taiga.erro).toBeNull()
})

test("a suspension written by the Go orq covers every host of its tool", async () => {
  const { orq, forge } = await world(onGitlab, onOtherGitlab, onGithub)
  orq.sql("INSERT INTO suspensao VALUES ('glab', 'autenticacao', 'HTTP 401', strftime('%Y-%m-%dT%H:%M:%SZ'))")
  expect((await orq.json("atualizar --fonte mr")).fontes.mr).toMatchObject({ consultadas: 1, suspensas: 2 })
  expect(forge.calls().map(({ tool }) => tool)).toEqual(["gh"])
})

test("a failure keeps the last good value beside the error", async () => {
  const { orq, forge, taiga, story } = await world(onGitlab)
  forge.put(onGitlab, {
    ready: true,
    title: "Frete grátis",
    pipeline: "sucesso",
    approval: "aprovada",
    head: "a".repeat(40),
  })
  await orq.json("atualizar --fonte mr,taiga")
  forge.fail("gitlab.test", "html")
  taiga.fail("network")
  await orq.json("atualizar --fonte mr --fonte taiga --forcar")
  expect(await story()).toMatchObject({
    taiga: { titulo: "Frete", erro: { classe: "indisponivel" } },
    mrs: [
      {
        estado: "pronta",
        titulo: "Frete grátis",
        pipeline: "sucesso",
        aprovacao: "aprovada",
        conflito: false,
        head: "a".repeat(40),
        erro: { codigo: "resposta_invalida" },
      },
    ],
  })
})

test("each change of state is one event per story, and a merged MR is not asked again", async () => {
  const { orq, forge } = await world(onGithub)
  await orq.json(`mr add infra/2 ${onGithub}`)
  await orq.json("coord registrar outro")
  for (const facts of [{ draft: true }, {}, { draft: false, state: "merged" }, {}] as const) {
    forge.put(onGithub, facts)
    await orq.json("atualizar --fonte mr --forcar --coord outro")
  }
  expect(forge.calls()).toHaveLength(3)
  const events = (await orq.json("diario")).filter((event) => event.tipo === "mr.estado")
  expect(events.map(({ coordenador, us, detalhe }) => [coordenador, us, detalhe.de, detalhe.para])).toEqual([
    ["loja", "loja/1", null, "draft"],
    ["loja", "infra/2", null, "draft"],
    ["loja", "loja/1", "draft", "mesclada"],
    ["loja", "infra/2", "draft", "mesclada"],
  ])
})

test("a closed wave's MR is followed only while its story has resources", async () => {
  const { orq } = await world(onGithub)
  await orq.json("onda encerrar 1")
  expect((await orq.json("atualizar --fonte mr")).fontes.mr.consultadas).toBe(0)
  mkdirSync(join(orq.home, "work/loja/TG-1"), { recursive: true })
  writeFileSync(join(orq.home, "work/loja/TG-1/recursos.json"), "{}")
  expect((await orq.json("atualizar --fonte mr")).fontes.mr.consultadas).toBe(1)
})

test("in the daemon, a source that hangs delays no other, and a new MR is fetched at once", async () => {
  const { orq, forge, story } = await world(onGitlab)
  forge.fail("gitlab.test", "hang")
  const daemon = await orq.daemon("--tick 1h --intervalo-remoto 1h")
  await expect.poll(() => forge.requests).toHaveLength(1)
  forge.put(onOtherGitlab, { draft: true })
  await orq.json(`mr add 1 ${onOtherGitlab}`)
  await expect.poll(story).toMatchObject({ titulo: "Frete", mrs: [{ estado: null, erro: null }, { estado: "draft" }] })
  expect((await daemon.stop()).exit).toBe(0)
})

test("in the daemon, an outage is retried without waiting for the TTL", async () => {
  const { orq, forge, story } = await world(onGithub)
  forge.fail("github.com", "disconnect", { times: 1 })
  const daemon = await orq.daemon("--tick 1h --intervalo-remoto 1h")
  await expect.poll(story).toMatchObject({ mrs: [{ estado: "aberta", erro: null }] })
  await expect
    .poll(() => daemon.output.stderr)
    .toMatch(/mr github.com: indisponivel: .*\n(.*\n)*.*mr github.com: resolvido/)
})
